# Kernel functions with the kernel's types: paths, and the arguments of system calls.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
needs BTF ftctl trace 'k:vfs_read file->f_pos'
needs kprobes ftctl trace 'k:vfs_read file->f_pos'
head -c 5000 /dev/zero >/mnt/disk/typed

run ftctl trace -f json "k:${wrapper}openat dfd filename flags" kr:vfs_read \
	'k:vfs_read file->f_pos size=file->f_inode->i_size name=file->f_path.dentry->d_name.name' \
	-- "$work" read /mnt/disk/typed 100
same "$(events '[.fields[]]')" '[-100,"/mnt/disk/typed",0] '"$(for at in 0 100 200; do
	echo "[$at,5000,\"typed\"] [100]"
done | paste -sd ' ')"

# sendto() has all six arguments. cork is the ninth of ip_make_skb(), and points into the stack.
run ftctl trace -f json "k:${wrapper}sendto len addr_len" \
	'k:ip_make_skb length ninth=arg9:x64 cork:x64 eighth=rtp:x64' -- "$work" udp 100
has out '"fields":\{"len":100,"addr_len":16}'
has out '"length":108,"ninth":"(0xff[0-9a-f]{10})([0-9a-f]{4})","cork":"\1\2","eighth":"\1'

run ftctl trace -f json 'k:vfs_read file:path' -- "$work" read /mnt/disk/typed 100
has out '"file":"/mnt/disk/typed"'
