# Functions in programs: the calling convention, C paths, lines, libraries, C++ and Go.
for level in O0 O2; do
	cp "$PROGRAMS/calls-$level" calls
	run ftctl trace -f json -o trace u:./calls:many 'u:./calls:many arg8:s64 arg9:s64 arg10:s32' u:./calls:big_make \
		'u:./calls:big_take big.second after' 'u:./calls:narrow plain:u8 small:s8 last' ur:./calls:narrow -- ./calls
	mv trace out
	same "$level $(jq -c 'select(.fields) | [.fields[]]' out | LC_ALL=C sort | paste -sd ' ')" \
		"$level [1,2,3,4,5,6,7,8,9,-1] [197] [200,-1,-3] [40] [41,7] [8,9,-1]"
	rm calls
done

line=$(grep -n 'the probed line' "$TESTS/programs/values.c" | cut -d: -f1)
for build in gcc-O0-bfd-pie clang-O2-lld-pie gcc-O2-bfd-guarded; do
	program=$PROGRAMS/matrix/$build
	run ftctl trace -f json -o trace "u:$program:handle scale req->len req->level req->tag req->name req->next->len" \
		"u:$program:values.c:$line product" "ur:$program:handle" -- "$program" -14 'some text'
	mv trace out
	same "$build $(events '[.fields[]]')" "$build "'[3,-14,-3,"abcd","some text",null] [-42] [-43]'
done

# A library is found without the loader's cache, and through it.
for prepare in 'rm -f /etc/ld.so.cache' 'ldconfig /run/libraries'; do
	$prepare
	run ftctl trace -f json 'u:libc:strtol arg1:string' 'ur:libc:strtol retval:s64' -- "$PROGRAMS/app" 77
	same "$(events .fields)" '{"arg1":"77"} {"retval":77}'
	mkdir -p /run/libraries && cp /lib/aarch64-linux-gnu/libm.so.6 /run/libraries/
done
run ftctl trace --dry-run u:libm:cos
has out /run/libraries/libm.so.6

cp "$PROGRAMS"/{shapes,gopher,nested} .
run ftctl trace -f json 'u:./shapes:geo::Square::area this->side scale' 'u:./gopher:main.(*Counter).Add arg2:s64 c->total' \
	u:./nested:leaf+4 -c './shapes -6; ./gopher -9; ./nested'
same "$(events '[.fields[]]')" '[-6,2] [-9,100] []'
refuses 'inside an instruction' ftctl trace --force u:./nested:leaf+2

# shellcheck source=tests/guest/prototypes.sh
source "$TESTS/guest/prototypes.sh"
prototypes_score "$PROGRAMS/prototypes"
