# Every form of operand, semaphores, and named arguments.
run ftctl trace -f json "usdt:$PROGRAMS/operands:*" -- "$PROGRAMS/operands" a b
has out "\"arg1\":$((0x1122334455668899)),"
same "$(events '[.fields[]] | map(select(. == null or . < 1e15))')" \
	'[1432783001,34969,-103,-120,-2,200,-2] [12,13,10,15,-3,0.1] [-7,4294967295,4886718345,8] [null,5,null,null,9] [null,8]'
same "$(events '.unavailable // empty')" '["arg1","arg3","arg4"]'
has err 'arg1 of unreadable is unavailable: .*floating-point.*%xmm0'
has err 'arg3 of unreadable is unavailable: .*thread-local'
has err 'arg4 of unreadable is unavailable: .*scaled index'

values=$PROGRAMS/matrix/gcc-O2-bfd-pie
run ftctl trace "usdt:$values:numbers text=arg6:string half=arg7 hex=arg3:x32" "usdt:$values:never" -- "$values" 255 'a b'
has out ': numbers: \(0x[0-9a-f]+\) text="a b" half=127.5 hex=0xff$'
has err 'never fired.*: usdt:values:never$'

# Filters on text and on floats, in a trace and where only the kernel can test.
both="$values 1 apple; $values 2 'a long banana'; $values 3 'a long band'"
for filter in 'arg6:string == "a long banana"' 'arg6 ~ "*nana"' 'arg7 == 1.0' 'arg6 ~ "a long bana*"'; do
	run ftctl trace -f json "usdt:$values:numbers arg3 if $filter" -c "$both"
	same "$filter $(grep -a '^{' out | jq -c '.fields // empty')" "$filter {\"arg3\":2}"
done
run ftctl trace -o out2 --start "usdt:$values:numbers if arg6 == \"a long band\"" "usdt:$values:guarded" -c "$both"
same "$(grep -o 'arg1=.*' out2)" arg1=4

# A running process: its libraries are searched, and lld's layout is no obstacle.
addresses_randomise
mkfifo go
"$PROGRAMS/matrix/clang-O2-lld-shared" 41 text wait <>go >said &
await test -s said
run ftctl usdt list -p $! guarded
has out 'clang-O2-lld.so:$'
pid=$!
start ftctl trace -f json -n 1 -p $pid 'usdt:*:values:guarded'
echo >go
wait "$capture"
same "$(events .fields)" '{"arg1":42}'
kill $pid

# Layouts in which a semaphore cannot be raised are named.
run ftctl trace -d 10ms "usdt:$PROGRAMS/matrix/gcc-O2-lld-pie:guarded"
has err 'separate-loadable-segments'
run ftctl trace -o out2 "usdt:$PROGRAMS/bss-semaphore:guarded" -- "$PROGRAMS/bss-semaphore" 1 a
has err 'in \.bss'
run ftctl trace -o out2 "usdt:$PROGRAMS/gc-sections:guarded" -- "$PROGRAMS/gc-sections" 1 a
has out2 ' arg1=2$'

# A site that holds no NOP is not armed.
cp "$PROGRAMS/app" broken
printf '\xc3' | dd of=broken bs=1 seek=$(($(ftctl usdt list -f json broken | jq -r .offset))) conv=notrunc status=none
refuses 'holds no NOP' ftctl trace usdt:./broken:test_probe
