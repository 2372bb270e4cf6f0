# For the cases about completion.

# offered LINE: the words that ftctl offers at the end of "ftctl LINE". It must say nothing else.
offered() {
	run ftctl __complete zsh "ftctl $1"
	[[ ! -s err ]] || fail "it was not quiet about: $1"
	sed -n 's/^[a-z]*\t\([^\t]*\)\t.*/\1/p' out | paste -sd '|'
}

offers() { same "$(offered "$1")" "$2"; }

# typing_line KEYS WORDS: after those keys, where ⇥ is Tab, a shell's line has those words.
typing_line() {
	printf '%s\001show \n' "${1//⇥/$'\t'}" >>keys
	echo "$2|" >>wanted
}

typing() { typing_line "ftctl $1" "ftctl|$2"; }

# typing_check SHELL [SETUP]: types it all into that shell, on a terminal.
typing_check() {
	local folder=$TESTS/../completions show='show() { printf "%s|" "$@"; echo; } >>got' shell
	case $1 in
	bash)
		echo "${2:-:}; source ${folder@Q}/ftctl.bash; $show" >bashrc
		shell='bash --rcfile bashrc'
		;;
	zsh)
		echo "fpath=(${folder@Q} \$fpath); autoload compinit; compinit -uD; bindkey -e; $show" >.zshrc
		shell='zsh -d'
		;;
	fish)
		# Without that folder, fish would start to make completions from every manual page.
		mkdir -p .local/share/fish/generated_completions
		echo "source ${folder@Q}/ftctl.fish; function show; printf '%s|' \$argv >>got; echo >>got; end" >fishrc
		shell="fish -C 'source fishrc'"
		;;
	esac
	: >got
	{ cat keys && echo exit; } |
		timeout 100 env -i "HOME=$PWD" "PATH=$PATH" TERM=xterm LANG=C.UTF-8 \
			"FTCTL_TRACEFS=${FTCTL_TRACEFS:-}" script -qc "$shell" /dev/null >screen
	diff wanted got || fail "$1 completed other words"
}
