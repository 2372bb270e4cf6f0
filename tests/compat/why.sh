# Fifteen failures whose origins were read in the source of Linux 6.1 and 6.12, and the longer checks
# of `ftctl why`. After a | comes the caller into which a compiler may inline the origin.
proofs=(
	'mount-option     mount      EINVAL          shmem_parse_one'
	'mount-device     mount      ENOTBLK         lookup_bdev'
	'mount-point      mount      ENOTDIR         graft_tree'
	'umount-folder    umount     EINVAL          can_umount|path_umount'
	'socket-protocol  socket     EPROTONOSUPPORT inet_create'
	'socket-option    setsockopt EINVAL          tcp_sock_set_maxseg|do_tcp_setsockopt'
	'socket-family    bind       EAFNOSUPPORT    __inet_bind'
	'socket-unbound   listen     EINVAL          unix_listen'
	'file-link        openat     ELOOP           may_open'
	'file-exists      mkdirat    EEXIST          filename_create'
	'file-full-folder unlinkat   ENOTEMPTY       ext4_rmdir'
	'permission-read  openat     EACCES          acl_permission_check|generic_permission'
	'permission-owner fchownat   EPERM           setattr_prepare'
	'ioctl-flags      ioctl      EOPNOTSUPP      ext4_fileattr_set'
	'ioctl-mtu        ioctl      EINVAL          dev_validate_mtu|dev_set_mtu_ext'
)
folder=$(mktemp -d /mnt/disk/why.XXXX)
chmod 755 "$folder"
trap 'rm -rf "$folder"; case_end' EXIT
fails=("$PROGRAMS/failures" "$folder")
answers() { jq -r 'select(.type == "failure") | "\(.event) \(.error) \(.chain[0].func)"' out; }

mapfile -t names < <(printf '%s\n' "${proofs[@]}" | awk '{ print $1 }')
mapfile -t calls < <(printf '%s\n' "${proofs[@]}" | awk '!seen[$2]++ { print "syscall:" $2 }')
run ftctl why -f json --rerun "${calls[@]}" -- "${fails[@]}" "${names[@]}"
answers | tail -n ${#proofs[@]} >last
for index in "${!proofs[@]}"; do
	read -r name call error origin <<<"${proofs[index]}"
	sed -n "$((index + 1))p" last >answer
	echo "result: $name: $(<answer)"
	has answer "^syscall:$call $error ($origin)(\.[a-z]+\.[0-9]+)?\$"
done
# In the first of two runs an origin may be unknown, but no other.
answers | head -n ${#proofs[@]} | paste -d ' ' - last | awk '$3 != "null" && $3 != $6' >wrong
same "$(<wrong)" ''

# A command that fails once, and is run once.
exits 32 ftctl why -f json syscall:mount -- mount -t tmpfs -o size=abc x "$folder"
same "$(events '[.type, .comm, .event, .error, .retval, .chain[0], .chain[1].func, .chain[-1].func]')" \
	'["failure","mount","syscall:mount","EINVAL",-22,{"func":"shmem_parse_one","retval":-22},"vfs_parse_fs_param","__x64_sys_mount"]'

# The command loads a module. Fprobes miss its functions, and return probes can follow it there.
status=0
ftctl why -f json --rerun syscall:mount -c "modprobe msdos; mount -i -t msdos -o check=abc x $folder" >out 2>err || status=$?
same $status 32
if kernel_has fprobes; then
	has err 'the module (fat|msdos) was loaded after the fprobes'
	same "$(events '[.unknown, (.suspects[0] | test("^(msdos|fat)_"))]')" '["unwatched",true]'
else
	# This kernel looks for the device before it reads the options.
	same "$(events .unknown)" '"unwatched" null'
	has out '"func":"msdos_mount","retval":-2,"module":"msdos"'
fi
rmmod msdos fat

# A process that fails again and again. With no fprobe, -n waits for a failure that can be explained.
(while :; do "${fails[@]}" socket-unbound && sleep 0.2; done) &
failing=$!
FTCTL_WITHOUT=fprobe run ftctl why -f json -n 1 -p $failing syscall:listen
same "$(answers | uniq)" 'syscall:listen EINVAL null
syscall:listen EINVAL unix_listen'
same "$(answers | grep -c unix_listen)" 1
has err 'watching [0-9]+ more functions that a failure ran through'

# The advice of one run explains the first failure of the next, and other tasks stay out of it.
export FTCTL_WITHOUT=fprobe
run ftctl why k:__sys_listen -- "${fails[@]}" socket-unbound
has out '__sys_listen: EINVAL from an unknown origin$'
has out '^    \? in the next function, or under unix_listen.*: not all results were watched$'
has err 'add --rerun'
run ftctl why -f json k:__sys_listen --watch "$(sed -n 's/.* add --watch //p' err)" -- "${fails[@]}" socket-unbound
same "$(answers)" 'kprobe:__sys_listen EINVAL unix_listen'
kill $failing

# Only the tasks of a cgroup, from when they enter it.
mkdir /sys/fs/cgroup/why
run ftctl why -f json --cgroup /why 'syscall:listen backlog cgroup' \
	-c "${fails[*]} socket-unbound; echo 0 >/sys/fs/cgroup/why/cgroup.procs; exec ${fails[*]} socket-unbound"
rmdir /sys/fs/cgroup/why
same "$(events '[.chain[0].func, .fields]')" '["unix_listen",{"backlog":1,"cgroup":"/why"}]'

# -C chooses by where a call ends.
run ftctl why -f json -C 1 --watch 'unix_listen,*socket_listen' syscall:listen -c "taskset 1 ${fails[*]} socket-unbound; taskset 2 ${fails[*]} socket-unbound"
same "$(events '[.cpu, .chain[0].func]')" '[1,"unix_listen"]'

# While ftctl is stopped the buffer overflows. That is said, and no origin is wrong.
mkfifo go
start ftctl why -f json -b 16K --fail-on-loss --watch 'unix_listen,*socket_listen' syscall:listen \
	-c "read -r _ <go; ${fails[*]} $(printf 'socket-unbound %.0s' {1..200}); : >done"
kill -STOP "$capture"
echo >go
await test -e 'done'
kill -CONT "$capture"
status=0
wait "$capture" || status=$?
same $status 3
has out '"type":"lost"'
same "$(answers | grep -Ev ' (null|unix_listen)$' || true)" ''
has out '"unknown":"(loss|no start|no graph)"'

# What a killed capture leaves is removed, with the probes that it had added on the way.
before=$(state_print)
start ftctl why -p $$ syscall:listen
"${fails[@]}" socket-unbound
await grep -q ' unix_listen ' "$TRACING/dynamic_events"
kill_with_guardian
run ftctl clean
same "$(state_print)" "$before"

# Recording stops inside the second call, and starts again before that ends. The gap is noticed.
if kernel_has 'private call graphs'; then
	run ftctl why -f json --watch unix_listen --start k:unix_listen --stop k:security_socket_listen syscall:listen \
		-- "${fails[@]}" socket-unbound socket-unbound
	same "$(events .unknown)" '"no start" "no start"'
	# The same where ftctl does the switching.
	run ftctl why -f json --watch unix_listen --start 'k:unix_listen if uid == 0' --stop k:security_socket_listen syscall:listen \
		-- "${fails[@]}" socket-unbound socket-unbound
	same "$(events .unknown)" '"no start" "no start"'
fi
