# How scripts spell probes, -l, and the options that choose probes. The guest case of this name runs them.
[[ $(uname -m) == x86_64 ]] || unsupported "the descriptions are of x86-64"
# shellcheck source=tests/kernels/described.sh
source "$TESTS/kernels/described.sh"

# A signal needs no kernel.
printf 'BEGIN { print("ready") } self:signal:SIGUSR1 { @n++; print(@n); if (@n == 2) { exit() } }' >signal.bt
ftctl run -q signal.bt >out 2>err &
for line in ready '@n: 1'; do
	await grep -q "$line" out
	kill -USR1 $!
done
wait $!
same "$(grep . out | paste -sd '|')" 'ready|@n: 1|@n: 2|@n: 2'
refuses 'only probe of this kind is self:signal:SIGUSR1' ftctl run -e 'self:signal:SIGUSR2 { }'

run ftctl run -q -k -e 'BEGIN { @a[1] = 1; $x = @a[1] + @a[2]; $y = *(uint8 *)8; exit() }'
same "$(grep ftctl: err)" $'ftctl: -e:1:33: warning: @a has no such entry\nftctl: -e:1:45: warning: cannot read memory at 0x8'
run ftctl run -q -e 'test:a { print(1) } bench:b { print(2) } first=Begin { print(3); exit() }'
same "$(grep . out)" 3
run ftctl run -q --dialect new -e 'i:1d, i:hz:1e2, I:2_000_000 { @[probe] = 1; if (len(@) == 2) { exit() } }'
same "$(grep . out | paste -sd '|')" '@[interval:hz:1e2]: 1|@[interval:us:2000]: 1'
refuses 'test and bench probes cannot be run' ftctl run -e 'test:a { }'
for option in --info --fmt --debug=ast --no-feature --traceable-functions --test -V; do
	exits 2 ftctl run "$option" signal.bt
	has err "no option ${option%=*} here"
	lacks err 'see: '
done

machine_make 6.12 machine
cd machine || exit
cp values-lld values2
line=$(grep -n 'the probed line' "$TESTS/programs/values.c" | cut -d: -f1)

# lists WANTED WORD...
lists() {
	run described run -l "${@:2}"
	same "$(paste -sd '|' out | tr -s ' ')" "$1"
}
lists 'kprobe:vfs_read|tracepoint:sched:sched_switch' 'k:vfs_read, t:sched:sched_switch,k:vfs_read'
lists 'fentry:vmlinux:vfs_read|kprobe:vfs_read' --dialect new '*vfs_read'
lists 'rawtracepoint:vmlinux:sched_switch|tracepoint:sched:sched_switch' --dialect new '*:sched_switch'
lists 'rawtracepoint:vmlinux:sys_exit| struct pt_regs * regs| long int ret' -v rt:sys_exit
lists 'fexit:vmlinux:filp_close| struct file * filp| void * id| int retval' --dialect new -v 'fr:filp_clos*'
lists 'kprobe:filp_close| struct file * arg0| void * arg1' --dialect new -v k:filp_close
lists 'uprobe:./values:handle|uprobe:./values2:handle' 'u:./value[s]:handle,u:./*2:handle'
lists 'usdt:./values:values:guarded| s64 arg0' -v usdt:./values:guarded,usdt:./values:nothing
run described run -l -p 4242 'u:*:hand*'
has out '^uprobe:.*:handle$'
run described run -l -p 4242 twice
has out '^usdt:.*:values:twice$'

lists 'kprobe:vfs_read|kprobe:vfs_write|uprobe:./values:handle' -e 'k:vfs_$1, $2, UProbe:$3 { }' read k:vfs_write ./values:handle
lists 'usdt:./values:values:twice|usdt:./values:values:guarded' -e 'usdt:./values:twice, usdt:./values::guarded { }'
lists 'uprobe:./values:handle|uprobe:./values-lld:handle|uprobe:./values2:handle' -e 'u:./*:handle { }'
lists "uprobe:./values:values.c:$line" -e "u:./values@values.c:$line { }"
refuses "no statement that starts at values.c:$line:99" described run -l -e "u:./values@values.c:$line:99 { }"
# The fifth byte starts an instruction, and the third does not.
cp "$PROGRAMS/matrix/gcc-O0-bfd-fixed" fixed
lists 'uprobe:./fixed:handle+4|uprobe:./fixed:cpp:main' --dialect new -e 'u:./fixed:handle+4, u:./fixed:cpp:main { }'
refuses 'not known to start an instruction' described run -l -e 'u:./fixed:handle+2 { }'
rm fixed
refuses 'nothing that can be probed matches u:./\*:nothing' described run -l -e 'u:./*:nothing { }'
refuses 'no program or library matches ./x\*' described run -l -e 'u:./x*:main { }'
refuses 'did you mean sched_switch' described run -l -e 'rt:sched_swich { }'
refuses 'sys_exit has 2 arguments' described run -l -e 'rt:sys_exit { print(arg2) }'
refuses 'cannot probe an eBPF program' described run -l -e 'fentry:bpf:1:x { }'

# The new dialect takes a missing name for a mistake, and a wildcard with no match for none.
lists 'kprobe:vfs_read' -e 'k:vfs_read, k:nothing { }'
lists 'kprobe:vfs_read' --dialect new -e 'k:vfs_read, k:nothing* { }'
refuses 'no function nothing' described run --dialect new -l -e 'k:vfs_read, k:nothing { }'

# A return probe that could kill its program is never left out in silence.
cp "$PROGRAMS/coroutines" .
lists 'kprobe:vfs_read' -e 'config = { missing_probes = ignore } ur:./coroutines:pass { } k:vfs_read { }'
has err 'switches stacks .*it is skipped without --force'
refuses 'switches stacks' described run -l -e 'ur:./coroutines:pass { } k:vfs_read { }'

lists 'kprobe:vfs_readv' --probe-filter 'v$' -e 'k:vfs_rea* { } k:vfs_write { @a = 1 } END { clear(@a) }'
refuses "no probe of -e matches 'zz'" described run --probe-filter zz -l -e 'k:vfs_read { }'
exits 2 described run --probe-filter '(' -l -e 'k:vfs_read { }'

run described run --dry-run -p 4242 -e 'k:vfs_read { print(arg2) }'
lacks out '== 4242'
run described run --dry-run -p 4242 --dialect new -e 'k:vfs_read { print(arg2) }'
has out '== 4242'

# The kernel has a struct request too, and the script's own comes before both.
cast='u:./values:handle { print(((struct request *)arg0)->next) }'
run described run --dry-run -e "$cast"
has out '=\+32\(%di\):u64'
run described run --dry-run -e "struct request { long a, next; } $cast"
has out '=\+8\(%di\):u64'
mkdir elsewhere
objcopy --only-keep-debug values elsewhere/values.debug
objcopy -g --add-gnu-debuglink=elsewhere/values.debug values
refuses 'no member next' described run --dry-run -e "$cast"
run described run --dry-run --debuginfo /nowhere:elsewhere -e "$cast"
has out '=\+32\(%di\):u64'

# A loop is cut only if it follows pointers, and has a bound.
walk='k:vfs_read { $d = ((struct file *)arg0)->f_path.dentry; for $i : 0..$1 { print(str($d->d_name.name)); $d = $d->d_parent } }'
run described run --dry-run -e "$walk" 12
same "$(<err)" ''
run described run --dry-run -e "$walk" 60
has err '^ftctl: -e:1:57: this loop can read more than a probe has room for'
lacks err 'too deep'
# A sure `break` is a bound, unless a `continue` may come first.
counted='k:vfs_read { $t = curtask; $i = 0; while ($t) { print($t->tgid); $t = $t->real_parent; $i++; SKIP if ($i == 3 || !$t) { break } } }'
run described run --dry-run -e "${counted/SKIP/}"
same "$(grep -o ' c[0-9]*=[^ ]*:u32' out | wc -l)" 4
refuses 'changes in a loop' described run --dry-run -e "${counted/SKIP/if (arg2) { continue \}}"
refuses 'room for 128 values' described run --dry-run -e 'k:vfs_read { for $i : 0..200 { print(((uint64 *)arg1)[$i]) } }'

# A loop that counts up to a value gets as many rounds as fit, and no more than its `break` leaves.
summing='k:vfs_read { $words = (uint64 *)arg1; $n = arg2; $i = 0; LOOP }'
loop_reads() {
	run described run --dry-run -e "${summing/LOOP/"$1"}"
	same "$(grep -o ' c[0-9]*=+[0-9]*(%si):u64' out | wc -l)" "$2"
}
loop_reads 'for $j : 0..$n { print($words[$j]) }' 32
has err 'reads for its first 32 rounds'
loop_reads 'while ($i < $n) { print(($words[2 * $i], $words[2 * $i + 1])); $i++ }' 32
has err 'reads for its first 16 rounds'
loop_reads 'for $j : 0..$n { if ($j == 3) { break } print($words[$j]) }' 4
same "$(<err)" ''

# A variable that stands for an array keeps the types of its elements.
run described run --dry-run -e 'struct a { long x, y; } struct b { struct a all[2]; struct a *some[2]; }
	k:vfs_read { $all = ((struct b *)arg0)->all; $some = ((struct b *)arg0)->some; for $i : 0..2 { print(($all[$i].y, $some[$i]->y)) } }'
has out '=\+24\(%di\):u64'
has out '=\+8\(\+40\(%di\)\):u64'
# An event's own array or string has its size.
run described run --dry-run -e 't:sched:sched_switch { static_assert(sizeof((args.prev_comm, args.prev_pid)) == 20, "size") }'
refuses 'does not know where this file is loaded' described run --dry-run -e 'ur:./values:handle { print(*uaddr("total")) }'

# Buffers of varying length share the room that a record has.
buffer_bytes() {
	run described run --dry-run --dialect "$1" -e "k:vfs_read { $2 }"
	grep -oE ' c[0-9]+=[^ ]*:u(8|64)\[[0-9]+' out | awk -F '[[]|:u' '{ all += $2 / 8 * $3 } END { print all }'
}
same "$(buffer_bytes 0.17 'print(buf(arg1, arg2))')" 64
same "$(buffer_bytes new 'print(buf(arg1, arg2))')" 1024
same "$(buffer_bytes new 'for $i : 0..4 { print(buf(((uint64 *)arg1)[$i], arg2)) }')" 1936

refuses "element of a tracepoint's array" described run --dry-run -e 't:raw_syscalls:sys_enter { print(str(args.args[0])) }'
refuses 'kernel cannot repeat' described run --dry-run -e 'k:vfs_read { @p[tid] = arg1; @n[tid] = arg2 } kr:vfs_read { print(str(@p[tid] + @n[tid])) }'
run described run --dry-run -e 'k:vfs_read { @a[ustack(perf)] = 1; @b[ustack(perf)] = 1 }'
same "$(grep -c 'lacks the name of its file' err)" 1
