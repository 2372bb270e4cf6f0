# Kernel functions with no types: numbered arguments, registers, return values and failed reads.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
needs kprobes ftctl trace k:vfs_read -- true
head -c 5000 /dev/zero >/mnt/disk/typed

run ftctl trace -f json "k:vfs_read arg3:u32 at=+0(arg4):s64 $third" 'kr:vfs_read retval:s32' -- "$work" read /mnt/disk/typed 100
same "$(events '[.fields[]][:3]')" '[100,0,"0x64"] [100] [100,100,"0x64"] [100] [100,200,"0x64"] [100]'
same "$(events '.fields[]' | tr ' ' '\n' | sort -u | paste -sd ' ')" '"0x64" 0 100 200'

# The seventh and the ninth argument of ip_make_skb() point into its caller's frame.
run ftctl trace -f json 'k:ip_make_skb length=arg5:s32 seventh=arg7 ninth=arg9' -- "$work" udp 100
has out '"length":108,"seventh":"(0x[0-9a-f]+)[0-9a-f]{4}","ninth":"\1[0-9a-f]{4}"'

run ftctl trace 'k:vfs_read n=+0(arg3):u32 s=+0(arg3):string' -- "$work" read /dev/zero 1
has out ' n=\(fault\) s=\(fault\)$'
refuses "k:${wrapper}openat" ftctl trace k:openat

# ftctl's own calls are left out, or each line that it prints would make another.
start ftctl trace -f json k:vfs_write
echo >/dev/null
await grep -q vfs_write out
finish
lacks out '"comm":"ftctl"'

((word == 32)) || exit 0
refuses 'only 32 bits here' ftctl trace 'k:vfs_read arg3:u64'
refuses 'return probe does not have %sp' ftctl trace 'kr:vfs_read %sp'
# The position is a pair of arguments, which starts at an odd one.
run ftctl trace -f json 'k:ext4_llseek low=arg3:u32 high=arg4:s32' -- dd if=/dev/zero of=/mnt/disk/typed bs=1 count=1 seek=$((3 << 32 | 7)) conv=notrunc
has out '"low":7,"high":3'
