# Kernel functions: typed paths, return values, system calls, registers and stack arguments.
work=$PROGRAMS/workload
same "$(uname -m)" aarch64
head -c 5000 /dev/zero >/mnt/disk/typed

run ftctl trace -f json 'k:__arm64_sys_openat dfd filename flags' kr:vfs_read \
	'k:vfs_read file->f_pos size=file->f_inode->i_size name=file->f_path.dentry->d_name.name %x2 %w2 %r2' \
	-- "$work" read /mnt/disk/typed 100
same "$(events '[.fields[]]')" '[-100,"/mnt/disk/typed",0] '"$(for at in 0 100 200; do
	echo "[$at,5000,\"typed\",\"0x64\",100,\"0x64\"] [100]"
done | paste -sd ' ')"
refuses 'k:__arm64_sys_openat' ftctl trace k:sys_openat

# sendto() has all six arguments. cork is the ninth of ip_make_skb(), and points into the stack.
run ftctl trace -f json 'k:__arm64_sys_sendto len addr_len' \
	'k:ip_make_skb length ninth=arg9:x64 cork:x64 eighth=rtp:x64' -- "$work" udp 100
has out '"fields":\{"len":100,"addr_len":16}'
has out '"length":108,"ninth":"(0xffff[0-9a-f]{8})([0-9a-f]{4})","cork":"\1\2","eighth":"\1'

run ftctl trace 'k:vfs_read n=+0(arg3):u32 s=+0(arg3):string' -- "$work" read /dev/zero 1
has out ' n=\(fault\) s=\(fault\)$'
