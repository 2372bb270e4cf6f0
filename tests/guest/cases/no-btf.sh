# Without BTF, what needs no type works, and the rest says how to give the types. The host case
# no-types has each such message.
[[ ! -e /usr/lib/debug/boot/vmlinux-$(uname -r) ]] || unsupported "the debug package gives the types"
export FTCTL_WITHOUT=${FTCTL_WITHOUT:+$FTCTL_WITHOUT,}btf
cp "$PROGRAMS/workload" .
head -c 1000 /dev/zero >file

run ftctl trace -f json 'syscalls:sys_enter_lseek offset' 'k:ksys_lseek to=arg2:s64 fd=%di:s32' \
	'kr:ksys_lseek retval:s32' 'k:do_sys_openat2 name=+0(arg2):ustring if name == "file"' \
	-c './workload offsets 77; ./workload open 1 file'
same "$(events .fields)" '{"offset":77} {"to":77,"fd":-1} {"retval":-9} {"name":"file"}'

run ftctl count -f json --by arg2:u32 k:ksys_lseek -- ./workload offsets 5 6 6
same "$(events '[.key[], .count]')" '[6,2] [5,1]'
run ftctl latency -f json k:ksys_lseek -- ./workload seek 3
has out '"count":3\b'

run ftctl trace graph:ksys_lseek -- ./workload seek 1
has out '\| ksys_lseek\(\) \{$'
has out '\|   (__)?fdget_pos\(\)'

# A user frame has a name while its process runs.
start ftctl trace -f json --kstack --ustack 'k:do_nanosleep if comm == "workload"'
./workload sleepers 1 100000 &
await grep -q ustack out
kill $!
finish
has out '"kstack":\["do_nanosleep","hrtimer_nanosleep",.*"ustack":\["[a-z_]*clock_nanosleep'

run ftctl run -q -c './workload offsets 5 6' -e 'tracepoint:syscalls:sys_enter_lseek /comm == "workload"/
	{ @sum = sum(args->offset); } kprobe:ksys_lseek /comm == "workload"/ { @most = max(arg1); }'
has out '^@sum: 11$'
has out '^@most: 6$'

refuses 'BTF.*--btf FILE or --vmlinux FILE' ftctl trace 'k:vfs_read count'

run ftctl objtrace --count 1 --at 'k:rw_verify_area arg2' \
	'k:vfs_read if arg3 == 100' '+0(arg1):u8' -- ./workload read file 100
same "$(grep -Eo '[a-z_]+ <-' out | head -n 6 | paste -sd ' ')" \
	'vfs_read <- rw_verify_area <- vfs_read <- rw_verify_area <- vfs_read <- rw_verify_area <-'
