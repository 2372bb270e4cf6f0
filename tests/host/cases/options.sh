# Every option of every command is obeyed or refused: see tests/host/options.
[[ $(uname -m) == x86_64 ]] || unsupported "the descriptions are of x86-64"
# shellcheck source=tests/kernels/described.sh
source "$TESTS/kernels/described.sh"
machine_make 6.12 machine
tracing=machine/sys/kernel/tracing

# A second process, and more files for options to name.
cp -r machine/proc/4242 machine/proc/4343
sed -i s/4242/4343/ machine/proc/4343/status
rm -r machine/proc/4343/task/*
mkdir machine/proc/4343/task/4343
cp -r machine/proc/4343 machine/proc/4444
printf 'Tgid:\t4444\nPPid:\t4242\n' >machine/proc/4444/status
mv machine/proc/4444/task/{4343,4444}
mkdir -p machine/sys/fs/cgroup/{db,web} machine/proc/self
echo '30 24 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw' >machine/proc/self/mountinfo
echo 0::/ >machine/proc/self/cgroup
cp machine/sys/kernel/btf/vmlinux machine/same.btf
echo stacktrace:unlimited >$tracing/events/ftctl/ksys_lseek/trigger
echo 'p:ftctl/objtrace_0000abcd_see vfs_read' >>$tracing/dynamic_events
echo ftctl:objtrace_0000abcd_see >>$tracing/available_events
cp -r $tracing/events/ftctl/{ksys_lseek,objtrace_0000abcd_see}
cp -r $tracing/events $tracing/instances/mine
cp -r $tracing/instances/{mine,yours}
echo 1 >$tracing/instances/mine/events/ftctl/ksys_lseek/enable
echo traceon:unlimited >>$tracing/instances/mine/events/ftctl/ksys_lseek/trigger
echo 'CPU:0 [LOST 1 EVENTS]' >machine/calls.txt
for i in {1..24}; do
	head="task$((i % 3))-$((4242 + i % 3)) [00$((i / 2 % 2))] ....."
	printf '%s 1.%06d: sys_lseek(fd: %d, offset: %d, whence: 0)\n' "$head" $((i * 8000)) $((i % 2)) $((i % 4))
	printf '%s 1.%06d: sys_lseek -> 0x0\n' "$head" $((i * 8300))
done >>machine/calls.txt
head -n 8 machine/calls.txt >machine/other.txt
mkdir machine/{one,two}
for name in one two; do echo "#define HAS_$name" | tee machine/$name.h >machine/$name/$name.h; done
cat >machine/script.bt <<'SCRIPT'
#include <one.h>
#include <two.h>
#ifdef HAS_one
BEGIN { print("one"); }
#endif
#ifdef HAS_two
BEGIN { print("two"); }
#endif
BEGIN { @none[0] = 0; print(@none[1]); clear(@none); }
BEGIN { warnf("a warning"); printf("%s\n", "a\tb"); }
tracepoint:syscalls:sys_enter_lseek { printf("%d\n", args.fd); }
tracepoint:sched:sched_wakeup { printf("%s\n", args.comm); }
SCRIPT

env -C machine "$TESTS/host/options/check"
