# Scripts at the edges of line ends, the layout of structs, scopes and the count of memory.
gives() {
	run timeout 20 ftctl run -q -e "$1"
	same "$(grep . out | paste -sd '|')" "$2"
}
gives 'struct p { char a; long b; } __attribute__((packed)); struct o { char c; struct p p; }; BEGIN { print(sizeof(struct o)); exit() }' 10
refuses 'the member b of s cannot' ftctl run -e 'struct s { int a; int b:99; }; BEGIN { print(sizeof(struct s)); exit() }'
gives 'BEGIN { $x = 1; { let $x = "a"; { let $x = 3; print($x) } print($x) } print($x); exit() }' '3|a|1'
# What zero() empties is not counted again when it is filled.
gives "BEGIN { for \$i : 0..9000 { @m = \"$(printf 'a%.0s' {1..16000})\"; zero(@m) } clear(@m); print(1); exit() }" 1
gives $'BEGIN { print(1); exit() } // lines end in CR\rEND { print(2) }' '1|2'

# Widths: only a cast or `let` cuts a value.
gives 'BEGIN { $x = (int32)1; $x *= 5000000000; print((-$x, ~$x, -(int8)5)); exit() }' '(-5000000000, -5000000001, -5)'
gives 'BEGIN { let $x: uint8 = 250; $x += 10; let $y: int8 = 127; $y++; print(($x, $y)); exit() }' '(4, -128)'
gives 'BEGIN { @a = max((uint64)1 << 63); @a = max((uint64)1); @b = min((uint64)-1); @b = min((uint64)5); exit() }' \
	'@a: 9223372036854775808|@b: 5'
gives 'BEGIN { $x = (uint32)7; $a = (uint8[4])$x; print(($a[0], $a[7])); exit() }' '(7, 0)'
has err '1 element lay outside an array'
for sum in '$1 + $n' '$1 + 1 + 1'; do
	refuses 'only one literal number' ftctl run -e "BEGIN { \$n = 1; print(str($sum)) }" 1234
done

# The top of lhist() is in its open bucket, also where the step does not divide the range.
run ftctl run -q -f json -e 'BEGIN { @ = lhist(11, 0, 11, 3); exit() }'
has out '"@": \[\{"min": [0-9]+, "count": 1\}\]'
