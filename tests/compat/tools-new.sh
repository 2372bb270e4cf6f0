# The tools in Debian sid's bpftrace package, unchanged, under --dialect new. docs/scripts.md must
# give each one's verdict on this kernel. $PROGRAMS/sid is the folder that tests/compat/bpftrace-new prints.
# shellcheck source=tests/compat/tools-answers.bash
source "$TESTS/compat/tools-answers.bash"

small=/sys/fs/cgroup/small
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p $small
echo 8M >$small/memory.max
cat >oom <<PROGRAM
#!/bin/sh
sh -c 'echo \$\$ >$small/cgroup.procs; exec dd if=/dev/zero of=/dev/null bs=30M count=1'
true
PROGRAM
# A file in memory that is too large for the cgroup goes to the swap file, and comes back.
cat >swap <<PROGRAM
#!/bin/sh
dd if=/dev/zero of=/mnt/disk/swap bs=1M count=16 status=none
chmod 600 /mnt/disk/swap && mkswap -q /mnt/disk/swap && swapon /mnt/disk/swap
sh -c 'echo \$\$ >$small/cgroup.procs; yes | head -c 10M >swapped; exec cksum swapped'
rm swapped && swapoff /mnt/disk/swap
PROGRAM
# Its first SYN is dropped, and so is the one that follows.
cat >unanswered <<'PROGRAM'
#!/bin/sh
nft 'add table ip t; add chain ip t c { type filter hook output priority 0; }; add rule ip t c tcp dport 4005 drop'
timeout 3 ./workload tcp 4005
nft delete table ip t
PROGRAM
chmod +x oom swap unanswered

writes='./workload write 20 /mnt/disk/file'
answers+=(
	[biolatency]="$writes@^in all histograms: 2[0-9]$"
	[biosnoop]="$writes@^[0-9]+ +254 +0 +workload +[0-9]+ +[0-9]+$"
	[biostacks]="$writes@^in all histograms: 2[0-9]$"
	[cpuwalk]="${answers[cpuwalk]%@*}@^\[1\] +[1-9][0-9]+ "
	[killsnoop]='sh -c "kill -s WINCH 1"@ sh +SIGWINCH +1 +0$'
	[oomkill]="./oom@\(\"dd\"\), CGROUP $(stat -c %i $small) \(\"[^\"]*/small[^\"]*\"\), OOM kill of PID [0-9]+ \(\"dd\"\), 2048 pages"
	[opensnoop]="./workload open 1 nowhere@ workload +-1 +2 $PWD/nowhere$"
	[swapin]='./swap@^.\[cksum, [0-9]+\]: [0-9]{3,4}$'
	[tcpdrop]='./unanswered@ 127\.0\.0\.1:4005 +SYN_SENT'
	[tcpretrans]='./unanswered@ 127\.0\.0\.1:4005 +SYN_SENT$'
	[tcpsynbl]='./workload tcp 4004@^.backlog\[7\]:$'
	[threadsnoop]='/usr/bin/xz -T2 -kf workload@^[0-9:.]{15} +[0-9]+ xz '
	[writeback]='sh -c "echo text >/mnt/disk/dirty; sync"@ 254:0 +[0-9]+ +sync '
)
declare -A verdicts=()
sid=$PROGRAMS/sid column=4
[[ $(uname -r) != 6.1.* ]] || column=3

# tool_run TOOL COMMAND [OPTION]...
tool_run() { ftctl run --dialect new -c "$2" "$sid/usr/sbin/$1.bt" "${@:3}" >out 2>err; }

# A tool's row has its verdict on 6.1, and then on 6.12.
documented() { verdicts_of 'Those of Debian sid' | grep -F "\`$1\`" | grep '^|' | cut -d'|' -f"$column" | grep -Eo '^ [a-z]+' | tr -d ' '; }

for tool in $(basename -s .bt "$sid"/usr/sbin/*.bt); do
	answer=${answers[$tool]:-'true@^'} verdict=runs
	[[ ! ${answers[$tool]:-} ]] || verdict=checked
	tool_run "$tool" "${answer%%@*}" || verdict=refused
	awk '/^[[(].*\|$/ { sub(/ *\|.*/, ""); sum += $NF } END { print "in all histograms: " sum }' out >sum
	[[ $verdict == refused ]] || grep -Eq -- "${answer#*@}" out sum || verdict=wrong
	verdicts[$verdict]+=" $tool"
	[[ $(documented "$tool") == "$verdict" ]] || { echo "$tool: $verdict" && tail -n 6 out err && is_stale=1; }
	if [[ $verdict == refused ]]; then
		# What ftctl refuses, bpftrace must too.
		"$sid/bpftrace" -c /bin/true "$sid/usr/sbin/$tool.bt" >out 2>err && echo "bpftrace runs $tool" && is_stale=1
	else
		run ftctl run --dry-run "$sid/usr/sbin/$tool.bt"
	fi
done
rmdir $small
for verdict in "${!verdicts[@]}"; do echo "result: $(wc -w <<<"${verdicts[$verdict]}") $verdict:${verdicts[$verdict]}"; done

# opensnoop, from each folder of a long path with three mounts on it. What it prints is the path, or
# "/..." and the end of that.
folder=/mnt/disk
for name in {a..z}; do
	folder+=/$name
	mkdir "$folder"
	[[ $name != [nqt] ]] || mount -t tmpfs none "$folder"
	echo "$folder"
done >folders
tool_run opensnoop "while read -r folder; do env -C \$folder $PWD/workload open 1 leaf; done <folders"
umount -R /mnt/disk/a/b/c/d/e/f/g/h/i/j/k/l/m/n
awk '$2 == "workload" { print $NF }' out | paste folders - >paths
while read -r folder path; do
	[[ $path == "$folder/leaf" || ($path == /.../* && $folder/leaf == *"${path#/...}") ]] || fail "$folder/leaf is given as $path"
done <paths
same "$(sed -n 8p paths)" $'/mnt/disk/a/b/c/d/e/f/g/h\t/mnt/disk/a/b/c/d/e/f/g/h/leaf'
has err '^ftctl: [0-9]+ loops ended early'
echo "result: opensnoop gives $(grep -vc '\.\.\.' paths) of 26 paths whole"
[[ ! ${is_stale:-} ]] || fail "the docs have other verdicts"
