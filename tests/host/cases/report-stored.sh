# A recording in the first released form must always print the same; and damage never crashes.
stored=$TESTS/host/data/first.dat
run ftctl report "$stored"
diff out "$TESTS/host/data/first.txt"
run ftctl report - < <(cat "$stored")
diff out "$TESTS/host/data/first.txt"

size=$(stat -c %s "$stored")
for length in 5 30 3000 $((size - 5000)) $((size - 1)); do
	head -c $length "$stored" >cut.dat
	refuses 'cut short' ftctl report cut.dat
done
has out sched_switch

RANDOM=1
for round in {1..150}; do
	cp "$stored" damaged.dat
	printf '%b' "\\x$((RANDOM % 90 + 10))\\xff" |
		dd of=damaged.dat bs=1 seek=$((round % 2 ? RANDOM % 6000 : size - 1 - RANDOM % 8192)) conv=notrunc status=none
	status=0
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 ftctl report damaged.dat >out 2>err || status=$?
	((status <= 1)) || fail "status $status in round $round"
done
