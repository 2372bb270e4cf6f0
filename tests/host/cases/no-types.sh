# Whatever needs a type on a kernel without BTF says how to give it.
[[ $(uname -m) == x86_64 ]] || unsupported "the descriptions are of x86-64"
# shellcheck source=tests/kernels/described.sh
source "$TESTS/kernels/described.sh"
machine_make 6.1 machine
cd machine || exit

# Modules may lack it alone, and no file describes them.
rm sys/kernel/btf/ext4
modules='CONFIG_DEBUG_INFO_BTF_MODULES.*--btf and --vmlinux'
refuses "module ext4.*$modules" described trace --dry-run 'k:ext4:ext4_sync_file datasync'
refuses "$modules" described list 'struct ext4_inode_info'
run described trace --dry-run 'k:ext4:ext4_sync_file ((struct file *)arg1)->f_pos'

mv sys/kernel/btf/vmlinux saved.btf
advice='no BTF.*--btf FILE or --vmlinux FILE'
for probe in 'k:vfs_read count' 'k:vfs_read ((struct file *)arg1)->f_pos' 'k:vfs_read arg1->f_pos' \
	'k:do_nanosleep if arg2 == HRTIMER_MODE_REL'; do
	refuses "$advice" described trace --dry-run "$probe"
done
for value in 'curtask->prio' '((struct file *)args->buf)->f_pos' HRTIMER_MODE_REL; do
	refuses "$advice" described run --dry-run -e "tracepoint:syscalls:sys_enter_read { print($value); }"
done
refuses "$advice" described run --dry-run -e 'tracepoint:syscalls:sys_enter_nanosleep { print(args->rqtp->tv_sec); }'
refuses "$advice" described objtrace --dry-run k:vfs_read 'file->f_pos'
run described objtrace --dry-run k:vfs_read '+8(arg1):u64'
has err "$advice"
refuses "$advice" described list 'struct file'
run described list -v k:vfs_read
has out "$advice"
run described trace --dry-run --btf saved.btf 'k:vfs_read count'
