# Each request on one workload, in the kernel's way and in the reader's. Both must give the same.
cp "$PROGRAMS/workload" .

# both FILTER WANTED ARGUMENT...: what the filter makes of the output must be WANTED, in each way.
both() {
	local readers='in user space: |no chains|no eprobes'
	if kernel_has 'hist triggers'; then
		run ftctl "$3" -v "${@:4}"
		lacks err "$readers"
		same "$(eval "$1")" "$2"
	fi
	FTCTL_WITHOUT=hist,synth,eprobe,fprobe run ftctl "$3" -v "${@:4}"
	has err "$readers"
	same "$(eval "$1")" "$2"
}

# Sum, by the name that the task had then.
both rows 'key:{comm:sh},count:1,sum:110 key:{comm:workload},count:3,sum:24' \
	count -f json 'raw_syscalls:sys_enter if id == 8 || id == 110' --by comm --sum id -c 'exec ./workload seek 3'

# Pair.
both "events '[.key.offset, .count]' | tr ' ' '\n' | sort | paste -sd ' '" '[5,2] [7,1]' \
	latency -f json syscall:lseek --by offset -- ./workload offsets 5 7 5

# Pass the members of a set, from a tracepoint to its end.
both "events '[(.end // .func), .id, .fields.len]'" \
	'["net_dev_queue",1,142] ["ip_rcv",1,128] [true,1,100]' \
	objtrace -f json --only ip_rcv 't:net:net_dev_queue if len > 99' '((struct sk_buff *)skbaddr)->len' -- ./workload udp 100

# -C chooses what is shown. The file is picked up on the other CPU.
both "events '[.func, .cpu]' | tr ' ' '\n' | uniq -c | xargs" '50 [null_lseek,1]' \
	objtrace -f json -C 1 --only null_lseek 'k:null_lseek if offset == 1' -- ./workload wander 100

# Read through a field, beside the same tracepoint as it is. In text nothing shows a stand-in.
both "sed 's/.*[0-9]: //; s/skbaddr=[0-9a-fx]* //; s/ net_cookie=.*//' out | sort | paste -sd '|'" \
	'netif_receive_skb: dev=lo len=128|netif_receive_skb: name="lo" size=128|sys_enter_sendto: addr->sa_family=2' \
	trace 'net:netif_receive_skb if len == 128' 'syscall:sendto addr->sa_family if len == 100' \
	'net:netif_receive_skb name size=((struct sk_buff *)skbaddr)->len if size > 50' -c './workload udp 100; ./workload udp 9'

# Know the task, at each kind of probe and on each CPU; and read a call's argument at its exit.
ids='/comm == "workload"/ { @[pid == cpid, uid, gid, cgroup, pcomm] = count(); @hooks[probe] = sum(1) }'
both "grep @ out | sed 's/^@hooks.*: //' | paste -sd ' '" '@[1, 7, 8, 1, ftctl]: 720 120 120 120 120 120 120' \
	run -c 'setpriv --reuid 7 --regid 8 --clear-groups ./workload seek 120' -e "
	k:ksys_lseek, kr:ksys_lseek, t:syscalls:sys_enter_lseek, t:syscalls:sys_exit_lseek, u:./workload:lseek $ids
	t:raw_syscalls:sys_exit ${ids/\//\/args.id == 8 \&\& }"
both 'grep nowhere out' '-2 /nowhere' run -c './workload open 1 /nowhere' -e '
	t:syscalls:sys_exit_openat /pid == cpid/ { printf("%d %s\n", args.ret, str(@name[tid])); delete(@name[tid]) }
	t:syscalls:sys_enter_openat /pid == cpid/ { @name[tid] = args.filename }'

# So many reads that each CPU's need a probe of their own.
reads=$(printf ' + ((uint8 *)curtask->comm)[%d]' {0..7})$(printf ' + ((uint8 *)curtask)[%d] * 0' {1..14})
both 'grep @ out' "@: $((120 * 867))" run -c './workload seek 120' -e "k:ksys_lseek /pid == cpid/ { @ = sum(0$reads) }"

# Without types, pid comes from a table of threads, which may have ended by the time that it is read.
FTCTL_WITHOUT=${FTCTL_WITHOUT:-},btf run ftctl run -v -c './workload sleepers 3 1' -e '
	t:syscalls:sys_enter_clock_nanosleep /pid == cpid/ { @[tid == cpid] = count() } t:task:task_newtask /pid == cpid/ { @new++ }'
has err 'table of threads'
same "$(grep @ out | paste -sd ' ')" '@[0]: 3 @new: 3'
