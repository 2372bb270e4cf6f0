# Every abbreviation of an option that cb35439 accepts keeps its meaning. If a new option fails
# this, list it after a | in its command's options: see options_parse().
# There are many, so this runs the plain build.
plain=$PROGRAMS/../src/ftctl

# answer WORD: sets $answer to what the command says to it, with an empty value and without the word.
# An option with a value names itself then. --version ends it before it does anything.
answer() {
	"$plain" "${words[@]}" "$1=" --version >out 2>err && fail "$command accepts --version"
	read -r answer <err
	answer=${answer/#"ftctl: $1 takes no value"/a flag}
}

count=0 previous=''
while IFS=: read -r command option abbreviations; do
	read -ra words <<<"$command"
	[[ $command == "$previous" ]] || help=$("$plain" "${words[@]}" --help) previous=$command
	[[ $help =~ $'\n  '(-.,|   )" $option " ]] || fail "$command has lost $option"
	answer "$option"
	wanted=$answer
	for word in $abbreviations; do
		[[ ! $help =~ $'\n  '(-.,|   )" $word " ]] || fail "$command has an option $word, which is short for $option"
		answer "$word"
		same "$command $word: $answer" "$command $word: $wanted"
		count=$((count + 1))
	done
done <"$TESTS/released/cb35439/abbreviations.txt"
same $count 1276

# --color takes no abbreviation from an older option.
for command in trace record count hist latency run; do
	exits 2 ftctl $command --co=
	has err '^ftctl: -c: its value is empty'
done
