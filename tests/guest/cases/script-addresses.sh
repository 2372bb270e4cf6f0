# Addresses that the kernel must work out: sums, bits, pointers kept by pid, loops and long paths.
cp "$PROGRAMS"/{workload,nested} .
if ! kernel_has 'hist triggers'; then
	refuses 'address that two values make needs hist triggers \(CONFIG_HIST' ftctl run -e 'k:vfs_read { print(*(uint8 *)(arg1 + arg2)) }'
	refuses 'pointer from another probe needs hist triggers \(CONFIG_HIST' ftctl run -e 'k:vfs_read { @[tid] = arg1 } kr:vfs_read { print(str(@[tid])) }'
	unsupported "only hist triggers can work out an address"
fi
for name in saved-plus-value saved-plus-member saved-index saved-sum second-sum buffer-varying; do
	run script_run "$TESTS/compat/scripts-new/trace-$name.bt" ftctl run --dialect new
	diff "$TESTS/compat/scripts-new/trace-$name.out" out || fail "$name differs from bpftrace"
done
script_check address-sum address-bits address-loop saved-by-pid min-max-raw

# A saved number may have been narrowed, and one probe may add to two saved values.
run ftctl run -q -c './workload read /etc/passwd 4' -e 'k:ksys_read /pid == cpid && arg2 == 4/ { @fd[tid] = (int32)arg0; @to[tid] = arg1 }
	kr:ksys_read /@fd[tid]/ { $file = curtask->files->fdt->fd[(uint32)@fd[tid]];
	printf("%s %c\n", str($file->f_path.dentry->d_name.name), *(uint8 *)(@to[tid] + retval - 1)); delete(@fd[tid]); delete(@to[tid]) }'
same "$(head -1 out)" 'passwd t'

# Each read has its own index while the task moves between CPUs, and those that fail give 0.
run ftctl run -q -c './workload seek 300' -e 't:syscalls:sys_enter_lseek /pid == cpid/ {
	$name = (uint8 *)curtask->comm;
	@right = sum(*($name + (args.offset & 7)) == comm[args.offset & 7]);
	@far = sum(*($name + (args.offset << 48))) }'
same "$(grep @ out | paste -sd ' ')" '@far: 0 @right: 300'
has err '^ftctl: 300 reads of memory failed'

# The longest way through the kernel: a detour to the task, a pointer kept by pid, and a sum of what it points to.
echo 2 >/proc/sys/kernel/kptr_restrict
run ftctl run -q -c './workload udp 77' -e 'k:ip_rcv { @skb[pid] = (struct sk_buff *)arg0 }
	k:udp_rcv { $skb = @skb[pid]; print(bswap(((struct udphdr *)($skb->head + $skb->transport_header))->len)) }'
echo 0 >/proc/sys/kernel/kptr_restrict
has out '^85$'

run ftctl run -q -c './nested 2 last' -e 'uprobe:./nested:main { print(str(((uint64 *)arg1)[arg0 - 1])) }'
has out '^last$'

deep="k:ksys_lseek /pid == cpid/ { \$t = curtask; print(\$t$(printf -- '->group_leader%.0s' {1..8})->tgid == pid) }"
run ftctl run -q -c './workload offsets 1' -e "$deep"
has out '^1$'
has err 'the path \$t->group_leader[a-z_>-]* \(-e:1:[0-9]+\) is too deep'
run ftctl run --dry-run -c true -e "$deep"
has err 'too deep'
run ftctl run --no-warnings --dry-run -c true -e "$deep"
lacks err 'too deep'

# A pointer that the same probe has just stored.
run ftctl run -q -c './workload open 1 /first' -e 't:syscalls:sys_enter_openat /comm == "workload"/ {
	@name[tid] = args.filename; print(str(@name[tid])); delete(@name[tid]) }'
has out '^/first$'

run ftctl run -q -b 16K -c './workload seek 40000' -e 't:syscalls:sys_enter_lseek /pid == cpid/ {
	@ = sum(*((uint8 *)curtask->comm + (args.offset & 7))) }'
has err 'the loss is counted in records'

# A tick that reads memory cannot be run late.
start ftctl run -e 'interval:ms:100 { @ = max(*(uint32 *)kaddr("nr_cpu_ids")) }'
kill -STOP "$capture"
sleep 1
kill -CONT "$capture"
finish
has err '^ftctl: ([89]|[0-9]{2,}) ticks of an interval could not run in time'

# A buffer that gets less than the max_strlen of the script counts as cut.
for cuts in 100:0 2000:1; do
	run ftctl run -q -c './workload read /dev/zero 1500' -e "config = { max_strlen = ${cuts%:*} }
		k:vfs_read /pid == cpid && arg2 == 1500/ { print(buf(arg1, arg2)) }"
	same "$(grep -c 'had to be cut' err || true)" "${cuts#*:}"
done
