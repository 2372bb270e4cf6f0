# Every script gives the same output and exit status under ftctl as under bpftrace: 0.17 for those in
# scripts, and sid's for those in scripts-new. What bpftrace printed is in the script's .out file.
# bpftrace itself runs only where there is none, or under ORACLE=all, and what is new goes to /mnt/out.
# $PROGRAMS/sid is the folder that tests/compat/bpftrace-new prints.
cp "$PROGRAMS"/{workload,nested,app,objects} "$TESTS"/compat/scripts-new/import-library.bt .
differing=()

# folder_compare FOLDER DIALECT ORACLE
folder_compare() {
	local script saved count=0 asked=0
	for script in "$TESTS/compat/$1"/*.bt; do
		saved=${script%.bt}.out
		if [[ -f $saved && ${ORACLE:-} != all ]]; then
			cp "$saved" theirs
		else
			script_record "$script" "$3" >theirs
			asked=$((asked + 1))
		fi
		# Stacks depend on the kernel's build, so they are never saved.
		if [[ -f $saved ]]; then
			diff "$saved" theirs || differing+=("saved:${script##*/}")
		elif ! grep -q '^// not saved' "$script"; then
			install -D -m 644 theirs "/mnt/out/$1/${saved##*/}"
		fi
		# The offset in a kprobe's own frame is a stated difference.
		script_record "$script" ftctl run --dialect "$2" | sed -E 's/(( |\\n)do_nanosleep\+)5/\11/' >out
		diff theirs out || differing+=("$1/${script##*/}")
		count=$((count + 1))
	done
	echo "result: $count scripts in the dialect $2; bpftrace ran for $asked, and the others have its saved output"
}

folder_compare scripts 0.17 bpftrace
folder_compare scripts-new new "$PROGRAMS/sid/bpftrace"
same "${differing[*]}" ''
