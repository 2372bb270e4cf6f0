# Runs each consumer on pages that a guest made: see tests/host/replay/commands, whose workloads give
# the values below. If a plan comes to define other events or fields, run tests/host/replay/save.
[[ $(uname -m) == x86_64 ]] || unsupported "the pages are of x86-64"
# shellcheck source=tests/kernels/described.sh
source "$TESTS/kernels/described.sh"
tar -xf "$TESTS/host/replay/saved.tar.xz"
machine_make 6.12 machine
cp kallsyms machine/proc
ln -s "$(type -P true)" machine/alone
: >machine/sys/kernel/tracing/printk_formats

# replayed NAME [OPTION...]: that capture, in the folder NAME, with more options for its output.
replayed() (
	local words
	eval "words=($(sed -n "s/^$1 //p" "$TESTS/host/replay/commands"))"
	cp -rln machine/. "$1"
	cd "$1" || exit
	FTCTL_TRACEFS=sys/kernel/tracing ftctl-replayed "${words[0]}" "${@:2}" "${words[@]:1}"
)

# json NAME [OPTION...]: it must lose nothing.
json() {
	run replayed "$@" -f json
	has out '^\{"type":"summary","events":[0-9]+,"lost":0\}$'
}

# bodies: the lines of out, without the task, CPU, flags and time that start them.
bodies() { sed -E 's/^ *[a-z]+-[0-9]+ +\[00[01]\] .{5} +[0-9]+\.[0-9]{6}: //' out; }

# trace: the workload changes its CPU twice, so the order comes from merging the rings.
json seeks
same "$(events .fields.offset)" "$(seq -s ' ' 120)"
same "$(events 'select(.fields.offset | . == 50 or . == 100) | [.cpu, .comm, .event]')" \
	'[1,"workload","syscalls:sys_enter_lseek"] [0,"workload","syscalls:sys_enter_lseek"]'
run replayed seeks -n 11
has out '^ +workload-[0-9]+ +\[00[01]\] .{5} +[0-9]+\.[0-9]{6}: sys_lseek'
same "$(bodies)" "$(printf 'sys_lseek(fd: ffffffff, offset: %x, whence: 0)\n' {1..11})"
has err '^ftctl: 11 events, 0 lost$'

json values
same "$(events '.fields | del(.arg4, .arg6)')" '{"arg1":-2,"arg2":65534,"arg3":-2,"arg5":-5,"arg7":-1} '\
'{"req->len":-2,"req->colour":2,"req->level":-3,"req->tag":"abcd","req->parts":[1,-2,3],"req->name":"a\"b","req->next->len":null} '\
'{"retval":-7}'
has out '"arg4":18446744073709551614,'
run replayed values
same "$(bodies | sed -n 's/^handle: ([^)]*) //p')" \
	'req->len=-2 req->colour=2(GREEN) req->level=-3 req->tag="abcd" req->parts={1,-2,3} req->name="a\"b" req->next->len=(fault)
retval=-7'
run replayed opens
same "$(bodies | sed 's/+0x[^ ]*//')" 'sys_enter_openat: filename="nonesuch"
do_sys_openat2: (__x64_sys_openat <- do_sys_openat2) retval=-2'

# Stacks
frames=(vfs_read ksys_read do_syscall_64 entry_SYSCALL_64_after_hwframe)
json stacks
same "$(events .fields.count)" '100 200 100 200 100 200'
same "$(jq -r '.kstack // empty | join(" ")' out | uniq -c | xargs)" "6 ${frames[*]}"
run replayed stacks -n 1
same "$(sed 1d out)" "$(printf ' => %s\n' "${frames[@]}")"
run replayed stacks -f folded
same "$(<out)" 'workload;entry_SYSCALL_64_after_hwframe;do_syscall_64;ksys_read;vfs_read 6'

# Call graphs: two threads sleep for 600 ms at once.
json graph
same "$(jq -sc 'map(select(.duration >= 5e8)) | group_by(.tid)[] | map([.func, .depth, .duration < 2e9])' out | uniq -c | xargs)" \
	'2 [[schedule,2,true],[do_nanosleep,1,true],[hrtimer_nanosleep,0,true]]'
run replayed graph --over 500ms
same "$(bodies | sed -E 's/[0-9]{6,7}\.[0-9]{3} us/LONG/; s/^ +//' | sort | uniq -c | sed 's/^ *//')" \
	"$(printf '2 %s\n' 'LONG |     schedule();' 'LONG |   } /* do_nanosleep */' 'LONG | } /* hrtimer_nanosleep */' \
		'|   do_nanosleep() {' '| hrtimer_nanosleep() {' | sort)"

# count, hist and latency give the same from the kernel's tables as from events.
for place in kernel user; do
	json count-$place
	has err "summing in (the )?$place"
	same "$(rows)" 'key:{comm:workload,offset:50},count:1,sum:50 key:{comm:workload,offset:9},count:3,sum:27 key:{comm:workload,offset:7},count:2,sum:14'
	run replayed count-$place --top 2
	same "$(xargs <out)" 'COUNT SUM(offset) comm offset 1 50 workload 50 3 27 workload 9 and 1 more'

	run replayed hist-$place
	has err "summing in (the )?$place"
	same "$(sed -n 's/|.*//p' out | xargs)" '[1] 1 [2, 3] 2 [4, 7] 4 [8, 15] 8 [16, 31] 16 [32, 63] 32 [64, 127] 37'
	has out '^count 100, mean 50.50$'
	has out '^p50 in \[32, 63\], p90 in \[64, 127\],'
	json steps-$place
	has err "summing in (the )?$place"
	same "$(events '(.buckets[] | select(.count > 0) | [.min, .max, .count]), .mean')" '[-20,-11,1] [-10,-1,2] [0,9,2] [20,29,1] 1'

	json latency-$place
	has err "summing in (the )?$place"
	has out '"key":\{"comm":"workload"\},"unit":"ns","buckets":\[\{"min":536870912,"max":1073741823,"count":5\}\],"count":5,'
	same "$(jq -sc 'map(select(.type == "slow")) as $slow | (.[-2].mean - ($slow | map(.duration) | add / 5) | fabs < 1),
		($slow | map(select(.duration >= 6e8) | .tid) | unique | length)' out | xargs)" 'true 5'
done

# -n counts every call, and --slow-calls those that are shown.
second=0
for micros in 1 900 2 3 800 4 700; do
	printf 'a-1 [000] %d.000000: sys_read(fd: 0)\na-1 [000] %d.%06d: sys_read -> 0x0\n' $((++second)) "$second" "$micros"
done >calls
run ftctl latency -f json --input calls syscall:read --over 500us --slow-calls 2
same "$(events '.duration // .count')" '900000 800000 5'
run ftctl latency -f json --input calls syscall:read --over 500us -n 2
same "$(events '.duration // .count')" '900000 2'
run replayed latency-user -f json --slow-calls 2
same "$(events 'select(.type == "slow") | .type')" '"slow" "slow"'

# Many keys: one table, by total time.
for key in 1 2 3 4 5; do
	for micros in 3 3 $((key * 100)); do
		printf 'a-%d [000] %d.000000: sys_read(fd: 0)\na-%d [000] %d.%06d: sys_read -> 0x0\n' $key $((++second)) $key "$second" "$micros"
	done
done >calls
run ftctl latency --input calls syscall:read --by tid
has err 'add --table'
run ftctl latency --input calls syscall:read --by tid --table --top 2
same "$(xargs <out)" 'TOTAL COUNT MEDIAN P99 MAX tid 506us 3 <4.10us <524us <524us 5 406us 3 <4.10us <524us <524us 4 and 3 more'
lacks err 'add --table'

# objtrace: two files are read in turn, and the third job has the address of the first.
json files
same "$(events 'select(.end | not) | [.id, .fields.f_pos]')" '[1,0] [2,0] [1,100] [2,512] [1,200] [2,1024]'
same "$(events 'select(.end) | [.id, .fields.f_pos]' | xargs -n 1 | sort | xargs)" '[1,300] [2,1536]'
has out '"func":"vfs_read","caller":"ksys_read","object":"0xffff[0-9a-f]{12}"'
json jobs
same "$(events '[.id, .fields.id, .fields.state, .end // empty]')" \
	'[1,1,0] [2,2,0] [1,1,1] [2,2,1] [1,1,13] [1,1,113,true] [3,3,0] [3,3,1] [3,3,8,true] [2,2,6,true]'
same "$(jq -sc 'map(select(.id)) | group_by(.object) | map(map(.id) | unique) | sort' out)" '[[1,3],[2]]'
run replayed jobs
has out ': job_run <-worker object:0x[0-9a-f]+ fields.id:0x1 state:0xd$'
has out ': job_free <-main object:0x[0-9a-f]+ fields.id:0x3 state:0x8 id:3 \(end\)$'
json jobs --changes
same "$(events '[.id, .old, .new]')" '[1,0,1] [2,0,1] [1,1,13] [1,13,113] [3,0,1] [3,1,8] [2,1,6]'
# The worker notices what was changed after a step of the main thread. Both steps are named.
read -r main since worker < <(jq -r 'select(.new == 13) | "\(.after_tid) \(.after_ts) \(.tid)"' out)
((main != worker)) || fail 'one task took both steps'
json jobs
same "$(events "select(.ts == $since) | [.tid, .func, .fields[]]")" "[$main,\"job_run\",1,1]"
run replayed jobs --changes
since=$(((since + 500) / 1000))
has out "objects-$worker .* since the step of objects-$main at ${since%??????}\\.${since: -6}: .* state:0x1 -> 0xd between job_run and job_run\$"
json jobs --summary
same "$(events '[.id, .ended, (.steps | length), .duration == ([.steps[].delta] | add)]')" '[1,true,4,true] [3,true,3,true] [2,true,3,true]'

# Scripts
run replayed script
same "$(sed 's| $||; /./!d' out)" 'Attaching 3 probes...
begin
workload 1: 100 of 100
workload 2: 600 of 600
workload 3: 100 of 100
workload 4: 600 of 600
workload 5: 100 of 100
workload 6: 600 of 600
@bytes[100]: 300
@bytes[600]: 1800
@mean: 350
@n: 6
@sizes:
[64, 128)              3 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@|
[128, 256)             0 |                                                    |
[256, 512)             0 |                                                    |
[512, 1K)              3 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@|'
run replayed script-kernel
has err 'counting in the kernel'
same "$(grep @ out | xargs)" '@calls[workload, 50]: 1 @calls[workload, 7]: 2 @calls[workload, 9]: 3'

# A recording
run replayed record
has err '^ftctl: 120 events, 0 lost$'
run ftctl report -f json record/saved.dat
same "$(events .fields.offset)" "$(seq -s ' ' 120)"
same "$(grep -c '"comm":"workload","event":"kprobe:ksys_lseek",.*"kstack":\["ksys_lseek","do_syscall_64",' out)" 120
cp out plain
run replayed record --compress
same "$(head -c 11 record/saved.dat | tail -c 1)" 7
ftctl report -f json record/saved.dat | cmp - plain
run ftctl hist --input record/saved.dat k:ksys_lseek offset
has out '^count 120, mean 60.50$'

# Loss: of 2,000 events, each ring kept its newest, and its first page says how many went before.
# loss_check: in out, for each CPU a mark and then events, and a summary that adds up.
loss_check() {
	same "$(jq -sc '.[-1] as $total | .[:-1] | [$total.events + $total.lost, $total.lost == (map(.count) | add),
		$total.events == (map(.fields // empty) | length), .[-1].fields.offset, (group_by(.cpu)[] | .[0].type)]' out)" \
		'[2000,true,true,2000,"lost","lost"]'
}
exits 3 replayed overrun -f json --fail-on-loss
loss_check
lost=$(jq 'select(.type == "summary").lost' out)
run replayed overrun
same "$(awk '/^CPU:[01] \[LOST [0-9]+ EVENTS\]$/ {sum += $3} END {print sum}' out)" "$lost"
has err "^ftctl: $((2000 - lost)) events, $lost lost: give the buffers more room with -b"
run replayed record-overrun
has err '^ftctl: [0-9]+ events, [1-9][0-9]* lost: give the buffers more room with -b'
run ftctl report -f json record-overrun/saved.dat
loss_check
# A table of 128 rows got 200 keys.
run replayed count-full -f json
has out '"events":128,"lost":72'
has err 'a table was full 72 times: raise --max-keys'
# What a ring dropped after its last page has no page to mark it. Only the ring's counters tell.
sed -i 's/^dropped events: 0$/dropped events: 5/' seeks/sys/kernel/tracing/afterwards/instances/*/per_cpu/cpu1/stats
run replayed seeks -f json
same "$(tail -n 2 out)" '{"type":"lost","cpu":1,"count":5}
{"type":"summary","events":120,"lost":5}'
