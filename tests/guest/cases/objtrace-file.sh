# A struct file's position: filters, counts, two at once, reuse of an address, and the views.
head -c 8192 /dev/zero >data
work=$PROGRAMS/workload
follow() { run ftctl objtrace --only 'vfs_read,filp_close' "$@"; }
reads() { events 'select(.func == "vfs_read") | [.id, .fields[]]'; }

follow -f json 'k:vfs_read if count == 512' 'file->f_pos' 'file->f_inode->i_size' -- "$work" read data 100 512
same "$(reads)" '[1,0,8192] [1,512,8192] [1,1024,8192]'
follow -f json k:vfs_read 'file->f_pos' -- "$work" read data 100 512
same "$(reads)" '[1,0] [2,0] [1,100] [2,512] [1,200] [2,1024]'
follow -f json --only rw_verify_area --at 'k:rw_verify_area arg2' --at 'k:vfs_read file' 'k:vfs_read if count == 512' -- "$work" read data 100 512
same "$(events '.func | select(test("read|verify"))' | tr -d '"')" 'vfs_read rw_verify_area vfs_read rw_verify_area vfs_read rw_verify_area'
follow -f json --count 1 k:vfs_read 'file->f_pos' -- "$work" read data 100 512
same "$(reads)" '[1,0] [1,100] [1,200]'

# Later processes get the same addresses from the allocator. Only those that pass are shown.
follow -f json 'k:vfs_read if count == 512' 'file->f_pos' -c \
	"for i in 1 2 3 4 5 6; do $work read data 512; $work read data 100 100 100; done"
same "$(reads)" "$(for id in {1..6}; do echo "[$id,0] [$id,512] [$id,1024]"; done | paste -sd ' ')"
same "$(events 'select(.end) | .id')" '1 2 3 4 5 6'

follow --changes 'k:vfs_read if count == 512' 'file->f_pos' -- "$work" read data 512
same "$(sed 's/.* value://' out)" '0x0 -> 0x200 between vfs_read and vfs_read
0x200 -> 0x400 between vfs_read and vfs_read
0x400 -> 0x600 between vfs_read and '"$(tail -n 1 out | grep -Eo '(filp_close|security_file_free)$')"
follow --summary -f json 'k:vfs_read if count == 512' -- "$work" read data 512
same "$(events '[.type, .ended, .steps[0].func, .steps[-1].func, .duration == ([.steps[].delta] | add)]')" \
	'["path",true,"vfs_read","security_file_free",true]'

exits 3 ftctl objtrace -f json --only vfs_read --max-objects 128 --fail-on-loss k:vfs_read -- "$work" hold 200 data
same "$(jq -s '(map(.id // 0) | max) + .[-1].lost' out)" 200
has err 'raise --max-objects'

# Steps that are read in different rounds keep their times, and a return probe gives no false caller.
follow -f json --at kr:vfs_read 'k:vfs_read if count == 333' -- "$work" slowly data
same "$(jq -sc 'map(select(.func == "vfs_read")) | [length, .[-1].ts - .[0].ts >= 7 * 1e8, (map(.caller // "ksys_read") | unique)]' out)" \
	'[8,true,["ksys_read"]]'

refuses 'narrow the functions with --only' ftctl objtrace --max-probes 50 k:vfs_read

# No step is missing when the scheduler asks for the CPU in the middle of one.
head -c 10000 /dev/zero >long
for _ in 1 2; do taskset 1 sh -c 'while :; do :; done' & done
follow -f json --only vfs_read --count 1 'k:vfs_read if count == 1' -- taskset 1 dd if=long of=/dev/null bs=1 count=10000
jobs -p | xargs kill
same "$(grep -c '"func":"vfs_read"' out)" 10000
