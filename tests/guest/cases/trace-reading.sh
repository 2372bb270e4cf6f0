# Order across CPUs, exact loss, and how soon a lone event shows.
seek='syscalls:sys_enter_lseek offset if fd == 4294967295'

run ftctl trace -f json --fail-on-loss "$seek" -- "$PROGRAMS/workload" seek 5000
same "$(grep -o '"offset":[0-9]*' out | cut -d: -f2 | md5sum)" "$(seq 5000 | md5sum)"
has out '"cpu":0'
has out '"cpu":1'

start ftctl trace -f json -b 8K --fail-on-loss "$seek"
kill -STOP "$capture"
"$PROGRAMS/workload" seek 5000
kill -CONT "$capture"
kill -INT "$capture"
wait "$capture" || status=$?
same "${status:-0}" 3
same "$(tail -n 1 out | jq '.events + .lost')" 5000
same "$(tail -n 1 out | jq .events)" "$(grep -c '"type":"event"' out)"
has out '^\{"type":"lost","cpu":0,"count":([0-9]+|null)\}$'
has err 'lost: .* -b'

# The same behind a pipe that is not read for a while.
mkfifo pipe go
{ read -r <go && cat >out; } <pipe &
ftctl trace -b 8K -o pipe "$seek" -c "$PROGRAMS/workload seek 20000; echo >go" 2>err
wait
same "$(($(grep -c offset= out) + $(sed -En 's/.* ([0-9]+) lost.*/\1/p' err)))" 20000
has out '^CPU:[01] \[LOST ([0-9]+ )?EVENTS\]$'

# The line comes while the capture still runs, though the buffer is nearly empty.
start ftctl trace "$seek"
"$PROGRAMS/workload" seek 1
await grep -q 'offset=1$' out
finish

# Its own writes do not feed back, nor do its own calls of a probed library.
run ftctl trace -d 500ms 'syscalls:sys_enter_write if comm == "ftctl"' 'u:libc:poll if comm == "ftctl"'
same "$(<out)" ''
