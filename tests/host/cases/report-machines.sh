# Recordings of 32-bit and big-endian kernels, and with other clocks: see tests/machines/save. The
# kernel's own text and trace-cmd say what is right.
tar -xf "$TESTS/machines/saved.tar.xz"
edit=$TESTS/machines/edit

# agrees FILE EVENTS: with trace-cmd, in at least that many events, and as many fields.
agrees() {
	local events fields
	run "$TESTS/machines/compare" "$1"
	read -r events fields <out
	((events >= $2 && fields >= $2)) || fail "$1: only $events events and $fields fields were compared"
}

# as_kernel NAME FILE: out, which is FILE's report, must be the kernel's text of NAME.
as_kernel() { grep -v '^#' "$1.txt" | diff - <(grep -v LOST out) || fail "$2 differs from the kernel's text"; }

for name in armhf s390x i386; do
	# A file that is converted says that a long has 8 bytes, as it has in this trace-cmd.
	if [[ $name != s390x ]]; then
		run "$TESTS/machines/convert" -i $name.dat -o $name-zstd.dat --file-version 7 --compression zstd
		run "$TESTS/machines/convert" -i $name.dat -o $name-plain.dat --file-version 7 --compression none
	fi
	run "$TESTS/machines/convert" -i $name-zstd.dat -o $name-back.dat --file-version 6
	for file in $name{,-zstd,-plain,-back}.dat; do
		run ftctl report "$file"
		as_kernel $name "$file"
		agrees "$file" 30
	done
	run ftctl report -f json $name.dat 'inet_sock_set_state if daddr == 127.0.0.0/8 && dport == 8080'
	has out '"daddr":\[127,0,0,1\]'
	run ftctl report -f json $name.dat 'sys_exit if ret == -ENOENT'
	has out '"ret":-2\}'
	run ftctl report -f chrome $name.dat
	same "$(jq -c '.traceEvents[] | select(.name == "draw") | [.ph, .pid, .dur > 200000]' out)" '["X",800,true]'

	head -c -2000 $name.dat >cut.dat
	refuses 'cut.dat is damaged: the events of CPU . are cut short' ftctl report cut.dat
	has out ' open: '
	# Version 7 lists its CPUs last.
	head -c -100 $name-plain.dat >cut.dat
	exits 1 ftctl report cut.dat
	has out ' tracing_mark_write: E\|800$'
done
# Here trace-cmd 3.1.6 writes the list of CPUs in the wrong byte order, and cannot read it itself.
run "$TESTS/machines/convert" -i s390x.dat -o mixed.dat --file-version 7 --compression none
ftctl report mixed.dat >out 2>err || has err 'their numbers are inferred'
as_kernel s390x mixed.dat
run ftctl report -f json armhf.dat sys_enter_openat
has out '"dfd":-100,'
run ftctl report s390x.dat 'inet_sock_set_state if dport:be16 == 8080'
has out ' dport=8080 '

for name in armhf s390x; do
	run ftctl report -f json $name-overflow.dat
	kept=$(grep -vc '^#' $name-overflow.txt)
	has out "\"events\":$kept,\"lost\":$((100 - kept))\\}"
	has out "^\\{\"type\":\"lost\",\"cpu\":.,\"count\":[1-9][0-9]?\\}"
	run ftctl report $name-stacks.dat
	same "$(sed -n 's/^ => \(0x\)\?//p' out)" "$(sed -n 's/^ => *\(<0*\)\?\([^>]*\)>\?$/\2/p' $name-stacks.txt)"
	run ftctl report -f json --kstack $name-stacks.dat
	has out '"kstack":\[.*sys_vfork","'
	agrees $name-graph.dat 8
	run ftctl report -f folded $name-graph.dat
	has out '^sh;vfs_read;rw_verify_area;security_file_permission [1-9]'
done

# Clocks. trace-cmd 3.1.6 prints boot as a count too, but it is nanoseconds.
run ftctl report boot.dat
as_kernel boot boot.dat
for name in tsc uptime; do
	run ftctl report $name.dat
	as_kernel $name $name.dat
	has err "$name.dat has the clock .*$name: times are its ticks"
	run "$TESTS/machines/convert" -i $name.dat -o 7.dat --file-version 7
	run "$TESTS/machines/compare" 7.dat
	for file in $name.dat 7.dat $name.txt; do
		run ftctl report -f json "$file"
		same "$(events 'select(.ts) | .ts_unit' | xargs -n 1 | uniq)" ticks
		refuses 'a timeline needs times' ftctl report -f chrome "$file"
		refuses '^ftctl: -i needs times' ftctl count --input "$file" '*' -i 1s
		refuses 'latency needs times' ftctl latency --input "$file" --from '*' --to '*'
		exits 2 ftctl report "$file" --from 1.5
		has err 'counts ticks: give a whole number'
	done
done
mapfile -t ticks < <(ftctl report -f json tsc.dat 2>/dev/null | grep -oP '"ts":\K\d+')
run ftctl report -f json tsc.dat --from "${ticks[1]}" --to "${ticks[3]}"
same "$(grep -oP '"ts":\K\d+' out | xargs)" "${ticks[*]:1:3}"
exits 2 ftctl report boot.dat --from 99999999999999
has err 'is not a time'

# Under any clock, a call graph has the durations that the tracer itself took.
durations() { grep -oP '\d+\.\d{3}(?= us)' "$1" | xargs; }
run ftctl report counter.dat
has out ' [0-9]+: +[0-9.]+ us \| \} /\* vfs_read'
same "$(durations out)" "$(durations counter.txt)"
longest=$(durations out | xargs -n 1 | sort -n | tail -n 1)
run ftctl report -f json counter.dat --over "${longest}us"
same "$(events '[.func, .duration]')" "[\"vfs_read\",${longest/./}]"

# The options that shift and scale time: OFFSET, DATE, TSC2NSEC, and TIME_SHIFT in its forms.
first=$(ftctl report -f json -n 1 armhf.dat | grep -oP '"ts":\K\d+')
later="$((first + 1000000)) $((first + 100000000))"
for option in '7 -5000' '1 0x5f5e100' '14 IIQ 3000000 20 0' "12 QIII3q 1 0 1 1 $first 777 1" \
	"12 QIII9q 1 "{0,1}" 1 3 $later $((first + 200000000)) -5000 70000 1000 1 1 1" "12 QIII8q 1 1 1 2 $later 50 -70000 3 5 1 2"; do
	# shellcheck disable=SC2086
	"$edit" option $option <armhf.dat >shifted.dat
	agrees shifted.dat 30
	run ftctl report -f json -n 1 shifted.dat
	lacks out "\"ts\":$first,"
done
# A shift of one CPU changes the order.
"$edit" option 12 QIII3qI3q 1 0 2 1 0 9000000000 1 1 0 0 1 <s390x.dat >shifted.dat
agrees shifted.dat 30
"$edit" option 14 IIQ 1 1 0 <tsc.dat >scaled.dat
run ftctl report -f json -n 1 scaled.dat
has out "\"ts\":$((ticks[0] / 2)),\"cpu\""
"$edit" option 12 QIII 1 0 1 5 <armhf.dat >shifted.dat
refuses 'TIME_SHIFT cannot be read, so the times are not shifted' ftctl report shifted.dat
as_kernel armhf shifted.dat
