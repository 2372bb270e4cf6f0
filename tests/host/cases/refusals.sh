# What is refused before anything is written to tracefs, on the described kernels.
[[ $(uname -m) == x86_64 ]] || unsupported "the descriptions are of x86-64"
# shellcheck source=tests/kernels/described.sh
source "$TESTS/kernels/described.sh"

# refused PATTERN WORD...: on each kernel, ftctl must exit with 1, and say so.
refused() {
	local kernel
	for kernel in 6.1 6.12; do
		[[ -d $kernel ]] || machine_make $kernel $kernel
		run env -C $kernel ftctl-described command "${@:2}" ';'
		mv $kernel/command.err err
		has err "$1"
		has err '^exit 1$'
	done
}

refused 'read the marks with: ftctl stream' trace -f chrome ftrace:print
refused 'read the marks with: ftctl stream' record ftrace:print
refused 'read the marks with: ftctl stream' count ftrace:print
refused 'read the marks with: ftctl stream' trace --stop ftrace:print k:vfs_read
refused "ftrace:function is a tracer's record" trace ftrace:function
refused 'did you mean sched:sched_switch' trace sched:sched_swich
refused 'has no member f_poss' trace 'k:vfs_read file->f_poss'
has err 'did you mean f_pos'
refused 'count from 1' trace 'k:vfs_read arg0'
refused 'modprobe nosuchmod' trace k:nosuchmod:nosuch
refused 'k:__x64_sys_openat' trace k:sys_openat
refused 'saved registers' trace 'k:__x64_sys_openat arg2'
refused 'did you mean vfs_read' trace graph:vfs_raed

refused 'result is ret, in syscalls:sys_exit_openat' trace 'syscall:openat if ret == -ENOENT'
refused 'result is ret, in syscalls:sys_exit_openat' trace 'sys_exit_openat if retval == -ENOENT'
refused 'the names are .*offset' count syscalls:sys_enter_lseek --by nothing
refused 'key pid does not fit --to' latency --from sched:sched_wakeup --to sched:sched_switch --key pid
refused 'cgroup is a path here' trace 'k:vfs_read if cgroup == 12'
refused "pid is the task's here, and takes no type" trace 'k:vfs_read pid:x32'
refused "the task's uid is known only to a capture" probe add 'k:vfs_read if uid == 0'
refused "the task's pid is known only to a capture" trigger add syscalls:sys_enter_read 'stacktrace if pid == 1'
refused 'no integer' count syscalls:sys_enter_openat --sum filename
refused 'no event matches' count 'sched:nothing*'
refused 'no end' latency sched:sched_switch
refused 'key bytes does not fit --to' latency --from block:block_rq_issue --to block:block_rq_complete --key bytes

refused 'ksys_read has no pointer that could be' objtrace --until k:ksys_read k:vfs_read
refused 'did you mean f_pos' objtrace k:vfs_read 'file->f_poss'
described_in() (cd "$1" && described "${@:2}")
unshown() {
	exits 2 described_in 6.12 "${@:3}"
	has err "^ftctl: $1.* cannot show the field $2\$"
}
refused 'count is no pointer' objtrace k:vfs_read '0(count):u8'
unshown --at n objtrace k:vfs_read --at 'k:ksys_read n=fd'
unshown --at count objtrace k:vfs_read --at 'k:ksys_read n=fd count if n == 1'
unshown --at count objtrace k:vfs_read --at 'k:vfs_write file count'
refused 'fd is no pointer' objtrace k:vfs_read --at 'k:ksys_read fd'
unshown --until count objtrace k:vfs_read --until 'k:vfs_write file count'
unshown objtrace count objtrace 'k:vfs_read count' 'file->f_pos'
unshown objtrace count objtrace 'k:vfs_read file count'
unshown --start fd trace --start 'k:ksys_write fd' k:vfs_read
(cd 6.12 && described objtrace --only vfs_read 'k:vfs_read f=file n=count if n == 1' 'f->f_pos' \
	--at 'k:ksys_read n=fd if n == 1' --until 'k:vfs_write file count if count > 1') >out 2>err
refused 'too deep' objtrace k:vfs_read "file->f_path.dentry$(printf -- '->d_parent%.0s' {1..14})"
refused 'another object' objtrace k:vfs_read 'file->f_pos' '*pos'

refused 'nothing that can be probed matches' list 'k:nonesuch*'
refused 'did you mean vfs_read' list k:vfs_raed
refused 'did you mean openat' list syscall:opnat
refused "'struct nonesuch' is not known" list 'struct nonesuch'
