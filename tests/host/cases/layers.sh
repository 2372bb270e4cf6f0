# A folder includes only its own headers, and those of folders above it in docs/architecture.md.
top=$TESTS/..
declare -A rows=()
row=0
while read -ra folders; do
	row=$((row + 1))
	for folder in "${folders[@]}"; do rows[$folder]=$row; done
done < <(sed -n '/^## Folders/,/^| Phase/s/^| \(`[^|]*\) |.*/\1/p' "$top/docs/architecture.md" | tr -d '`,')
same "$(printf '%s\n' "${!rows[@]}" | sort)" "$(find "$top/src" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort)"

(cd "$top" && grep -rE --include='*.[ch]' '^#include ["<](ftctl/|\.\./)' src include/ftctl) >includes
has includes '^src/cli/.*"ftctl/base/'
while IFS=: read -r file line; do
	user=${file#src/} user=${user#include/ftctl/} user=${user%%/*}
	used=${line#*ftctl/} used=${used%%/*}
	[[ $used == "$user" ]] || ((${rows[$used]:-99} < ${rows[$user]})) || echo "$file: $line"
done <includes >out
same "$(<out)" ''

# "USER USED" for each include of a module, which is x.c with its x.h, in src/ or in include/ftctl/.
(cd "$top" && grep -r --include='*.[ch]' '^#include "' src include/ftctl) |
	sed -E 's,^(src|include/ftctl)/,,; s,\.[ch]:#include "(ftctl/)?(.*)\.h".*, \2,; s,^(.*/)([^/]*) ([^/]*)$,\1\2 \1\3,' >uses
has uses '^script/syntax/parser script/syntax/lexer$'
has uses '^script/check/check script/model/model$'
has uses '^base/text base/vector$'

# The modules form no circle. tsort names those of one.
run tsort uses

# A folder of script/ uses only those before it. The files of script/ itself put them together.
declare -A phases=()
while read -r folder; do phases[$folder]=${#phases[@]}; done < <(sed -n 's,^| `\([a-z]*\)/` |.*,\1,p' "$top/docs/architecture.md")
same "$(printf '%s\n' "${!phases[@]}" tools | sort)" "$(find "$top/src/script" -mindepth 1 -type d -printf '%f\n' | sort)"
sed -nE 's,^script/(.*)/(.*) script/(.*)/.*,\1 \2 \3,p' uses | while read -r user file used; do
	((${phases[$used]} <= ${phases[$user]})) || echo "script/$user/$file uses script/$used"
done >out
same "$(<out)" ''

# Only cli/ prints to the terminal or exits, and only tracefs/ uses libtracefs.
(cd "$top" && grep -rnE '(^|[^_a-z"])(f?printf\((std|")|f?puts\(|perror\(|exit\([A-Z0-9])' --include='*.c' src | grep -v '^src/cli/') >out || true
same "$(<out)" ''
same "$(cd "$top" && grep -rl '<tracefs.h>' src include | cut -d/ -f1,2 | sort -u)" src/tracefs
