# Colour, and the alignment of tables.
cp "$TESTS/host/data/first.dat" "$PROGRAMS/app" .
export TERM=xterm
unset NO_COLOR
escape=$'\e\\['

on_terminal() { script -qc "$1" /dev/null </dev/null >out; }
# coloured PATTERN ARGUMENT...: a pipe gets the same text without colour, unless it asks.
coloured() {
	ftctl "${@:2}" >plain 2>&1 || true
	lacks plain "$escape"
	ftctl --color=always "${@:2}" >out 2>&1 || true
	has out "${1//</${escape}[0-9;]*m}"
	sed "s/${escape}[0-9;]*m//g" out | diff - plain || fail "colour changes the text of: ${*:2}"
}
coloured ' <values<-147 .* <sched_switch<: prev' report first.dat
coloured '^<PROVIDER<  <NAME<' usdt list app
coloured '^<COUNT<  <comm<$' count --input first.dat sched_switch --by comm
coloured '<\|#+ *\|<$' hist --input first.dat sched_switch next_pid
coloured '^<ftctl:< there is no command' trcae
coloured '^ +<\^<$' list 'k:f if =='

on_terminal 'ftctl report first.dat'
has out "$escape"
on_terminal 'ftctl report nothing >/dev/null'
has out "$escape"
on_terminal 'NO_COLOR=1 ftctl report --color always first.dat'
has out "$escape"
for command in 'NO_COLOR=1 ftctl report first.dat' 'TERM=dumb ftctl report first.dat' \
	'NO_COLOR=1 ftctl report nothing' 'ftctl report --color never nothing' \
	'ftctl --color always report --color never first.dat' 'ftctl report -o file first.dat; cat file' \
	'ftctl report --color always -f json first.dat' 'ftctl report --color always -f folded first.dat' \
	"ftctl run --color always -e 'BEGIN { @ = hist(1); exit() }'"; do
	on_terminal "$command"
	has out '[a-z]'
	lacks out "$escape"
done

# These names are 4, 1 and 3 columns wide.
for name in 漢字 $'e\xcc\x81' abc; do
	echo " $name-1 [000] ..... 1.000000: tick: n=1"
done >text
run ftctl count --input text tick --by comm,n
for line in 'COUNT  comm  n' '    1  漢字  1' $'    1  e\xcc\x81     1' '    1  abc   1'; do
	has out "^$line$"
done
exits 1 ftctl list 'u:漢字'$'\x01'':f if =='
same "$(sed -n 3p err)" "$(printf '%20s^' '')"
