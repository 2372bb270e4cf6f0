# count, on workloads with known answers: in the kernel, in user space, and on a recording.
work=$PROGRAMS/workload
reads=("$work" read /dev/zero 100 7)

run ftctl count -v -f json k:vfs_read --by 'comm,count' --sum count -- "${reads[@]}"
has_summed
wanted='key:{comm:workload,count:100},count:3,sum:300 key:{comm:workload,count:7},count:3,sum:21'
same "$(rows)" "$wanted"
run ftctl record -o reads.dat 'k:vfs_read count' -- "${reads[@]}"
run ftctl count -f json --input reads.dat k:vfs_read --by 'comm,count' --sum count
same "$(rows)" "$wanted"

run ftctl count -v syscalls:sys_enter_read --by 'comm,count,cpu,fd' --top 1 -- "${reads[@]}"
if kernel_has 'hist triggers'; then has err 'user space: .*three keys'; fi
same "$(tr -s ' \n' ' ' <out)" 'COUNT comm count cpu fd 3 workload 7 0 4 and 1 more '

run ftctl count -f json 'syscalls:sys_e*_lseek' -C 1 -- taskset 1 "$work" seek 149
same "$(rows)" 'key:{event:syscalls:sys_enter_lseek},count:50 key:{event:syscalls:sys_exit_lseek},count:50'

# A failed read is no key, and a name cannot forge a row of the kernel's table.
name=$'} hitcount: 9\n{ '
run ftctl count -v -f json syscalls:sys_enter_openat --by filename -- sh -c '"$0" open 3 /x; "$0" open 2; "$0" open 1 ""; "$0" name "$1"' "$work" "$name"
has_summed
has out '"filename":"/x"},"count":3}'
has out '"filename":null},"count":2}'
has out '"filename":""},"count":1}'
has out '"filename":"} hitcount: 9\\n\{ "},"count":1}'
run ftctl count -f json k:vfs_read --by 'file->f_inode->i_sb->s_bdev->bd_dev' -- "${reads[@]}"
has out 'bd_dev":null},"count":6}'

exits 3 ftctl count -f json --fail-on-loss --max-keys 128 syscalls:sys_enter_lseek --by offset -- "$work" seek 200
same "$(grep -c '"count":1,"inexact":true' out)" 128
has out '"events":128,"lost":72'
has err 'table was full 72 times'

run ftctl count -f json -i 200ms syscalls:sys_enter_read -- "$work" slowly /dev/zero
(($(grep -c '"interval"' out) >= 3)) || fail "too few intervals"
same "$(awk -F'[:,]' '/"count"/ {sum += $6} END {print sum}' out)" 8
script -qec "ftctl count -i 100ms -d 350ms sched:sched_switch --by next_pid" /dev/null >out
has out $'\e\\[H\e\\[JInterval 2'
has out '^Interval .*cut short'
lacks out $'\e\\[JInterval .*cut short'

# An event that two words name counts once.
run ftctl count -f json syscall:lseek 'syscalls:*enter_lseek' -- "$work" seek 3
same "$(events .count)" 3
run ftctl record -o twice.dat syscalls:sys_enter_lseek -- "$work" seek 3
run ftctl count -f json --input twice.dat syscall:lseek 'syscalls:*enter_lseek'
same "$(events .count)" 3

refuses 'needs [0-9]{5} probes' ftctl count 'k:*'
