# A lasting probe with a trigger, --start and --stop, and what is left after SIGKILL.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
cp "$PROGRAMS"/{nested,objects,calls-O2} .
run ftctl probe add --enable 'u:./calls-O2:wide big'
run ftctl trigger add ftctl:wide 'traceoff:1'
./calls-O2 >/dev/null
run ftctl stream --no-follow -f json
same "$(events .fields) $(<"$TRACING/tracing_on")" '{"big":-12884901895} 0'
run ftctl on
run ftctl trigger rm '*'
run ftctl probe rm ftctl:wide

run ftctl trace -f json --start 'syscall:read if count == 7777' --stop 'syscall:close' 'syscall:read count if count > 7000' \
	-c "$work read /dev/zero 7001; $work read /dev/zero 7002 7777; $work read /dev/zero 7003"
same "$(events '.fields.count // empty')" '7777 7002 7777 7002 7777'

before=$(state_print)
is_as_before() { [[ $(state_print) == "$before" ]]; }
start ftctl objtrace --until u:./objects:job_free u:./objects:job_submit 'job->state'
kill -KILL "$capture"
wait "$capture" || true
await is_as_before
start ftctl latency u:./nested:descend
kill_with_guardian
is_as_before && fail 'the killed capture left nothing'
run ftctl clean
is_as_before || fail 'clean left something'

kernel_has kprobes || exit 0
[[ $arch != armhf ]] || refuses 'needs .argN' ftctl probe add 'p vfs_read file=$arg1'
event=$(ftctl probe add 'k:vfs_read file=arg1 count=arg3:u32')
run ftctl trigger add "$event" 'objtrace:0(file):u32:1 if count == 77'
"$work" read /dev/zero 77
run ftctl stream --no-follow
has out 'vfs_read <-ksys_read object:0x[0-9a-f]+ value:'
run ftctl trigger rm '*'
run ftctl probe rm "$event"
