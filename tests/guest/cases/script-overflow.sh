# A script's totals are whole, and not marked as inexact, when there are more keys than a table has rows.
kernel_has 'hist triggers' || unsupported 'no hist triggers'
cp "$PROGRAMS"/workload .
gather='for ($key : @keys) { @all += $key.1; } clear(@keys);'

start ftctl run -v --fail-on-loss -b 16M -e '
t:syscalls:sys_enter_lseek /comm == "workload"/ { @keys[args.offset] = count(); @start[args.offset] = nsecs; }
k:ksys_lseek /@start[arg1]/ { @spans = count(); delete(@start[arg1]); }'"
interval:ms:1000 { $gather } END { $gather clear(@start); }"
./workload seek 4200
both_are_filling() { [[ $(<err) == *'table is filling'*'table is filling'* ]]; }
await both_are_filling
./workload seek 18000
finish
same "$(grep @ out | paste -sd ' ')" '@all: 22200 @spans: 22200'

# hold SYSCALL:WHEN FILE: strace stops ftctl at its next such call on that file, until `release`.
hold() {
	strace -p "$capture" -P "$2" -e inject="$1=300s" 2>held &
	holder=$!
	await grep -qs attached held
}
release() {
	{ kill -KILL "$holder" && wait "$holder"; } 2>/dev/null || true
	rm held
}

# The table runs over, and an interval falls due, between the start of recording and the next look.
# strace holds ftctl there, at its note.
start ftctl run -v --fail-on-loss -b 16M -e '
t:syscalls:sys_enter_lseek /comm == "workload"/ { @keys[args.offset] = count(); }'"
interval:ms:200 { $gather } END { $gather }"
hold write:delay_exit "$PWD/err"
./workload seek 4200
await grep -q 'table is filling' err
./workload seek 17000
release
finish
same "$(grep @ out)" '@all: 21200'

# exit_after WORKLOAD_ARGUMENT...: the workload runs, and exit() falls due, while ftctl stands still.
exit_after() {
	kill -STOP "$capture"
	./workload "$@"
	kill -USR1 "$capture"
	kill -CONT "$capture"
	wait "$capture"
}

# exit() waits for the record of a hit that no table takes.
start ftctl run -v -e 't:syscalls:sys_enter_openat /comm == "a} b"/ { @[str(args.filename)] = count(); }
self:signal:SIGUSR1 { exit(); }'
exit_after name 'a} b'
has err 'counting in the kernel'
same "$(grep @ out)" '@[a} b]: 1'

# A burst that fills a table unseen is a loss, also if exit() ends the script.
start ftctl run -e 't:syscalls:sys_enter_lseek /comm == "workload"/ { @keys[args.offset] = count(); }
self:signal:SIGUSR1 { exit(); }'"END { $gather }"
exit_after seek 17000
same "$(grep @ out | paste -sd ' ')" '@all: 16384 @all is inexact: events were lost'
has err ' 616 lost'

# The burst goes on after the kernel has counted its drops, and before ftctl has that count. The hits
# that ftctl rescues from then do not make up for those that were lost before.
start ftctl run -v -b 16M -e 't:syscalls:sys_enter_lseek /args.fd > 1000/ { @keys[args.offset] = count(); }
self:signal:SIGUSR1 { exit(); }'"END { $gather }"
table=$(echo /sys/kernel/tracing/instances/ftctl_????????/events/syscalls/sys_enter_lseek/hist)
has "$table" '^# trigger info: hist:'
hold write:delay_exit "$PWD/err"
kill -STOP "$capture"
./workload seek 17000
kill -CONT "$capture"
await grep -q 'table is filling' err
kill -STOP "$capture"
release
hold read:delay_exit "$table"
kill -CONT "$capture"
await grep -q DELAYED held
./workload seek 17000
kill -USR1 "$capture"
release
wait "$capture"
same "$(grep @ out | paste -sd ' ')" '@all: 33384 @all is inexact: events were lost'
has err ', 616 lost'

# An interval reads a table of starts too, so what it prints lacks no span unnoticed.
start ftctl run -v -e 't:syscalls:sys_enter_lseek /comm == "workload"/ { @start[args.offset] = nsecs; }
k:ksys_lseek /@start[arg1]/ { @spans = count(); delete(@start[arg1]); }
self:signal:SIGUSR1 { print(@spans); clear(@spans); exit(); } END { clear(@start); }'
exit_after seek 17000
same "$(grep '@spans' out | head -2 | paste -sd ' ')" '@spans: 16384 @spans is inexact: events were lost'
has err ', 616 lost'
