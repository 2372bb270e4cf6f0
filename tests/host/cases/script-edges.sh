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
