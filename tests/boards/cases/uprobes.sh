# Functions in programs: the calling convention, C paths, lines, libraries, C++ and Go.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
for level in O0 O2; do
	cp "$PROGRAMS/calls-$level" calls
	run ftctl trace -f json -o trace u:./calls:many "u:./calls:many arg8:s$word arg9:s$word arg10:s32" u:./calls:big_make \
		'u:./calls:big_take big.second after' 'u:./calls:narrow plain:u8 small:s8 last' ur:./calls:narrow \
		'u:./calls:wide small big last if big < -4294967296' ur:./calls:wide -- ./calls
	mv trace out
	same "$level $(jq -c 'select(.fields) | [.fields[]]' out | LC_ALL=C sort | paste -sd ' ')" \
		"$level [-12884901889] [1,-12884901895,5] [1,2,3,4,5,6,7,8,9,-1] [197] [200,-1,-3] [40] [41,7] [8,9,-1]"
	rm calls
done

line=$(grep -n 'the probed line' "$TESTS/programs/values.c" | cut -d: -f1)
for program in "$PROGRAMS"/matrix/{gcc-O0-bfd-pie,clang-O?-pie,gcc-O2-bfd-[gs]*}; do
	# Its DWARF has no place for the product there.
	[[ $arch-${program##*/} != riscv64-clang-O2-pie ]] || continue
	run ftctl trace -f json -o trace "u:$program:handle scale req->len req->level req->tag req->name req->next->len" \
		"u:$program:values.c:$line product" "ur:$program:handle" -- "$program" -14 'some text'
	mv trace out
	same "$program $(events '[.fields[]]')" "$program "'[3,-14,-3,"abcd","some text",null] [-42] [-43]'
done

cp "$PROGRAMS"/{shapes,gopher,nested} .
run ftctl trace -f json 'u:./shapes:geo::Square::area this->side scale' 'u:./gopher:main.(*Counter).Add c->total' \
	-c './shapes -6; ./gopher -9'
same "$(events '[.fields[]]')" '[-6,2] [100]'
if [[ $arch != riscv64 ]]; then
	run ftctl trace u:./nested:leaf+4 -- ./nested
	has err '^ftctl: 1 event'
	refuses 'inside an instruction' ftctl trace --force u:./nested:leaf+2
fi

if [[ $arch == armhf ]]; then
	# Debian's libraries are Thumb, and the C library calls main().
	refuses 'strtol in /lib/arm-linux-gnueabihf/libc.so.6 is Thumb code' ftctl trace --force u:libc:strtol
	refuses 'Thumb code' ftctl trace "u:$PROGRAMS/thumb:values.c:$line"
	refuses 'may be Thumb code' ftctl trace "u:$PROGRAMS/thumb-stripped:0x600"
	refuses 'may be called from Thumb code' ftctl trace ur:./nested:main
	refuses 'do not take the instruction' ftctl trace "u:$PROGRAMS/calls-O2:saves"
	run ftctl trace "u:$PROGRAMS/calls-O2:halve" "ur:$PROGRAMS/calls-O2:halve" -- "$PROGRAMS/calls-O2"
	has err '^ftctl: 2 events'
	has out ' 0.500000$'
	run ftctl trace 'u:./nested:*' -- ./nested
	has err 'skipped, as uprobes do not take .*_start'
	has out ' leaf: '
	exit
fi

# A library is found without the loader's cache, and through it.
for prepare in 'rm -f /etc/ld.so.cache' 'ldconfig /run/libraries'; do
	$prepare
	run ftctl trace -f json 'u:libc:strtol arg1:string' 'ur:libc:strtol retval:s64' -- "$PROGRAMS/app" 77
	same "$(events .fields)" '{"arg1":"77"} {"retval":77}'
	mkdir -p /run/libraries && cp /lib/*-linux-gnu/libm.so.6 /run/libraries/
done
run ftctl trace --dry-run u:libm:cos
has out /run/libraries/libm.so.6
run ftctl trace -f json 'u:./gopher:main.(*Counter).Add arg2:s64' -- ./gopher -9
same "$(events '[.fields[]]')" '[-9]'
