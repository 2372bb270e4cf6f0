# The tools in Debian's bpftrace package, unchanged. docs/scripts.md must give each one's verdict.
# Without hist triggers none may be wrong, and docs/kernels.md must name those that are refused.
cp "$PROGRAMS/workload" .
modprobe -a xfs md_mod
dd if=/dev/zero of=/mnt/disk/file bs=4k count=20 conv=fsync status=none

# Each has a command, and then what the tool must print for it.
declare -A answers=(
	[bashreadline]='echo true marker | bash --norc -i@^[0-9:]{8} +[0-9]+ +true marker$'
	[bitesize]='./workload write 20 /mnt/disk/file@^\[4K, 8K\) +20 '
	[capable]='chown 7 workload@ 0 +[0-9]+ +chown +0 +CAP_CHOWN '
	[cpuwalk]='taskset 2 ./workload seek 100000@^\[1, 2\) +[1-9][0-9]+ '
	[dcsnoop]='./workload open 1 /nowhere@ workload +R nowhere$'
	[execsnoop]='./workload seek 1@[0-9] +\./workload seek 1$'
	[gethostlatency]='getent ahosts localhost@ getent +[0-9]+ localhost$'
	[killsnoop]='sh -c "kill -s WINCH 1"@ sh +28 +1 +0$'
	[loads]='sleep 1.5@load averages: [0-9]\.[0-9]{3} [0-9]\.[0-9]{3} [0-9]\.[0-9]{3}$'
	[naptime]='./workload nap 25@ ftctl +[0-9]+ +workload +0\.025$'
	[opensnoop]='./workload open 1 /nowhere@ workload +-1 +2 /nowhere$'
	[runqlen]='taskset 2 sh -c "for i in 1 2 3; do ./workload seek 50000 & done; wait"@^\[2, 3\) +[1-9][0-9]+ '
	[setuids]='setpriv --reuid 7 true@ setpriv +0 +setresuid ruid=7 euid=7 suid=7 \(0\)$'
	[statsnoop]='sh -c "stat -f /nowhere; true"@ stat +2 /nowhere$'
	[syncsnoop]='sync@ sync +tracepoint:syscalls:sys_enter_sync$'
	[syscount]='./workload seek 5000@^.syscall\[8\]: 500[0-9]$'
	[tcpaccept]='./workload tcp 4001@ workload +127\.0\.0\.1 +[0-9]+ +127\.0\.0\.1 +4001 +0/7$'
	[tcpconnect]='./workload tcp 4002@ workload +127\.0\.0\.1 +[0-9]+ +127\.0\.0\.1 +4002 *$'
	[tcplife]='./workload tcp 4003@ workload +127\.0\.0\.1 +4003 +127\.0\.0\.1 +[0-9]+ +0 +3 [0-9]+$'
	[tcpsynbl]='./workload tcp 4004@^.backlog\[7\]: $'
	[undump]='./workload local hello@ workload +[0-9]+ +5 +hello$'
	[vfscount]='mkdir one two three@^.\[vfs_mkdir\]: 3$'
)
declare -A verdicts=()

is_documented() {
	if kernel_has 'hist triggers'; then
		grep -Eq "^\| ${verdict}[^|]*\|.*\`$tool\`" "$TESTS/../docs/scripts.md"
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
