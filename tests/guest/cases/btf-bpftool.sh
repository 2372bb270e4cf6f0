# The offset of every named member of some large structs, against bpftool's.
grep -E -m3 -A400 "STRUCT '(bio|inode|task_struct)' " <(bpftool btf dump file /sys/kernel/btf/vmlinux) >structs
for type in bio inode task_struct; do
	awk -v head="STRUCT '$type' " 'index($0, head) {inside = 1; next} inside && /^\[/ {exit}
		inside && !/anon|bitfield/ {gsub(/\047|bits_offset=/, ""); print $1, $3 / 8}' structs >wanted
	(($(wc -l <wanted) > 15)) || fail "bpftool shows too few members of $type"
	mapfile -t probes < <(awk -v type="$type" '{print "k:vfs_read m=((struct " type " *)arg1)->" $1 ":u8"}' wanted)
	run ftctl trace --dry-run "${probes[@]}"
	same "$(sed -En 's/.* m=\+([0-9]+).*/\1/p' out | paste -s)" "$(cut -d' ' -f2 wanted | paste -s)"
done
