# USDT arguments in registers and on the stack. guarded fires only while its semaphore is raised.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
for build in gcc-O0-bfd-pie gcc-O2-bfd-static clang-O0-pie clang-O2-pie; do
	program=$PROGRAMS/matrix/$build
	run ftctl trace -o trace "usdt:$program:numbers arg1 arg2 arg3 arg4 arg5 arg6:string arg7" \
		"usdt:$program:guarded" "usdt:$program:twice arg1" -- "$program" -14 text
	same "$build $(sed 's/.*) //' trace | paste -sd ' ')" "$build "'arg1=-14 arg2=65522 arg3=-14 arg4=18446744073709551602 '\
'arg5=-5 arg6="text" arg7=-7 arg1=-13 arg1=-14 arg1=18446744073709551602'
done
[[ $arch != armhf ]] || refuses 'numbers in .* is Thumb code' ftctl trace --force "usdt:$PROGRAMS/thumb-stripped:numbers"

mkfifo go
"$PROGRAMS/matrix/gcc-O2-bfd-pie" 41 text wait <>go >said &
pid=$!
await test -s said
start ftctl trace -f json -n 1 -p $pid 'usdt:*:values:guarded'
echo >go
wait "$capture"
same "$(events .fields)" '{"arg1":42}'
