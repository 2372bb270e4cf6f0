# The tools in Debian's bpftrace package, unchanged. docs/scripts.md must give each one's verdict.
# Without hist triggers none may be wrong, and docs/kernels.md must name those that are refused.
# shellcheck source=tests/compat/tools-answers.bash
source "$TESTS/compat/tools-answers.bash"
declare -A verdicts=()

is_documented() {
	if kernel_has 'hist triggers'; then
		grep -Eq "^\| ${verdict}[^|]*\|.*\`$tool\`" <(verdicts_of 'Those of Debian 12')
	elif grep -q "^|.*\`$tool\`" "$TESTS/../docs/kernels.md"; then
		[[ $verdict == refused ]]
	else
		[[ $verdict == checked || $verdict == runs ]]
	fi
}

for file in /usr/sbin/*.bt; do
	tool=$(basename "$file" .bt) answer=${answers[$tool]:-'true@^Attaching'} verdict=runs
	[[ ! ${answers[$tool]:-} ]] || verdict=checked
	ftctl run -c "${answer%%@*}" "$file" >out 2>err || verdict=refused
	[[ $verdict == refused ]] || grep -Eq -- "${answer#*@}" out || verdict=wrong
	verdicts[$verdict]+=" $tool"
	is_documented || { echo "$tool: $verdict" && tail -n 6 out err && is_stale=1; }
done
for verdict in "${!verdicts[@]}"; do echo "result: $(wc -w <<<"${verdicts[$verdict]}") $verdict:${verdicts[$verdict]}"; done
[[ ! ${is_stale:-} ]] || fail "the docs have other verdicts"
kernel_has 'hist triggers' || exit 0

# Where what a tool probes is gone, bpftrace starts it, but prints only its banner and heading.
for tool in biolatency biosnoop biostacks threadsnoop; do
	work='./workload write 3 /mnt/disk/file'
	[[ $tool == bio* ]] || work='/usr/bin/xz -T2 -kf workload'
	run bpftrace -c "$work" "/usr/sbin/$tool.bt"
	same "$tool $(grep -c . out)" "$tool 2"
done
