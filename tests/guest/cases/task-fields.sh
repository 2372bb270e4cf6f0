# pid, uid and cgroup, as fields, in filters and as keys: at each kind of probe, and in a recording.
tenant=$PROGRAMS/tenant top=/sys/fs/cgroup
db="$top/my db" web=$top/web
mkdir -p "$db/pool" "$web"
trap 'case_end; rmdir "$db/pool" "$db" "$web"' EXIT
echo threaded >"$db/pool/cgroup.type"
own='fd == 4294967295'

walk=("$tenant" seek 1 enter "$db" thread 2 uid 33 seek 3 thread 4 child 5 spawn "$web" enter-alone "$db/pool" seek 6 thread 7)
# The offset, whether the task leads its process, its uid and its cgroup.
truth='[1,true,0,"/"] [2,false,0,"/my db"] [3,true,33,"/my db"] [4,false,0,"/my db"] [5,true,33,"/my db"] [1000,true,33,"/web"]'
truth+=' [6,true,33,"/my db/pool"] [7,false,0,"/my db"]'
facts() { events '[.fields.offset, .fields.pid == .tid, .fields.uid, .fields.cgroup]'; }

run ftctl trace -f json "syscall:lseek offset pid uid cgroup if $own" -- "${walk[@]}" nap 500
same "$(facts)" "$truth"
same "$(jq -s 'map(select(.fields.offset | IN(1, 2, 7)).fields.pid) | unique | length' out)" 1
run ftctl trace "u:$tenant:nap who=uid cgroup if uid == 33" -- "$tenant" nap 0 uid 33 enter "$web" nap 0
same "$(sed 's/.*) //' out)" 'who=33 cgroup="/web"'
# Two filters on one tracepoint; and a field of the event's own wins.
run ftctl trace -f json "syscall:lseek if cgroup == \"$web/\"" 'syscall:lseek if uid == 0 && cgroup ~ "my*"' \
	'task:task_newtask pid uid' -a -- "${walk[@]}" nap 500
same "$(events '.fields.offset // empty')" '2 4 1000 7'
same "$(jq -s 'map(select(.fields.uid == 33) | .fields.pid != .tid)' -c out)" '[true,true]'

run ftctl count -v -f json "k:ksys_lseek if $own" --by uid,cgroup --sum offset --top 2 -- "${walk[@]}" nap 500
same "$(rows)" 'key:{uid:33,cgroup:/web},count:1,sum:1000 key:{uid:0,cgroup:/my db},count:3,sum:13'
run ftctl hist -f json "k:ksys_lseek if $own && uid != 0" offset --by cgroup -- "$tenant" seek 1 uid 7 seek 8
same "$(events '[.key.cgroup, .count, .mean]')" '["/",1,8]'
run ftctl latency -f json syscall:nanosleep --by uid -- "$tenant" nap 1 uid 7 nap 200 nap 1
same "$(events '[.key.uid, .count]')" '[7,2] [0,1]'
run ftctl objtrace -f json --only vfs_write 'k:vfs_write if cgroup == "/web"' 'file->f_pos' -- \
	bash -c "exec 3>file; echo a >&3; echo 0 >$web/cgroup.procs; echo b >&3"
same "$(events 'select(.func == "vfs_write").fields.f_pos')" 2
run ftctl trace -f json --stop 'k:ksys_lseek if uid == 33' "k:ksys_lseek offset if $own" -- "${walk[@]}"
same "$(events .fields.offset)" '1 2 3'

# A task that runs already.
"$tenant" enter "$web" uid 44 thread 0 await go thread 8 &
old=$!
await test -e ready
start ftctl trace -f json "k:ksys_lseek offset uid cgroup if pid == $old"
: >go
wait "$old"
finish
same "$(events .fields)" '{"offset":8,"uid":44,"cgroup":"/web"}'

run ftctl record -o all.dat "k:ksys_lseek offset pid uid cgroup if $own" -- "${walk[@]}" nap 500
run ftctl report -f json all.dat
same "$(facts)" "$truth"
run ftctl record -o some.dat "syscall:lseek if uid == 33" -- "${walk[@]}"
run ftctl report -f json some.dat
same "$(events .fields.offset)" '3 5 1000 6'
same "$(trace-cmd report -i some.dat | grep -c sys_enter_lseek)" 4

# Every recording has pid and cgroup.
run ftctl record -o plain.dat "k:ksys_lseek offset if $own" -- "$tenant" seek 1 enter "$db/pool/.." thread 2 child 3 enter "$web" seek 4
run ftctl report -f json --cgroup "$db" plain.dat
same "$(events .fields.offset)" '2 3'
run ftctl count -f json --input plain.dat 'k:ksys_lseek if cgroup != "/"' --by pid
same "$(events .count)" '2 1'
refuses 'holds no event of the cgroup /wbe' ftctl report --cgroup wbe plain.dat
has err 'did you mean /web'
refuses 'its uid if a probe names that' ftctl report --filter 'uid == 0' plain.dat

# Without types there is no uid, and /proc must tell where clone3() has put a task.
export FTCTL_WITHOUT=btf${FTCTL_WITHOUT:+,$FTCTL_WITHOUT}
refuses "uid needs a kprobe on commit_creds, with the kernel's types" ftctl count syscall:lseek --by uid
run ftctl trace -f json --cgroup /web 'syscall:lseek offset' -- "$tenant" seek 1 enter "$web" seek 2 spawn "$db"
same "$(events .fields.offset)" 2
