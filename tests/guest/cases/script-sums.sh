# Scripts give the same output whether the kernel sums or ftctl does.
cp "$PROGRAMS"/workload .

# both_ways COMMAND SCRIPT: leaves the kernel's output in `out`. Each probe that does not print is its.
both_ways() {
	run ftctl run -q --fail-on-loss -b 8M --user-space -c "$1" -e "$2"
	mv out wanted
	run ftctl run -q --fail-on-loss -b 8M -v -c "$1" -e "$2"
	diff wanted out >difference || fail "the two ways differ: $(head -n 20 difference)"
	kernel_has 'hist triggers' || return 0
	has err 'counting in the kernel'
	same "$(sed -n '/in user space/ { /calls printf/!p }' err)" ''
}

numbers='0 1 2 3 4 5 7 8 9 10 19 20 99 100 1023 1024 1025 0x7fffffff 0x80000000 0x100000001 0x7fffffffffffffff -1 -2 -1024'
both_ways "./workload offsets $numbers" '
t:syscalls:sys_enter_lseek /comm == "workload"/ {
	$x = (int64)args.offset;
	@hist = hist($x); @lhist[comm] = lhist($x, 10, 100, 10); @stats = stats($x); @min = min($x); @max[args.whence] = max($x);
	if ($x < 0) { @below += $x; } else if (args.offset & 1) { @odd = avg((int32)$x); }
}
k:ksys_lseek /pid == cpid/ { @steps = lhist(arg1, 0, 20, 5); @narrow = hist((uint16)arg1); @most[uid, comm] = max((uint64)arg1); @by[(int64)arg1] = sum(arg2); }
t:syscalls:sys_enter_exit_group /pid == cpid/ { printf("the end\n"); }'
has out '^@min: -1024$'
has out '^@below: -1027$'
has out '^@max\[0\]: 9223372036854775807$'

# Keys that are read from memory, which can fail, and texts that a table would garble.
long=$(printf 'n%.0s' {1..300})
both_ways "for name in plain 'a} b' 'blank ' $long; do ./workload name \"\$name\"; done; ./workload read /dev/zero 5 70; true" '
t:syscalls:sys_enter_openat /args.flags == 0/ { @[str(args.filename)] = count(); @once = count(); @again++ }
t:syscalls:sys_exit_openat /args.ret < 0/ { @errors[comm] = sum(args.ret); }
k:vfs_read /arg2 == 5 || arg2 == 70/ { $file = (struct file *)arg0; @modes[$file->f_inode->i_mode] = sum(arg2); @null[((struct file *)$file->private_data)->f_flags]++; }'
has out "^@\[$long\]: 1$"
has out '^@errors\[a} b\]: -2$'
has out '^@null\[0\]: 6$'

# Spans. The start of exit_group has no end.
timing='t:syscalls:sys_enter_lseek, t:syscalls:sys_enter_exit_group /pid == cpid/ { @start[tid] = nsecs; }
t:syscalls:sys_exit_lseek { $since = @start[tid]; if (!$since) { return; } delete(@start[tid]);
	@minutes[comm] = hist((nsecs - $since) / 60000000000); if (args.ret < 0) { @failed[args.ret] = count(); } }'
both_ways './workload seek 200' "$timing END { @left = len(@start); clear(@start); }"
has out '^\[0\] +200 '
has out '^@left: 1$'
has out '^@failed\[-9\]: 200$'

run ftctl run -q -c './workload sleepers 3 200' -e 'k:do_nanosleep /comm == "workload"/ { @start[tid] = nsecs; }
kr:do_nanosleep /@start[tid]/ { $ns = nsecs - @start[tid]; @calls = stats($ns); @least = min($ns); @ms = lhist($ns, 0, 200000000, 50000000); delete(@start[tid]); }'
has out '^@calls: count 3, average [2-9][0-9]{8},'
has out '^@least: [2-9][0-9]{8}$'
has out '^\[200000000, \.\.\.\) +3 '
lacks out '@start|^\[0, '
