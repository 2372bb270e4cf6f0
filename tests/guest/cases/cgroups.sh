# --cgroup and --children. The offset of each lseek() says which step of the program made it.
tenant=$PROGRAMS/tenant top=/sys/fs/cgroup seek='k:ksys_lseek offset if fd == 4294967295'
db=$top/db web=$top/db-web
mkdir -p "$db/inner" "$web"
trap 'case_end; rmdir "$db/inner" "$db" "$web"' EXIT

# From its first call inside to its last, with its threads and children, and those that clone3() puts there.
walk=("$tenant" seek 1 thread 2 enter "$db" seek 3 thread 4 child 5 enter "$db/inner" seek 6 spawn "$web"
	enter "$web" seek 7 thread 8 child 9 spawn "$db/inner" enter "$db" seek 10)
inside='3 4 5 6 1000 10'
run ftctl trace -f json --cgroup db/ "$seek" -- "${walk[@]}"
same "$(events .fields.offset)" "$inside"
has out '"events":6,"lost":0\}$'
run ftctl count -f json --cgroup "$db/inner" --cgroup 0::/db-web 'syscall:lseek if fd == 4294967295' --sum offset -- "${walk[@]}"
same "$(rows)" 'key:{},count:6,sum:2030'
run ftctl trace -f json --cgroup /db func:ksys_lseek -- "${walk[@]}"
same "$(events .comm | wc -w)" 6
run ftctl trace -f json --cgroup /db --start 'k:ksys_lseek if offset == 2 || offset == 4' --stop 'syscall:lseek if offset == 6' \
	"$seek" -- "${walk[@]}"
same "$(events .fields.offset)" '4 5'

# A recording has nothing of the others, also for another reader.
run ftctl record -o db.dat --kstack --ustack --cgroup /db "$seek" -- "$tenant" enter "$db" flood 300 nap 200 seek 11 enter "$web" seek 12
run ftctl report -f json db.dat
same "$(grep -c '"kstack":\["ksys_lseek"' out) $(events 'select(.fields.offset > 0).fields.offset')" '301 11'
has out '"offset":11\},.*"ustack":\[.*"main"'
same "$(jq -s '.[300].ts - .[299].ts | . > 2e8 and . < 2e10' out)" true
same "$(trace-cmd report -i db.dat | grep -c ' offset=')" 301
run ftctl record -o ring.dat --ring 8K --cgroup /db "$seek" -- "$tenant" enter "$db" flood 900 seek 13 enter "$web" flood 900
read -r kept dropped < <(sed -n 's/.*newest \([0-9]*\) events.*; \([0-9]*\) older.*/\1 \2/p' err)
same "$((kept + dropped)) $((dropped > 0))" '901 1'
run ftctl report -f json ring.dat
same "$(jq -sc '[length - 1, .[-2].fields.offset]' out)" "[$kept,13]"

# A switch counts if the task on either side is inside, and a wait goes by its key.
naps=("$tenant" nap 150 enter "$db" nap 150 nap 150 enter "$web" nap 150)
run ftctl latency -f json --cgroup /db --from 'sched_switch task=prev_pid if prev_state == 1' --to 'sched_switch task=next_pid' --key task \
	--over 100ms -- "${naps[@]}"
same "$(grep -c '"type":"slow"' out)" 2
run ftctl trace -f json --cgroup /db 'sched:sched_wakeup name=comm from=cgroup' -- "${naps[@]}"
(($(grep -c '"name":"tenant","from":"/"' out) >= 1)) || fail 'no wake-up from outside'
lacks out '"name":"ftctl","from":"/"'

# An object is picked up inside, and followed wherever its task goes.
: >file
run ftctl objtrace -f json --cgroup /db --only vfs_write k:vfs_write 'file->f_pos' cgroup -- \
	bash -c "exec 3>file; echo a >&3; echo 0 >$db/cgroup.procs; echo b >&3; echo 0 >$web/cgroup.procs; echo c >&3"
same "$(events 'select(.id == 1 and .func == "vfs_write").fields[]')" '2 "/db" 4 "/db-web"'

# A profile has the waits inside.
run ftctl profile --off-cpu -f folded --cgroup /db -- "${naps[@]}"
same "$(awk '/nanosleep/ {sum += $NF} END {print (sum > 2.5e8 && sum < 4.4e8)}' out)" 1
lacks out '^ftctl;'

# The kernel leaves out a busy stranger. If that enters after all, it is traced again, and the gap is told.
"$tenant" spin go await again seek 14 &
busy=$!
start ftctl trace -f json --cgroup /db "$seek"
await grep -qx "$busy" "$TRACING"/instances/*/set_event_notrace_pid
: >go
echo "$busy" >"$db/cgroup.procs"
is_heard() { ! grep -qx "$busy" "$TRACING"/instances/*/set_event_notrace_pid; }
await is_heard
: >again
wait "$busy"
finish
has out '"offset":14'
has err "task $busy entered the cgroup .* missing"

refuses 'there is no cgroup /inner$' ftctl trace --cgroup inner "$seek"
has err 'did you mean /db/inner\?'
mkdir old
refuses 'old is of cgroup v1' unshare -m sh -c 'mount -t cgroup -o none,name=old old old && ftctl count --cgroup old k:vfs_read'
refuses 'inside a cgroup namespace' unshare -C ftctl count --by cgroup k:vfs_read

# --children takes a grandchild that runs already, and leaves out ftctl, which descends from this shell too.
rm -f ready go
(
	"$tenant" thread 0 await go seek 15 thread 16
	true
) &
parent=$!
await test -e ready
ftctl trace -f json -o plain -p $$ "$seek" 2>plain.err &
plain=$!
await grep -q Tracing plain.err
start ftctl trace -f json -p $$ --children "$seek" 'syscall:write if comm == "ftctl"'
: >go
wait "$parent"
finish
same "$(events 'select(.comm == "tenant").fields.offset')" '15 16'
lacks out "\"tid\":$capture,"
kill -INT "$plain"
wait "$plain"
has plain '"events":0,'
