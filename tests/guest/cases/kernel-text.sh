# ftctl's text against the kernel's own, for one buffer with every event enabled. Only the events
# that docs/output.md lists, with their reasons, may differ.
instance=$TRACING/instances/oracle
cp "$PROGRAMS/workload" .
workload() {
	(cd /mnt/disk && mkdir d && head -c 100000 /dev/zero >d/f && mv d/f d/g && ln -s g d/l && sync d/g &&
		truncate -s 1 d/g && rm -r d)
	./workload udp 100
	(exec 3<>/dev/tcp/127.0.0.1/1) 2>/dev/null || true
	timeout 0.02 sleep 1 || true
}
workload
mkdir "$instance"
echo 0 >"$instance"/tracing_on
echo 1 >"$instance"/events/enable
echo 0 | tee "$instance"/events/{9p,fscache,netfs,rcu,irq_vectors,msr}/enable >/dev/null 2>&1 || true
echo 20000 >"$instance"/buffer_size_kb
echo 1 >"$instance"/tracing_on
workload
echo hello >"$instance"/trace_marker
echo 0 >"$instance"/tracing_on
echo 0 >"$instance"/events/enable
cat "$instance"/trace >kernel
run ftctl stream --no-follow --instance oracle -o ours
rmdir "$instance"

# A task's name is looked up when the buffer is read, so each line is compared from its id on.
# Newer kernels add 0x and what a pointer leads to in a system call, and spell openat in a way of
# its own. 5.10 lacks the last of the flags.
awk 'function plain(text) {
		gsub(/ \([0-9a-f:]*(, \.\.\.)?\)| "[^"]*"(\.\.\.)?/, "", text); gsub(/: 0x/, ": ", text)
		sub(/sys_openat\(.*/, "", text)
		return text
	}
	FNR == 1 {file++} /^#/ || /^$/ {next}
	{at = index($0, " [00")}
	file == 1 && !at {kernel[lines] = kernel[lines] "\\n" $0; next}
	{line = substr($0, at - 8); sub(/^[^0-9]*/, "", line)}
	file == 1 {kernel[++lines] = line; next}
	{
		name = substr(line, index(line, ": ") + 2); sub(/[:( ].*/, "", name)
		if (!seen[name]++ && name !~ /^sys_/) print name >"types"
		wanted = kernel[++ours]
		if (name ~ /^sys_/ && wanted ~ /\(.*(0x|flags: O_)/) {wanted = plain(wanted); line = plain(line)}
		at = index(line, "] ") + 6
		if (substr(wanted, at, 1) == " ") line = substr(line, 1, at - 1) substr(line, at + 1)
		if (line != wanted && !differs[name]++) {print name >"different"; print wanted "\n" line}
	}
	END {if (ours != lines) {print lines " lines, and " ours " of ours"; exit 1}}' kernel ours >examples
(($(wc -l <types) >= 150)) || fail "only $(wc -l <types) types fired besides system calls"
grep -Eo '`[a-z0-9_]+`' "$TESTS/../docs/output.md" | tr -d '`' >listed
if grep -vxFf listed different >unlisted; then
	fail "not listed:"$'\n'"$(grep -Ff unlisted examples)"
fi
echo "$(wc -l <types) types and $(grep -c ': sys_' ours) system calls; $(wc -l <different) types differ" | tee "/mnt/out/kernel-text-$(uname -r)"
cat examples >>"/mnt/out/kernel-text-$(uname -r)"
