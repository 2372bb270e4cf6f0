# USDT arguments in registers and on the stack. guarded fires only while its semaphore is raised.
for build in gcc-O0-bfd-pie gcc-O2-bfd-static clang-O0-lld-pie clang-O2-lld-pie; do
	program=$PROGRAMS/matrix/$build
	run ftctl trace -f json -o trace "usdt:$program:numbers arg1 arg2 arg3 arg5 arg6:string arg7" \
		"usdt:$program:guarded" -- "$program" -14 text
	mv trace out
	same "$build $(events '[.fields[]]')" "$build "'[-14,65522,-14,-5,"text",-7] [-13]'
done

mkfifo go
"$PROGRAMS/matrix/gcc-O2-bfd-pie" 41 text wait <>go >said &
pid=$!
await test -s said
start ftctl trace -f json -n 1 -p $pid 'usdt:*:values:guarded'
echo >go
wait "$capture"
same "$(events .fields)" '{"arg1":42}'
