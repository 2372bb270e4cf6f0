# Where errors begin. tests/compat/why.sh has more failures, and the longer checks.
folder=$(mktemp -d /mnt/disk/why.XXXX)
chmod 755 "$folder"
trap 'rm -rf "$folder"; case_end' EXIT

# By filter and by error, with a function inside a system call. With no fprobe the first run teaches.
# That function's return probe makes 6.12 warn if an fprobe hooks the code that places it.
run ftctl why -f json --rerun --error eloop,-22 'syscall:openat filename if filename ~ "[lf]i*"' \
	'k:unix_listen backlog' syscall:listen 'syscall:umount if flags != 0' \
	-- "$PROGRAMS/failures" "$folder" umount-folder permission-read file-link socket-unbound
has err 'the kernel is slower for every task: all its [0-9]{5} functions'
answers='["syscall:openat","ELOOP",-40,{"func":"may_open","retval":-40},"__x64_sys_openat",{"filename":"link"}]'
answers+=' ["kprobe:unix_listen","EINVAL",-22,{"func":"unix_listen","retval":-22},"unix_listen",{"backlog":1}]'
answers+=' ["syscall:listen","EINVAL",-22,{"func":"unix_listen","retval":-22},"__x64_sys_listen",null]'
if kernel_has fprobes; then
	same "$(events .unknown)" 'null null null'
	lacks err 'again'
else
	same "$(events '[.unknown, .chain[0].func]' | cut -d ' ' -f 1,3)" '["unwatched",null] ["unwatched",null]'
	has err 'running .*failures again'
	sed -i 1,3d out
fi
same "$(events '[.event, .error, .retval, .chain[0], .chain[-1].func, .fields]')" "$answers"
