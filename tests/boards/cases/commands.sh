# Packets and the cause of an error, which need the kernel's types.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
if [[ $arch == armhf ]]; then
	refuses 'only in a 64-bit kernel' ftctl packet -- true
	refuses 'no BTF' ftctl why syscall:openat -- true
	unsupported 'it has no BTF, and ftctl says so'
fi
needs kprobes ftctl packet -- true

run ftctl packet udp -- "$work" udp 100
has out ' ip_rcv'
has out 'udp.* 127\.0\.0\.1'
run ftctl why -f json --rerun syscall:listen -- "$PROGRAMS/failures" /mnt/disk socket-unbound
has out '"error":"EINVAL".*"chain":\[\{"func":"unix_listen","retval":-22}'
run ftctl why -f json --rerun k:__sys_listen -- "$PROGRAMS/failures" /mnt/disk socket-unbound
has out '"error":"EINVAL".*"func":"unix_listen","retval":-22}'
