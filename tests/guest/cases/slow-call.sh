# record --slow saves the ring at the first slow call, and report marks it. Also latency's USDT pairs and its table.
tenant=$PROGRAMS/tenant seek='syscall:lseek offset'
walk=("$tenant" flood 2000 nap 1 seek 1 nap 2 seek 2 nap 700 seek 3 nap 800)

# What led up to the call, then its two ends; the mark has their times.
for probe in syscall:nanosleep k:do_nanosleep "u:$tenant:nap" "usdt:$tenant:nap__start"; do
	run ftctl record -o slow.dat --ring 16K --slow "$probe" --over 500ms "$seek" -- "${walk[@]}"
	has err ' took [0-9.]+m?s in tenant-[0-9]+$'
	[[ ! -e slow.dat.1 ]] || fail "a second file after $probe"
	run ftctl report -f json slow.dat
	same "$(jq -sc '(map(.type) | index("slow")) as $at | .[$at] as $slow | [.[$at - 4:$at][].fields.offset,
		.[$at - 1].ts == $slow.ts, $slow.ts - .[$at - 2].ts == $slow.duration, $slow.duration >= 7e8]' out)" \
		'[null,2,null,null,true,true,true]'
	# The kernel stops the ring at once.
	! kernel_has 'hist triggers' || lacks out '"offset":3'
done
run ftctl report slow.dat
same "$(grep -A 3 'slow call begins' out | sed -E 's/.*(begins|ends|nap__[a-z]*):.*/\1/' | xargs)" 'begins nap__start nap__done ends'
has out '^--- the slow call ends: usdt:tenant:nap__start in tenant-[0-9]+, [0-9]+\.[0-9]{6} ms$'
run ftctl report --to 0.5 slow.dat
lacks out 'slow call'
run ftctl report -f chrome slow.dat
same "$(jq -c '[.traceEvents[] | select(.name == "usdt:tenant:nap__start") | .dur >= 7e5]' out)" '[true]'

# With no command it ends by itself. Here it waits for one cgroup, and for a filter.
mkdir /sys/fs/cgroup/slow
trap 'case_end; rmdir /sys/fs/cgroup/slow' EXIT
start ftctl record -o own.dat --ring 64K --cgroup /slow --slow "usdt:$tenant:nap__start if arg1 != 301" --over 250ms
"$tenant" nap 302 enter /sys/fs/cgroup/slow nap 301 nap 303
wait "$capture"
run ftctl report -f json own.dat
same "$(events '.fields.arg1 // (select(.type == "slow") | .type)')" '303 "slow"'

# A ring that is too small for the call, and a call that does not come.
run ftctl record -o small.dat --ring 8K --slow syscall:wait4 --over 100ms "$seek" -- \
	taskset 1 sh -c "$tenant nap 300 flood 3000; true"
has err 'no longer holds the start of that call'
run ftctl report small.dat
has out 'slow call begins: .*; its start is not in this file$'
run ftctl record -o none.dat --ring 64K --slow syscall:nanosleep --over 20s -- "$tenant" nap 1
has err 'no call of syscall:nanosleep took 20(\.0)?s or more'
run ftctl report none.dat
same "$(wc -l <out)" 2

run ftctl latency --table "usdt:$tenant:nap__start length=arg1" --by length -- "$tenant" nap 1 nap 1 nap 600
same "$(awk '{print $2, $6}' out | xargs)" 'COUNT length 1 600 2 1'
run ftctl latency -f json "usdt:$tenant:*__done" -- "$tenant" nap 1 nap 1
same "$(events '[.key.event, .count]')" '["usdt:tenant:nap__start",2]'
