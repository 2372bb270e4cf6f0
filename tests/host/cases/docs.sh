# The README and docs/: no table cell is a paragraph, and each link leads to a file and a heading.
top=$(realpath "$TESTS/..")
cell_limit=100

# prose PAGE: the page with its code blocks blanked, so that lines keep their numbers.
prose() { awk '/^```/ { fenced = !fenced } fenced || /^(```|    )/ { $0 = "" } 1' "$1"; }

# long_cells PAGE: measures a cell as it is shown. One that holds only code is a command or a list of names.
long_cells() {
	prose "$1" | awk -v page="$1" -v limit=$cell_limit '/^\|/ {
		gsub(/\\\|/, "!"); gsub(/\]\([^ )]*\)/, "]")
		for (i = split($0, cells, / *\| */); i; i--) {
			if (cells[i] ~ /^(`[^`]+`,? ?)+$/) continue
			gsub(/[][`]/, "", cells[i])
			if (length(cells[i]) > limit) print page ":" NR ": a cell of " length(cells[i]) " characters"
		}
	}'
}

# anchors PAGE: as GitHub makes them from the headings. A repeated one gets a number.
anchors() {
	prose "$1" | awk 'sub(/^#+ /, "") {
		$0 = tolower($0); gsub(/[^a-z0-9_ -]/, ""); gsub(/ /, "-")
		print $0 (seen[$0] ? "-" seen[$0] : ""); seen[$0]++
	}'
}

# links PAGE: the line and the target of each link, but for those to other sites.
links() {
	prose "$1" | awk '{ gsub(/`[^`]*`/, "") } {
		for (; match($0, /\]\([^ )]+\)/); $0 = substr($0, RSTART + RLENGTH)) {
			target = substr($0, RSTART + 2, RLENGTH - 3)
			if (target !~ /^[a-z]+:/) print NR, target
		}
	}'
}

broken_links() {
	local line target file
	links "$1" | while read -r line target; do
		file=${1%/*}/${target%%#*}
		[[ $target != '#'* ]] || file=$1
		if [[ ! -e $file ]]; then
			echo "$1:$line: no file for $target"
		elif [[ $target == *'#'* ]] && ! grep -qxF -- "${target#*#}" <<<"$(anchors "$file")"; then
			echo "$1:$line: no heading for $target"
		fi
	done
}

# The checks find what they are for, and no more.
full=$(printf 'x%.0s' $(seq $cell_limit))
printf '%s\n' '## The `-p` option' '## Twice' '## Twice' '```sh' '# Comment' '```' >other.md
cat >sample.md <<PAGE
# Sample
| $full | [$full](other.md) | \`$full\`, \`$full\` |
| short | ${full}y |
| ${full:50} \\| \`${full:50}\` |
[a](#sample) [b](other.md#the--p-option) [c](other.md#twice-1) [d](https://example.org) \`[e](code)\`
[f](other.md) [g](gone.md) [h](#twice) [i](other.md#comment)
PAGE
same "$(long_cells ./sample.md)" './sample.md:3: a cell of 101 characters
./sample.md:4: a cell of 103 characters'
same "$(broken_links ./sample.md)" './sample.md:6: no file for gone.md
./sample.md:6: no heading for #twice
./sample.md:6: no heading for other.md#comment'

for page in "$top/README.md" "$top"/docs/*.md; do
	broken_links "$page"
	long_cells "$page"
done >findings
[[ ! -s findings ]] || fail $'the pages need mending:\n'"$(<findings)"
