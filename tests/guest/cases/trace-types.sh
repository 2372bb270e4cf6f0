# C paths through BTF: members, unions, bitfields, arrays, strings, enums and modules.
head -c 5000 /dev/zero >/mnt/disk/typed
chmod 640 /mnt/disk/typed
site='k:ext4:ext4_file_read_iter iocb->ki_pos to->count'
if [[ ! -e /sys/kernel/btf/ext4 ]]; then
	refuses 'no BTF for the module ext4 \(CONFIG_DEBUG_INFO_BTF_MODULES' ftctl trace "$site"
	site='k:generic_file_read_iter iocb->ki_pos iter->count'
fi
run ftctl trace -f json "$site"'
	size=iocb->ki_filp->f_inode->i_size mode=iocb->ki_filp->f_inode->i_mode:x16
	links=iocb->ki_filp->f_inode->i_nlink name=iocb->ki_filp->f_path.dentry->d_name.name
	fs=iocb->ki_filp->f_inode->i_sb->s_id users=iocb->ki_filp->f_inode->i_count
	raw=+8(arg1):u32 cast=((struct kiocb *)$arg1)->ki_pos if iocb->ki_pos > 0 && size == 5000' \
	-- "$PROGRAMS/workload" read /mnt/disk/typed 100
same "$(events .fields | cut -d' ' -f2 | sed 's/"iter->/"to->/')" \
	'{"iocb->ki_pos":200,"to->count":100,"size":5000,"mode":"0x81a0","links":1,"name":"typed","fs":"vda","users":1,"raw":200,"cast":200}'
same "$(events .fields.raw)" '100 200'

run ftctl trace 'k:do_nanosleep mode if mode == HRTIMER_MODE_REL' 'k:do_exit code' \
	'k:setup_new_exec bprm->point_of_no_return bprm->secureexec bprm->argc m=bprm->buf:x8[4]' -- sleep 0.01
has out 'bprm->point_of_no_return=1 bprm->secureexec=0 bprm->argc=2 m=\{0x7f,0x45,0x4c,0x46\}$'
has out ' mode=1\(HRTIMER_MODE_REL\)$'

# A path from a tracepoint's field, and a system call's narrow and string arguments.
run ftctl trace -f json 't:net:netif_receive_skb name ((struct sk_buff *)skbaddr)->len' \
	't:syscalls:sys_enter_sendto len addr->sa_family if fd == 3' -- "$PROGRAMS/workload" udp 100
same "$(events '[.fields[]]')" '[100,2] ["lo",128]'
run ftctl trace -f json 'syscalls:sys_enter_openat dfd filename if dfd == -100 && filename ~ "/dev/*"' \
	'syscalls:sys_enter_close fd:s32 if fd < 0' 'syscalls:sys_enter_lseek offset if fd == 4294967295' \
	-c "$PROGRAMS/workload open 1 /dev/none; $PROGRAMS/workload seek 1"
same "$(events .fields)" '{"dfd":-100,"filename":"/dev/none"} {"fd":-1} {"offset":1}'

# Without BTF.
hidden() { unshare -m sh -c 'mount -t tmpfs none /sys/kernel/btf && exec "$@"' - "$@"; }
run hidden ftctl trace -f json 'k:ksys_lseek to=arg2:s64' -- "$PROGRAMS/workload" seek 1
same "$(events .fields)" '{"to":1}'
refuses 'no BTF' hidden ftctl trace 'k:ksys_lseek offset'
has err 'raw fetch arguments'
cp /sys/kernel/btf/vmlinux saved.btf
objcopy --add-section .BTF=saved.btf "$PROGRAMS/app" vmlinux
for option in --btf=saved.btf --vmlinux=vmlinux; do
	run hidden ftctl trace -f json "$option" 'k:ksys_lseek offset' -- "$PROGRAMS/workload" seek 1
	same "$(events .fields)" '{"offset":1}'
done
