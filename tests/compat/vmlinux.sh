# Kernel probes by Debian's debug package, in $DEBUG (see vmlinux-fetch): their values under a known
# workload, and their definitions beside those of perf probe.
cp "$PROGRAMS/workload" .
head -c 1000 /dev/zero >/mnt/disk/file
installed=/usr/lib/debug/boot/vmlinux-$(uname -r)

# timed WHAT COMMAND...
timed() {
	local start=${EPOCHREALTIME/./}
	run "${@:2}"
	echo "result: $(((${EPOCHREALTIME/./} - start) / 1000)) ms, $1"
}
# values NAME: what the fields of that name held, each once.
values() { jq -r --arg name "$1" '.fields[$name]? // empty' out | sort -u | paste -sd ' '; }
# lines_in FUNCTION: the probes for its lines.
lines_in() {
	local line
	while read -r line function; do [[ $function != "$1" ]] || echo "k:$line"; done <"$DEBUG/lines"
}

refuses 'install its debug package' ftctl trace k:fs/read_write.c:1
mkdir -p "${installed%/*}"
ln -s "$DEBUG/vmlinux" "$installed"
mapfile -t seeks < <(lines_in ksys_lseek)
mapfile -t reads < <(lines_in ksys_read && lines_in vfs_read)
timed 'a function, which needs no DWARF' ftctl trace --dry-run k:vfs_read
timed 'a line, first read of the file' ftctl trace --dry-run "${reads[0]}"
timed 'a line' ftctl trace --dry-run "${reads[0]}"

# Every line of three functions, with all that can be read there.
run ftctl trace -f json "${seeks[@]}" -- ./workload offsets 123456789012
same "$(values offset) $(values whence)" '123456789012 0'
run ftctl trace -f json "${reads[@]}" -- ./workload read /mnt/disk/file 100
same "$(values count)" 100
same "$(printf '%016x' "$(values buf)")" "$(nm -S workload | awk '$4 == "data" && $2 ~ /10000$/ {print $1}')"
same "$(jq '.fields | select(.ret == 100).pos | numbers' out | uniq | paste -sd ' ')" '100 200 300'
# Each line that runs does so once in each of the three calls.
same "$(jq -r '.event // empty' out | sort | uniq -c | awk '{print $1}' | sort -u)" 3
# A pipe has no position, and the compiler gives it a path of its own. The call's line is on both.
call=$(jq -r 'select(.fields.ppos).event' out | sort | tail -n 1)
run ftctl trace -f json "$call count if comm == \"workload\"" -c 'echo abc | ./workload read /dev/stdin 1'
same "$(events .fields.count)" '1 1 1'
echo "result: $((${#seeks[@]} + ${#reads[@]})) lines probed at once"

# An inlined function, a global, and an offset.
inlined='k:new_sync_read len at=*ppos name=filp->f_path.dentry->d_name.name nr_cpu_ids'
inlined_check() {
	same "$(events '[.fields[]]')" '[100,0,"file",2] [100,100,"file",2] [100,200,"file",2]'
}
timed 'a capture of an inlined function' ftctl trace -f json "$inlined" -- ./workload read /mnt/disk/file 100
inlined_check
run ftctl trace -f json 'k:ksys_lseek+5 offset' -- ./workload offsets 42
same "$(events .fields)" '{"offset":42}'
run ftctl count -f json --by len k:new_sync_read -- ./workload read /mnt/disk/file 10 20
same "$(events '[.key.len, .count]' | tr ' ' '\n' | sort | paste -sd ' ')" '[10,3] [20,3]'

# definitions: from lines of dynamic_events, each variable as ADDRESS NAME=FETCH.
definitions() {
	local site fields field symbol
	sed -En "s/.*\bp:[^ ]+ ([^']*).*/\1/p" | while read -r site fields; do
		symbol=$(grep -m 1 " ${site%+*}$" symbols)
		for field in $fields; do
			[[ $field == _ft* ]] || printf '%x %s\n' $((16#${symbol%% *} + ${site#*+})) "${field%:*}"
		done
	done | sort
}
grep -E ' (_s?text|(ksys|vfs|do)_(read|write|lseek)v?)$' /proc/kallsyms >symbols
compared=(file_ppos)
while read -r line _; do compared+=("$line"); done < <(awk 'NR % 5 == 0' "$DEBUG/lines")
run ftctl trace --dry-run "${compared[@]/#/k:}"
definitions <out >ours
# perf refuses a line that shares its address with another.
for place in "${compared[@]}"; do perf probe -k "$DEBUG/vmlinux" -D "$place \$vars" 2>&1 || true; done >perf.out
definitions <perf.out >perfs
join <(sed 's/ /,/; s/=/ /' ours | sort) <(sed 's/ /,/; s/=/ /' perfs | sort) >both
echo "result: $(wc -l <both) variables at the same sites as perf's"
(($(wc -l <both) >= 20))
same "$(awk '$2 != $3' both)" ''

# With no BTF, the package gives the types.
ln -sf "$DEBUG/vmlinux-no-btf" "$installed"
export FTCTL_WITHOUT=btf
timed 'a function, by DWARF' ftctl trace --dry-run 'k:vfs_read file->f_pos'
run ftctl trace -f json 'k:vfs_read count file->f_pos' -- ./workload read /mnt/disk/file 100
same "$(events '[.fields[]]')" '[100,0] [100,100] [100,200]'
run ftctl run -q -c './workload offsets 5' -e 'kprobe:ksys_lseek /pid == cpid/ { printf("%s\n", curtask->comm); }'
has out '^workload$'
run ftctl objtrace -f json --only 'vfs_read,rw_verify_area' 'k:vfs_read if count == 100' 'file->f_pos' \
	-- ./workload read /mnt/disk/file 100
has out '"rw_verify_area".*200'
rm "$installed"
run ftctl trace -f json --vmlinux "$DEBUG/vmlinux-no-btf" "$inlined" -- ./workload read /mnt/disk/file 100
inlined_check
