# Profiles: on arm64 as on x86-64. The other boards show what their kernels give of a stack.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
# shellcheck source=/dev/null
[[ $arch != arm64 ]] || { source "$TESTS/guest/cases/profile.sh" && exit; }

cp "$PROGRAMS/shares" .
weight() { awk -v pattern="$1" '$0 ~ pattern {sum += $NF} END {printf "%.0f", sum}' out; }
./shares clocked 100000 >own &
run ftctl profile -f folded -p $! -n 3000
kill $!
has err '^ftctl: 3000 samples at 250 Hz$'
(($(weight ';burn') > 2700)) || fail 'burn has too few samples'
if kernel_has kprobes; then
	root='^shares;[^;[]+;__libc_start_main;[^;]+;main;clocked;'
	read -r heavy sorted signalled < <(tail -n 1 own)
	for part in "heavy;burn:$heavy" "sorted;qsort.*;compare;burn:$sorted" "signalled;.*;handler;burn:$signalled"; do
		got=$(($(weight "$root${part%:*}") / 3))
		echo "result: ${part%%;*}: $got, for ${part#*:}"
		((got > ${part#*:} - 50 && got < ${part#*:} + 50)) || fail "${part%%;*} has $got per mille"
	done
else
	has err "any time in the kernel counts for the program's function"
fi

run ftctl profile --off-cpu -f folded -- "$work" sleepers 1 500
(($(weight ';do_nanosleep;.*sleeping.') >= 490000000)) || fail 'the nap is too short'
run ftctl profile --wall -f folded -- ./shares cpu 20
if [[ $arch == armhf ]]; then
	has err 'user stacks will be empty'
else
	(($(weight ';burn') > 0)) || fail 'no sample is in burn'
fi
