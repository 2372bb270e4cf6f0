# Which of a script's probes the kernel runs by itself, and why not the others.
# shellcheck source=tests/kernels/described.sh
source "$TESTS/kernels/described.sh"
machine_make 6.1 machine
cd machine || exit

plan() { run described run --dry-run -v --dialect "$dialect" -e "$1"; }
summed() {
	plan "$1"
	has err 'counting in the kernel'
	lacks err 'in user space'
}
# not_summed REASON SCRIPT
not_summed() {
	plan "$2"
	has err "in user space for .*, as .*$1"
}

entry='k:vfs_read { @start[tid] = nsecs; }'
for dialect in 0.17 new; do
	summed 'k:vfs_read { @a = count(); @b[comm] = sum(arg2); @c[pid] = avg(arg2); @d = min(arg2); @e[tid, cpu] = max(arg2); }'
	summed 'k:vfs_read /arg2 > 9 && comm != "cat"/ { $n = arg2; @a = stats($n); @b[func] = hist($n); @c = lhist($n, 0, 100, 10); @d += $n }'
	summed 'kr:vfs_read { if ((int32)retval < 0) { @errors[(int32)retval]++ } else { @bytes = hist(retval) } } interval:s:1 { print(@bytes); clear(@bytes) }'
	summed 'k:vfs_read { @[((struct file *)arg0)->f_inode->i_ino] = count() } t:syscalls:sys_enter_openat { @files[str(args.filename)] = count() }'
	summed "$entry"' kr:vfs_read /@start[tid]/ { @[comm] = hist(nsecs - @start[tid]); delete(@start[tid]); }'
	has out 'onmax'
	summed "$entry"' kr:vfs_read { $t = @start[tid]; if ($t != 0) { @ = avg((nsecs - $t) / 1000) } delete(@start, tid) } END { clear(@start) }'
	has out '\*1049/1049000'
	lacks out 'onmax'
	summed "$entry"' kr:vfs_read /has_key(@start, tid)/ { @ = max(nsecs - @start[tid]); delete(@start, tid) }'

	summed "$entry"' kr:vfs_read /@start[tid]/ { @ = max(nsecs - @start[tid]); $_ = delete(@start, tid) }'
	summed 'k:vfs_read { $file = (struct file *)arg0; $d = $file->f_path.dentry; @[str($d->d_parent->d_name.name), bswap(arg2), ntop((uint32)arg1)] = count() }'

	# One probe that prints leaves the others in the kernel, unless it looks at their maps.
	not_summed 'calls printf' 'k:vfs_read { @n = count() } k:vfs_write { @n = count(); printf("%d\n", arg2) }'
	has err 'counting in the kernel: kprobe:vfs_read$'
	not_summed '@n is used by kprobe:vfs_write' 'k:vfs_read { @n++ } k:vfs_write { printf("%d\n", @n) }'
	lacks err 'in the kernel:'
done

dialect=0.17
not_summed 'calls exit' 'k:vfs_read { @n++ } k:vfs_write { exit() }'
lacks err 'in the kernel:'
not_summed 'cannot forget an extreme' 'k:vfs_read { @m = max(arg2) } interval:s:1 { print(@m); zero(@m) }'
not_summed 'three keys' 'k:vfs_read { @[tid, arg0] = hist(arg2) }'
not_summed 'one string' 'k:vfs_read { @[comm, str(arg1)] = count() }'
not_summed 'neither fetched nor a span' 'k:vfs_read { @ = sum(arg2 * 2) }'
not_summed 'nothing that the kernel fetches' 'k:vfs_read { @[arg2 / 2] = count() }'
not_summed 'cannot test' 'k:vfs_read /arg2 > arg1/ { @ = count() }'
not_summed 'set in a branch' 'k:vfs_read { $n = 1; if (arg0) { $n = arg2 } @ = sum($n) }'
not_summed 'do not split' 'k:vfs_read { @ = hist(arg2, 2) }'
not_summed 'multiples of their step' 'k:vfs_read { @ = lhist(arg2, 5, 105, 10) }'
not_summed 'assigns to @last' 'k:vfs_read { @last[tid] = arg2 }'

# A start that the kernel keeps must be used up just where the script deletes it.
not_summed 'does not test that the start is there' "$entry"' kr:vfs_read { @ = hist(nsecs - @start[tid]); delete(@start[tid]) }'
not_summed 'may not delete' "$entry"' kr:vfs_read /@start[tid]/ { @ = hist(nsecs - @start[tid]) }'
not_summed 'may not delete' "$entry"' kr:vfs_read /@start[tid]/ { @ = hist(nsecs - @start[tid]); if (retval) { delete(@start[tid]) } }'
not_summed 'after delete' "$entry"' kr:vfs_read /@start[tid]/ { delete(@start[tid]); @ = hist(nsecs - @start[tid]) }'
not_summed 'two entries' "$entry"' kr:vfs_read /@start[tid]/ { @ = hist(nsecs - @start[cpu]); delete(@start[tid]) }'
not_summed 'only that a start is there' "$entry"' kr:vfs_read { if (!@start[tid]) { @missed++ } delete(@start[tid]) }'
not_summed 'divides exactly' "$entry"' kr:vfs_read /@start[tid]/ { @ = hist((nsecs - @start[tid]) / 10); delete(@start[tid]) }'
not_summed 'used before the end' "$entry"' kr:vfs_read /@start[tid]/ { @++; delete(@start[tid]) } interval:s:1 { clear(@start) }'
lacks err 'in the kernel:'

FTCTL_WITHOUT=hist not_summed 'no hist triggers' 'k:vfs_read { @ = count() }'
FTCTL_WITHOUT=synth not_summed 'no synthetic events' "$entry"' kr:vfs_read /@start[tid]/ { @++; delete(@start[tid]) }'
FTCTL_WITHOUT=eprobe not_summed 'needs eprobes' 'k:vfs_read { @[uid] = count() }'
not_summed '@n is used by' 'k:vfs_read { @n++ } k:vfs_write /@n/ { time() }'
not_summed '@n is used by' 'k:vfs_read { @n++ } k:vfs_write { print(@n++) }'
not_summed 'declared size' 'let @m = lruhash(2); k:vfs_read { @m[arg2] = count() }'
not_summed 'max_map_keys' 'config = { max_map_keys = 3 } k:vfs_read { @m[arg2] = count() }'
summed 'usdt:./values:values:numbers /arg1 > 0/ { @[arg2] = hist(arg0) }'
not_summed 'by delete' "$entry"' kr:vfs_read { $was = delete(@start[tid]); @[$was] = count() }'
not_summed 'too large' "k:vfs_read { \$a = arg2; $(printf '$a = $a + $a; %.0s' {1..40}) @ = sum(\$a) }"
