# Parameters, C paths and source lines in programs, from each compiler at each level.
line=$(grep -n 'the probed line' "$TESTS/programs/values.c" | cut -d: -f1)
for build in gcc-O0-bfd-pie gcc-O2-gold-fixed clang-O0-lld-static clang-O2-lld-pie; do
	program=$PROGRAMS/matrix/$build
	run ftctl trace -f json -o trace "u:$program:handle scale req->len req->colour req->urgent req->level
		req->tag req->parts req->name req->next->len" "u:$program:values.c:$line product" \
		"ur:$program:handle" -- "$program" -14 'some text'
	mv trace out
	same "$build $(events '[.fields[]]')" "$build "'[3,-14,2,1,-3,"abcd",[1,-2,3],"some text",null] [-42] [-43]'
done

# The types of a stripped program come from its debug file.
program=$PROGRAMS/matrix/gcc-O2-bfd-pie
objcopy --only-keep-debug "$program" app.debug
objcopy --strip-all --add-gnu-debuglink=app.debug "$program" app
run ftctl trace -o trace 'u:./app:handle req->colour if req->level < 0' -- ./app 1 a
has trace '\] \.{5} .* req->colour=2\(GREEN\)$'
rm app.debug
refuses 'no function handle' ftctl trace u:./app:handle

# A long string is cut, and says so. Several of them do not make the kernel warn.
long=$(printf '%04090d' 7)
run ftctl trace -f json -o trace "u:$program:handle a=req->name b=req->name c=req->name" -- "$program" 1 "$long"
mv trace out
same "$(events '[(.fields[] | length), .cut]')" '[512,512,512,["a","b","c"]]'
run ftctl trace -o trace --string-size 8 "u:$program:handle req->name" -- "$program" 1 123456789
has trace 'req->name="12345678"\.\.\.$'
