# The edges of buckets, in the kernel and in user space.
values=("$PROGRAMS/workload" offsets 0 1 2 3 4 4095 4096 4097 -1 -2 -3 -4 0x7fffffffffffffff -0x8000000000000000)
buckets() { grep -Eo '"min":[-0-9]+,"max":[-0-9]+,"count":[0-9]+' out | tr -dc -- '-0-9,\n' | paste -sd ' '; }

for place in '' --user-space; do
	run ftctl hist -v $place -f json syscalls:sys_enter_lseek offset -- "${values[@]}"
	has_summed $place
	same "$(buckets)" '-9223372036854775808,-9223372036854775808,1 -7,-4,1 -3,-2,2 -1,-1,1 0,0,1 1,1,1 2,3,2 4,7,1 2048,4095,1 4096,8191,2 4611686018427387904,9223372036854775807,1'
	has out '"count":14,"mean":877.642857142857,"p50":\{"min":1,"max":1}'
	run ftctl hist -v $place -f json 'syscalls:sys_enter_lseek if offset < 5 && offset > -5' offset --step 3 --by comm -- "${values[@]}"
	has_summed $place
	same "$(buckets)" '-6,-4,1 -3,-1,3 0,2,3 3,5,2'
	has out '"key":\{"comm":"workload"}.*"count":9,"mean":0,'
done

run ftctl hist k:vfs_read count -- "$PROGRAMS/workload" read /dev/zero 1024 1024 4096
has out '^\[1024, 2047\] +6  \|#{40}\|$'
has out '^\[2048, 4095\] +0  \| {40}\|$'
has out '^\[4096, 8191\] +3  \|#{20} {20}\|$'
has out '^count 9, mean 2048.00$'
