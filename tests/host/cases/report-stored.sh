# A recording in the first released form must always print the same; and damage never crashes.
stored=$TESTS/host/data/first.dat
run ftctl report "$stored"
diff out "$TESTS/host/data/first.txt"
run ftctl report - < <(cat "$stored")
diff out "$TESTS/host/data/first.txt"

# A time as it is printed, which is rounded up or down, chooses its event.
run ftctl report -f json "$stored"
for ts in $(jq -s 'map(.ts // empty) | min_by(. % 1000 < 1 or . % 1000 > 499), max_by(. % 1000)' out); do
	time=$(printf '%d.%06d' $(((ts + 500) / 1000000000)) $(((ts + 500) / 1000 % 1000000)))
	run ftctl report -f json --from "$time" --to "$time" "$stored"
	has out "\"ts\":$ts,"
done

run ftctl report -f json "$TESTS/host/data/stacks.dat"
same "$(events .ustack)" '["leaf","descend","descend","main","__libc_start_call_main"] ["leaf","descend","main","__libc_start_call_main"] ["open","0x4800333d4c564c48"]'
has out '"events":3,"lost":2,"oversized":2}'

size=$(stat -c %s "$stored")
for length in 5 30 3000 $((size - 5000)) $((size - 1)); do
	head -c $length "$stored" >cut.dat
	refuses 'cut short' ftctl report cut.dat
done
has out sched_switch

# What happens to a file on its way from a board.
{ echo 'Welcome!' && cat "$stored"; } >greeted.dat
refuses 'has 9 bytes of something else before a trace.dat file' ftctl report greeted.dat
has err 'tail -c \+10 '
perl -pe 's/\n/\r\n/' "$stored" >terminal.dat
refuses 'each LF in it has got a CR' ftctl report terminal.dat
cat "$stored" "$stored" >twice.dat
refuses "another recording starts at byte $size, and is not read" ftctl report twice.dat
diff out "$TESTS/host/data/first.txt"

run ftctl report "$stored" usdt:twice u:./values:handle
same "$(wc -l <out)" 5

refuses 'next_comm is no integer' ftctl hist --input "$stored" sched_switch next_comm
run ftctl count --input "$stored" sched_switch -o counts.svg
has err 'add -f svg'

cp "$stored" zeroed.dat
dd if=/dev/zero of=zeroed.dat bs=4096 seek=$((size / 4096 - 1)) count=1 conv=notrunc status=none
refuses "CPU 1 are damaged at byte $((size - 4096))" ftctl report zeroed.dat

# A print format that names no field of its event.
sed 's/long prev_state;/long prev_statf;/' "$stored" >renamed.dat
run ftctl report renamed.dat
has out ' prev_statf=[0-9]+ '

RANDOM=1
for round in {1..150}; do
	cp "$stored" damaged.dat
	printf '%b' "\\x$((RANDOM % 90 + 10))\\xff" |
		dd of=damaged.dat bs=1 seek=$((round % 2 ? RANDOM % 6000 : size - 1 - RANDOM % 8192)) conv=notrunc status=none
	status=0
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 ftctl report damaged.dat >out 2>err || status=$?
	((status <= 1)) || fail "status $status in round $round"
done
