# shellcheck shell=bash disable=SC2034
# What both sets of tools are checked against.
cp "$PROGRAMS/workload" .
modprobe -a xfs md_mod
dd if=/dev/zero of=/mnt/disk/file bs=4k count=20 conv=fsync status=none

# Each has a command, and then what the tool must print for it.
declare -A answers=(
	[bashreadline]='echo true marker | bash --norc -i@^[0-9:]{8} +[0-9]+ +true marker$'
	[bitesize]='./workload write 20 /mnt/disk/file@^\[4K, 8K\) +20 '
	[capable]='chown 7 workload@ 0 +[0-9]+ +chown +0 +CAP_CHOWN '
	[cpuwalk]='taskset 2 timeout 1 sha1sum /dev/zero || true@^\[1, 2\) +[1-9][0-9]+ '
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

# verdicts_of HEADING: that section of docs/scripts.md.
verdicts_of() { sed -n "/^### $1\$/,/^#/p" "$TESTS/../docs/scripts.md"; }
