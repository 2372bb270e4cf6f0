# Help, and mistakes on the command line.
for word in --version -V version; do
	run ftctl $word
	has out '^ftctl [0-9]+\.[0-9]+\.[0-9]+$'
done
for word in help --version; do
	run ftctl help $word
	has out '^Usage: ftctl COMMAND'
done
run ftctl
has out '^  ftctl doctor '
(($(wc -l <out) <= 15)) || fail 'the guide is not short'
run ftctl help probe
has out '^  probe rm '
run ftctl --help
mapfile -t commands < <(sed -En 's/^  ([a-z]+( [a-z]+)?)  +[a-z].*/\1/p' out)
((${#commands[@]} >= 15)) || fail "the overview lists only: ${commands[*]}"
for command in "${commands[@]}"; do
	read -ra words <<<"$command"
	run ftctl "${words[@]}" --help
	has out '^Examples:'
	has out "^  ftctl $command"
done

misused() {
	exits 2 ftctl "${@:2}"
	has err "$1"
	same "$(<out)" ''
}
misused 'did you mean trace' trcae
misused 'did you mean hist\?' hsit
misused 'ftctl COMMAND \[OPTION' -f json list
misused 'second word before its options' probe -f json list
misused 'did you mean list' probe lsit
misused 'did you mean --duration' trace --duratoin 1 k:f
misused 'did you mean probe rm or trigger rm' rm
misused 'did you mean --version' --verison
misused 'did you mean --start or --stop or --string-size' trace --st k:f
misused 'did you mean json' trace -f jsno k:f
misused 'did you mean always' list --color alway
misused 'needs a value' --color
misused 'no option -z' trace -z k:f
misused 'needs a value' trace k:f -d
misused 'to run ls and trace it, put -- before it' trace k:f ls -l
misused 'to run /bin/ls and trace it' trace k:f /bin/ls -l
misused 'one pattern' list k:f k:g
misused 'use -f json' list --json
misused 'needs PROBE\.\.\.$' trace -- true
misused '-n: ' trace -n 0 k:f
misused '--over: 10 needs a unit' latency k:f --over 10
misused '--step: 0.5 needs a unit' latency k:f --step 0.5
misused 'formats are' trace -f yaml k:f
misused 'cannot be the name of an instance' on --instance ../x
misused 'either with -c or after' trace k:f -c true -- true
refuses 'not tracefs' ftctl trace k:f
refuses 'no process' ftctl trace -p 2147483647 k:f

refuses /dev/null ftctl doctor --btf /dev/null

run ftctl usdt add --dry-run "$PROGRAMS/app" test_app:test_probe
has out "^echo 'p:ftctl/test_probe /.*/app:0x[0-9a-f]+ arg1=[^ ]+:s64 arg2=[^ ]+:s32' >> .*/dynamic_events$"
