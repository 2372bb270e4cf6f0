# What 5.10 cannot do is refused by the feature's name and option, before anything is written.
[[ $(uname -m) == x86_64 ]] || unsupported "the descriptions are of x86-64"
# shellcheck source=tests/kernels/described.sh
source "$TESTS/kernels/described.sh"
machine_make 5.10 5.10

# refused PATTERN WORD...
refused() {
	run env -C 5.10 ftctl-described command "${@:2}" ';'
	mv 5.10/command.{out,err} .
	has command.err "$1 \(CONFIG_[A-Z_]+"
	has command.err '^exit 1$'
	same "$(<command.out)" ''
}

refused 'symstr needs symbol strings' trace 'k:vfs_read from=$stack0:symstr'
refused '%pD needs file name fetches' trace 'k:vfs_read name=$arg1:%pD'
refused 'lacks arguments at return' trace 'kr:vfs_read count'
refused 'arguments at return' trace 'kr:vfs_read n=$arg3'
refused 'arg1.* needs arguments at return' probe add --dry-run 'p vfs_read%return f=+8($arg1)'
refused 'char needs character fetches' probe add --dry-run 'p vfs_read c=+0($arg2):char'
refused 'count needs argument names' probe add --dry-run 'p vfs_read n=count'
for trigger in hist:keys=prio enable_hist:sched:sched_switch; do
	refused 'needs plain hist triggers' trigger add --dry-run sched:sched_wakeup $trigger
done
