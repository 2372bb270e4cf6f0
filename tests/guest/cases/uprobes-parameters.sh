# Where a program's parameters are: conventions, optimisers, languages, and random prototypes.
for build in {gcc,clang}-{O0,O2}; do
	program=$PROGRAMS/places-$build
	run ftctl trace -f json "u:$program:"{after_aligned,other_convention,returns_packed,first_is_constant}' n m' -- "$program"
	same "$build $(events '[.fields[]]')" "$build [7,8] [7,8] [7,8] [7,8]"
done
run ftctl trace -f json "u:$PROGRAMS/pack:*spread* n" -- "$PROGRAMS/pack"
same "$(events .fields.n)" 7
run ftctl run -e "uprobe:$PROGRAMS/places-gcc-O0:other_convention { printf(\"%d %d\n\", args.n, args.m); }" -c "$PROGRAMS/places-gcc-O0"
has out '^7 8$'

for program in "$PROGRAMS"/registers-go-{O0,O2}; do
	run ftctl trace -f json "u:$program:main.array n f.x[1] f.y m" "u:$program:main.padded n p.a p.b p.c p.d m" \
		"u:$program:main.many h s.len i j" -- "$program"
	same "$(events '[.fields[]]')" '[1,3,5,6] [1,2,3,4,6,9] [8,3,9,10]'
done
program=$PROGRAMS/registers-rust
run ftctl trace -f json "u:$program:registers::many flag big.b small.b text.length late.c n" -- "$program"
same "$(events '[.fields[]]')" '[1,2,5,4,3,4]'

# shellcheck source=tests/guest/prototypes.sh
source "$TESTS/guest/prototypes.sh"
prototypes_score "$PROGRAMS/prototypes"
