# Ftrace's text, as it is saved and pasted; choosing events; and timelines.
cat >clean <<'TEXT'
          my app-95      [001] d..2.    10.000100: sched_switch: prev_comm=my app prev_pid=95 prev_prio=120 prev_state=S ==> next_comm=cat next_pid=96 next_prio=120
             cat-96      [001] .....    10.000200: sys_openat(dfd: ffffff9c, filename: 7f00, flags: 0, mode: 0)
             cat-96      [001] .....    10.000250: open: (do_sys_openat2+0x0/0x170) name="a b=c" n=(fault)
             cat-96      [001] .....    10.000280: done: (__x64_sys_openat+0x6a/0xa0 <- do_sys_openat2) retval=-2
             cat-96      [001] .....    10.000300: sys_openat -> 0xfffffffffffffffe
CPU:0 [LOST 12 EVENTS]
          <idle>-0       [000] dNh1.    10.000400: <stack trace>
 => one
 => two
             cat-96      [001] d..2.    10.000600: sched_switch: prev_comm=cat prev_pid=96 prev_prio=120 prev_state=R ==> next_comm=swapper/1 next_pid=0 next_prio=120
TEXT
run ftctl report clean
diff out clean
has err '7 events, 12 lost'
exits 3 ftctl report --fail-on-loss clean

run ftctl report -f json clean
cp out wanted
same "$(events 'select(.event == "open" or .event == "sys_exit_openat") | .fields')" '{"name":"a b=c","n":null} {"ret":-2}'
same "$(head -n 1 out | jq -c '[.ts, .cpu, .tid, .comm, .fields.prev_comm, .fields.prev_state, .fields.next_pid]')" \
	'[10000100000,1,95,"my app","my app","S",96]'

variant() {
	sed -E "$1" clean | ftctl report -f json - 2>/dev/null | diff - wanted || fail "misread after: $1"
}
variant 's/$/\r/'
variant '1i # tracer: nop\n#\n#           TASK-PID     CPU#  |||||  TIMESTAMP  FUNCTION'
variant '1s/^/\xef\xbb\xbf/'
variant 's/\] [.a-zA-Z0-9]{5} /] /'
variant 's/\] ([.a-zA-Z0-9]{4})\. /] \1 /'
variant 's/ \[00/ (     95) [00/; /idle/s/ +95\)/-------)/'
variant 's/^ +//; s/$/  \n/'

picked() {
	run ftctl report -f json clean "$@"
	events 'select(.ts) | .ts % 1000000 / 1000'
}
same "$(picked sched:sched_switch)" '100 600'
same "$(picked 'sys_*' -e 'sched_switch if prev_comm == "cat"')" '200 300 600'
same "$(picked --filter 'retval < 0 || ret < 0')" '280 300'
same "$(picked -p 0,95)" '100 400'
same "$(picked -C 0)" 400
same "$(picked --from 10.00025 --to 10.0003 -n 2)" '250 280'
refuses 'did you mean sched_switch' ftctl report clean sched_swich
refuses 'did you mean prev_pid' ftctl report clean --filter 'prev_pdi == 1'
refuses 'did you mean sched_switch' ftctl report -n 1 clean sched_swich
refuses "such as 'block_\\*'" ftctl report clean 'block:*'
refuses 'overwrite the recording' ftctl report -o clean clean

grep -v LOST clean >whole
run ftctl report -f chrome whole
same "$(jq -c '[.traceEvents[] | select(.ph == "X") | [.name, .tid, .dur]]' out)" '[["open",96,30],["sys_openat",96,100],["cat",1,500]]'
same "$(jq -c '[.traceEvents[] | select(.ph == "i") | .name]' out)" '["kernel_stack"]'

sed '3s/.*/not a line/' clean >damaged
refuses 'damaged: 1 line could not be read; the first is line 3' ftctl report damaged
same "$(grep -c ' 10\.000' out)" 6
refuses 'neither a trace.dat file nor' ftctl report "$PROGRAMS/app"
{ echo '# entries-in-buffer/entries-written: 7/7   #P:2' && head -c 250 clean; } >shortened
refuses 'cut short in line 3' ftctl report shortened
same "$(wc -l <out)" 1
head -n 2 shortened >whole-lines
run ftctl report whole-lines
has err 'whole-lines lacks 6 of the events that its heading counts'
run ftctl report -n 1 whole-lines
same "$(<err)" ''
run ftctl report /dev/null
has err 'has no events'
refuses 'it is JSON' ftctl report wanted
{ cat clean && echo 'a-8 [000] 18446744073709551616: e: n=1'; } >beyond
refuses 'damaged: 1 line could not be read' ftctl report beyond

# trace-cmd's own forms, an instance, a hex dump, and a name that looks like a comment.
cat >forms <<'TEXT'
cpus=2
two:               #x-7     [000]     1.000001: sched_switch:         #x:7 [120] S ==> 1234:8 [99]
             cat-8     [000]     1.000002: sys_enter_lseek:      fd: 0x00000003, offset: 0x00000010
             cat-8     [000]     1.000003: dump: c=00000028
11 00 ff
TEXT
run ftctl report -f json forms
same "$(events '[.instance, .comm, .fields[]]')" \
	'["two","#x","#x",7,120,"S","1234",8,99] [null,"cat","0x3","0x10"] [null,"cat","00000028\n11 00 ff"]'
refuses 'Is a directory' ftctl report .

# Linux 7.3: lazy preemption, other spellings of a system call's arguments, and func-args.
cat >newest <<'TEXT'
             cat-8       [000] .l...     1.000001: sys_openat(dfd: 4294967196, filename: 4096 "a, b", flags: O_WRONLY|O_CREAT, mode: 0644)
             cat-8       [000] dB.1.     1.000002: sys_write(fd: 1, buf: 0x55d0 (29:20:3c:2d, ...) ") <-"..., count: 0x2000)
             cat-8       [000] .L...     1.000003: sys_chdir(filename: 0x10 "a=b "c"")
             cat-8       [000] bb...     1.000004: vfs_read(file=0xffff8881, count=0x1) <-ksys_read
TEXT
run ftctl report newest
diff out newest
run ftctl report -f json newest
same "$(events '[.event, .fields[]]')" '["sys_enter_openat","0xffffff9c","0x1000","O_WRONLY|O_CREAT","0x1a4"] ["sys_enter_write","0x1","0x55d0","0x2000"] ["sys_enter_chdir","0x10"] ["function","vfs_read","ksys_read"]'

# A name cannot add a frame to a flame graph, and no start is paired with an end beyond a gap.
cat >gap <<'TEXT'
             a;b-8       [000] .....     1.000001: sys_read(fd: 3, buf: 0, count: 1)
CPU:0 [LOST 2 EVENTS]
             a;b-8       [000] .....     9.000001: sys_read -> 0x1
TEXT
run ftctl report -f folded gap sys_enter_read
has out '^a\\x3bb;[^;]* 1$'
run ftctl latency -f json --input gap syscall:read
same "$(events .count)" 0
has out '"unpaired":1'

# A number with its name is text in JSON and as a key, and a filter takes it either way.
cat >named <<'TEXT'
             cat-8       [000] .....     1.000001: open: ret=-2(ENOENT) state=1(RUNNING) text=a
             cat-8       [000] .....     1.000002: open: ret=3 state=18446744073709551615(ALL) text=b
TEXT
run ftctl report -f json named
same "$(events '[.fields[]]')" '["-2(ENOENT)","1(RUNNING)","a"] [3,"18446744073709551615(ALL)","b"]'
for filter in 'ret < 0' 'ret == -ENOENT' 'state < 2' 'state == "1(RUNNING)"' 'state ~ "*(RUN*"'; do
	run ftctl report -f json named "open if $filter"
	same "$filter: $(events .fields.text)" "$filter: \"a\""
done
run ftctl count -f json --input named open --by ret:errno --sum ret
same "$(events '[.key.ret, .names.ret, .sum]')" '[3,null,3] [-2,"ENOENT",-2]'

# What report prints around a slow call is no damage.
sed '1i --- the slow call begins: kprobe:open in cat-8, 0.001000 ms' named >marked
run ftctl report marked
diff out named

# On riscv64 a kprobe has the flags of an NMI, and its call is still its task's.
cat >calls <<-'TEXT'
	a-100 [000] d.Z2. 10.000000: rd: (vfs_read+0x0/0x300)
	b-200 [000] d.Z2. 10.100000: rd: (vfs_read+0x0/0x300)
	a-100 [000] ..... 10.200000: rd_ret: (ksys_read+0x60/0xf0 <- vfs_read) arg1=0x1
	b-200 [000] ..... 10.900000: rd_ret: (ksys_read+0x60/0xf0 <- vfs_read) arg1=0x1
TEXT
run ftctl report -f chrome calls
same "$(jq -c '[.traceEvents[] | select(.ph == "X") | [.tid, .dur]]' out)" '[[100,200000],[200,800000]]'
