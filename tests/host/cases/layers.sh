# A folder includes only its own headers, and those of folders above it in docs/architecture.md.
top=$TESTS/..
declare -A rows=()
row=0
while read -ra folders; do
	row=$((row + 1))
	for folder in "${folders[@]}"; do rows[$folder]=$row; done
done < <(sed -n '/^## Folders/,/^## Choices/s/^| \(`[^|]*\) |.*/\1/p' "$top/docs/architecture.md" | tr -d '`,')
same "$(printf '%s\n' "${!rows[@]}" | sort)" "$(find "$top/src" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort)"

(cd "$top" && grep -rE --include='*.[ch]' '^#include ["<](ftctl/|\.\./)' src include/ftctl) >includes
has includes '^src/cli/.*"ftctl/base/'
while IFS=: read -r file line; do
	user=${file#src/} user=${user#include/ftctl/} user=${user%%/*}
	used=${line#*ftctl/} used=${used%%/*}
	[[ $used == "$user" ]] || ((${rows[$used]:-99} < ${rows[$user]})) || echo "$file: $line"
done <includes >out
same "$(<out)" ''

# Only cli/ prints to the terminal or exits, and only tracefs/ uses libtracefs.
(cd "$top" && grep -rnE '(^|[^_a-z"])(f?printf\((std|")|f?puts\(|perror\(|exit\([A-Z0-9])' --include='*.c' src | grep -v '^src/cli/') >out || true
same "$(<out)" ''
same "$(cd "$top" && grep -rl '<tracefs.h>' src include | cut -d/ -f1,2 | sort -u)" src/tracefs
