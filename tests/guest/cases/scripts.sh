# Each way by which a script's values leave the kernel. ./dev compat has many more.
cp "$PROGRAMS"/{workload,nested,app} .
script_check tracepoint-array tracepoint-data-loc tracepoint-glob usdt begin-reads
if kernel_has 'hist triggers'; then
	script_check kfunc
else
	run ftctl run -q -c './workload read /dev/zero 100' -e 'kretfunc:vfs_read /pid == cpid/ { @[args->count, retval] = count() }'
	has out '^@\[100, 100\]: 3$'
fi

run ftctl run -c './workload sleepers 2 300' -e 'kprobe:do_nanosleep { @start[tid] = nsecs; @[kstack(2), pid == cpid, tid == cpid] = count(); }
	kretprobe:do_nanosleep /@start[tid] != 0/ { printf("slept for %d ms\n", (nsecs - @start[tid]) / 1000000); delete(@start[tid]); }'
same "$(grep -Ec '^slept for [3-9][0-9]{2} ms$' out)" 2
same "$(grep -A3 '^@\[' out | tr -d ' \n' | sed 's/+[0-9]*/ /g')" '@[do_nanosleep hrtimer_nanosleep ,1,0]:2'

# Where the kernel hides its addresses, the task is found the way that arm64 needs.
echo 2 >/proc/sys/kernel/kptr_restrict
hidden=(ftctl run -q -c 'setpriv --reuid 7 --regid 8 --clear-groups ./nested 1' -e 'uprobe:./nested:main { $argv = (int8 **)arg1; @keep[tid] = $argv; }
	uprobe:./nested:leaf { printf("%d %d %d %s\n", pid == cpid, uid, gid, str(*@keep[tid])); delete(@keep[tid]); }')
if kernel_has 'hist triggers'; then
	run "${hidden[@]}"
	has out '^1 7 8 \./nested$'
else
	refuses 'reading the task here needs hist triggers' ftctl run -e 'k:vfs_read { print(uid) }'
	has err 'kptr_restrict'
	run ftctl run -q -c './workload seek 2' -e 'k:ksys_lseek /pid == cpid/ { @ = count() }'
	has out '^@: 2$'
fi
echo 0 >/proc/sys/kernel/kptr_restrict

run ftctl run -v -c './workload seek 3000' -e 't:syscalls:sys_enter_lseek /pid == cpid/ { @[comm, args.whence] = count(); @all++ }'
if kernel_has 'hist triggers'; then has err 'counting in the kernel'; else has err 'actions in user space'; fi
same "$(grep @ out | paste -sd ' ')" '@[workload, 0]: 3000 @all: 3000'

# What is traced stays text, on the terminal and in a shell.
run ftctl run -q --unsafe -c "./workload name '"$'\e'"; touch forged'" -e 't:syscalls:sys_enter_openat /strcontains(comm, "touch")/ {
	printf("%s\n", str(args.filename)); system("echo %s \"%s\" >seen", comm, comm); }'
has out '^\\x1b; touch forged$'
same "$(<seen)" $'\e; touch forged \e; touch forged'

# A buffer that is too long for a record: a short part of it is read, and else the loss is counted.
head -c 20000 /dev/zero | tr '\0' a >long
copy='dd if=long of=/dev/null bs=8192 status=none'
run ftctl run -q -c "$copy" -e 't:syscalls:sys_enter_write /pid == cpid/ { @[str(args.buf, 10)] = count(); }
	kr:vfs_write /pid == cpid/ { @mean = avg(0 - retval); }'
same "$(grep @ out | paste -sd ' ')" '@[aaaaaaaaaa]: 3 @mean: -6666'
exits 3 ftctl run --fail-on-loss -c "$copy" -e 'k:vfs_write /comm == "dd"/ { @[str(arg1, arg2)] = count(); }'
has err '[23] events were too large for the kernel'

exits 3 ftctl run --user-space -b 8K --fail-on-loss -c './workload seek 20000' -e 't:syscalls:sys_enter_lseek { @s = sum(args.offset) }'
has out '^Lost .* events$'
has out '^@s is inexact'

# A predicate on the name, in a probe that is summed and in one that is read.
run script_run "$TESTS/compat/scripts-new/trace-comm-filter.bt" ftctl run --dialect new
diff "$TESTS/compat/scripts-new/trace-comm-filter.out" out
# On a plain kernel the table of threads needs every record of this tracepoint, so no filter helps.
run ftctl run -q -c 'sh -c "/bin/true; /bin/true"' -e 't:task:task_newtask /comm == "nobody"/ { @forks++ }
	t:syscalls:sys_exit_execve /pid == cpid && args.ret == 0/ { @started = 1 }'
same "$(grep . out)" '@started: 1'
