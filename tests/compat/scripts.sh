# Every script gives the same output under bpftrace and ftctl. A script's .out file, which the quick
# tests compare with, must be what bpftrace prints. Stacks have none, as they depend on the kernel's build.
cp "$PROGRAMS"/{workload,nested,app} .
differing=()
for script in "$TESTS"/compat/scripts/*.bt; do
	script_run "$script" bpftrace >theirs 2>err || fail "bpftrace refuses $script"
	script_run "$script" ftctl run >out 2>&1 || true
	# The remark on divisions, and the offset in a kprobe's own frame, are stated differences.
	sed -i -E '/^Tracing.*Ctrl-C ends it|took a number below 0/d; s/( do_nanosleep\+)5/\11/' out
	diff theirs out || differing+=("${script##*/}")
	[[ ! -f ${script%.bt}.out ]] || cmp theirs "${script%.bt}.out" || differing+=("${script##*/}")
	count=$((${count:-0} + 1))
done
same "${differing[*]}" ''
echo "result: $count scripts give the same output"
