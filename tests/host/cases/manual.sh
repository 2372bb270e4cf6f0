# The manual pages, as man shows them.
pages=$(dirname "$(command -v ftctl)")/../docs/man docs=$TESTS/../docs

for page in "$pages"/*.[17]; do
	groff -Kutf8 -man -Tutf8 -wmac -rLL=200n -rHY=0 -P-cbou "$page" >"${page##*/}" 2>err
	[[ ! -s err ]] || fail "groff warns about $page"
done

# holds PAGE TEXT: each line of the text is there, however it is wrapped.
holds() {
	local page line
	page=$(tr -d ' \n' <"$1")
	while read -r line; do
		[[ $page == *"${line// /}"* ]] || fail "$1 lacks: $line"
	done <<<"${2:?}"
}

run ftctl --help
mapfile -t commands < <(sed -En 's/^  ([a-z]+( [a-z]+)?)  +[a-z].*/\1/p' out)
holds ftctl.1 "$(printf 'ftctl-%s(1)\n' "${commands[@]// /-}")"
for command in "${commands[@]}"; do
	# shellcheck disable=SC2086
	run ftctl $command --help
	# Its options with their help, and its examples.
	holds "ftctl-${command// /-}.1" "$(sed -En '/^  (-.,|   ) --/s/`//g; /^  (-.,|   ) --|^  ftctl /p' out)"
done

# Who installs them has no source tree.
checkout='\./dev|tests/|completions/'
for page in ./*.[17]; do lacks "$page" "$checkout"; done

# All other code in docs/ keeps its signs, which scdoc and groff would take for their own.
for pair in probes.7 scripts.7 summing.7 stacks.7 output.7 safety.7 objtrace.1; do
	holds "ftctl-$pair" "$(grep -Eo '`[^`]+`|^    .*' "$docs/${pair%.*}.md" |
		grep -Ev "$checkout|^.safety-" | sed 's/`//g; s/\\|/|/g')"
done
MANWIDTH=80 LC_ALL=C.UTF-8 run man -l "$pages/ftctl-probes.7"
has out 'k:__x64_sys_openat'
MANWIDTH=80 LC_ALL=C.UTF-8 run man -l "$pages/ftctl-objtrace.1"
has out ' tcp_\*( |$)'

grep -Eoh 'ftctl[a-z-]*\([17]\)' ./*.[17] | sort -u | sed 's/(/./; s/)//' | while read -r page; do
	[[ -f $page ]] || fail "a page refers to $page, which is not there"
done
