# Every command in docs/translations.md is one that ftctl parses. Here it then lacks tracefs, or a file.
export FTCTL_TRACEFS=$PWD/none
mapfile -t commands < <(grep -Eo '`ftctl [^`]+`' "$TESTS/../docs/translations.md" | tr -d '`' | grep -vx 'ftctl run')
((${#commands[@]} > 50)) || fail "it found only ${#commands[@]} commands"
for command in "${commands[@]}"; do
	status=0
	eval "${command/PID/$$}" >out 2>err || status=$?
	((status <= 1)) || fail "exit status $status: $command"
done
