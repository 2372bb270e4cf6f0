# Enums, flags, error codes, big-endian numbers and addresses: live, and from a recording.
ip link set lo up
# Nobody listens on these ports of the guest's own.
traffic='echo >/dev/udp/127.0.0.1/9; { : </dev/tcp/127.0.0.1/8080; : </dev/tcp/127.0.0.2/80; : </dev/tcp/::1/8081; } 2>/dev/null; :'
export LC_ALL=C
fields() { sed -E 's/^.*[0-9]: [a-z_0-9]+:( \([^)]*\))? //' out | paste -sd ' '; }
table() { tail -n +2 out | tr -s ' ' | sed 's/^ //' | sort | paste -sd ,; }

if grep -q reason "$TRACING/events/skb/kfree_skb/format"; then
	run ftctl count -v 'skb:kfree_skb if reason == SKB_DROP_REASON_NO_SOCKET' --by reason -- bash -c "$traffic"
	has_summed
	has out '^ +4  [0-9]+\(NO_SOCKET\)$'
	refuses 'reason has no value named NO_SOKET' ftctl count 'skb:kfree_skb if reason == NO_SOKET'
	has err 'did you mean NO_SOCKET\?'
fi
run ftctl count 'sock:inet_sock_set_state if newstate == SYN_SENT && daddr != 127.0.0.2' --by comm,newstate,daddr,daddr_v6 -- bash -c "$traffic"
has out '^ +1  bash +2\(TCP_SYN_SENT\) +127\.0\.0\.1 +::ffff:127\.0\.0\.1$'
has out '^ +1  bash +2\(TCP_SYN_SENT\) .* ::1$'
has err ' 2 events'

run ftctl trace 'sock:inet_sock_set_state newstate dport if daddr == 127.0.0.2 || daddr_v6 == ::1 && newstate ~ "*CLOSE"' -- bash -c "$traffic"
same "$(fields)" 'newstate=2(TCP_SYN_SENT) dport=80 newstate=7(TCP_CLOSE) dport=80 newstate=7(TCP_CLOSE) dport=8081'
mv out states.txt
run ftctl count -f json --input states.txt 'inet_sock_set_state if newstate > 2'
same "$(events .count)" 2
run ftctl count 'sock:inet_sock_set_state if daddr == 127.0.0.2/31' --by daddr -- bash -c "$traffic"
same "$(table)" '2 127.0.0.2'
# The socket has the port in the network's order, and the tracepoint in the host's.
run ftctl latency -f json --from 'k:tcp_connect port=sk->__sk_common.skc_dport' --to 'sock:inet_sock_set_state port=dport' --key port -- bash -c "$traffic"
same "$(events .count)" 3

# The kernel's filter decides most of this, and the reader the rest.
socket='sk->__sk_common'
run ftctl trace "k:tcp_connect port=$socket.skc_dport four=$socket.skc_daddr:ipv4 six=$socket.skc_v6_daddr
	if $socket.skc_state == TCP_SYN_SENT && (port < 1024 && four == 127.0.0.0/8 || port >= 8081 && six == ::1)" -- bash -c "$traffic"
has out ' port=80 four=127\.0\.0\.2 six=::ffff:127\.0\.0\.2$'
has out ' port=8081 four=.* six=::1$'
has err ' 2 events'
run ftctl count "k:tcp_connect if $socket.skc_dport == 8080" --by "port=$socket.skc_dport,to=$socket.skc_daddr:ipv4" -- bash -c "$traffic"
same "$(table)" '1 8080 127.0.0.1'
run ftctl count -f json "k:tcp_connect if $socket.skc_family == AF_INET" --sum "$socket.skc_dport" -- bash -c "$traffic"
same "$(events .sum)" 8160
run ftctl objtrace --only tcp_connect "k:tcp_connect if $socket.skc_dport == 80" "port=$socket.skc_dport" "to=$socket.skc_daddr:ipv4" -- bash -c "$traffic"
has out ' tcp_connect <-.* port:80 to:127\.0\.0\.2$'
lacks out 'port:808'

run ftctl latency -f json 'syscalls:sys_exit_openat if ret == -ENOTDIR' --by ret:errno -- bash -c '! : </dev/null/x'
same "$(events '[.key.ret, .names.ret, .count]')" '[-20,"ENOTDIR",1]'

# One recording has them all, and is read with no kernel.
opener=do_filp_open
grep -qw $opener /proc/kallsyms || opener=do_file_open
run ftctl record -o all.dat sock:inet_sock_set_state sched:sched_switch timer:hrtimer_start kmem:kmalloc syscalls:sys_exit_openat \
	"k:tcp_connect port=$socket.skc_dport asked=$socket.skc_dport:be16 six=$socket.skc_v6_daddr:ipv6 if $socket.skc_dport > 80" \
	"kr:$opener retval:errno" -- bash -c "$traffic; ! : </dev/null/x; sleep 0.01"
run ftctl report all.dat -e tcp_connect
same "$(fields)" 'port=8080 asked=8080 six=::ffff:127.0.0.1 port=8081 asked=8081 six=::1'
run ftctl report all.dat -f json -e 'tcp_connect if port == 8080 && six != ::1'
same "$(events .fields)" '{"port":36895,"asked":8080,"six":"::ffff:127.0.0.1"}'
run ftctl report all.dat -e "$opener if retval == -ENOTDIR"
same "$(fields)" 'retval=-20(ENOTDIR)'
run ftctl report all.dat -e "$opener if retval > 0"
has out 'retval=0xffff'
lacks out 'retval=-'
run ftctl report all.dat -f json -e 'inet_sock_set_state if newstate == TCP_SYN_SENT && daddr == 127.0.0.2'
same "$(events '.fields | [.newstate, .daddr, .dport]')" '[2,[127,0,0,2],80]'
run ftctl count --input all.dat 'sys_exit_openat if ret == -ENOTDIR' --by ret:errno
same "$(table)" '1 -20(ENOTDIR)'
run ftctl count --input all.dat 'hrtimer_start if mode == HRTIMER_MODE_REL' --by mode
has out ' 1\(REL\)$'
run ftctl count --input all.dat 'sched_switch if prev_state & S | TASK_UNINTERRUPTIBLE' --by prev_state
has out ' 1\(S\)$'
lacks out '\(R'
run ftctl count --input all.dat 'kmalloc if gfp_flags == GFP_KERNEL|__GFP_ZERO' --by gfp_flags
has out '^ *[1-9][0-9]*  [0-9]+\(GFP_KERNEL\|__GFP_ZERO\)$'
run ftctl count --input all.dat 'tcp_connect if port == 8080' --by port,stored=port:u16
same "$(table)" '1 8080 36895'
refuses 'daddr is an address of IPv4, and ::1 is one of IPv6' ftctl report all.dat -e 'inet_sock_set_state if daddr == ::1'
refuses 'newstate has no value named TCP_CLOSED' ftctl report all.dat -e 'inet_sock_set_state if newstate == TCP_CLOSED || newstate == 1'
has err 'did you mean TCP_CLOSE'
refuses 'daddr is no number, so it cannot be read as u32' ftctl count --input all.dat inet_sock_set_state --by daddr:u32
refuses "pid is the task's here, and takes no type" ftctl count --input all.dat inet_sock_set_state --by pid:x32
refuses 'daddr has 4 bytes' ftctl count --input all.dat inet_sock_set_state --by daddr:ipv6

refuses 'a struct sockaddr has more than an address' ftctl trace 'syscall:connect uservaddr:ipv6'
refuses 'port is a field of the probe' ftctl count "k:tcp_connect port=$socket.skc_num" --by port:be16

# A lasting probe keeps its types, and the kernel alone tests them.
run ftctl probe add --instance names --enable --name names "k:tcp_connect port=$socket.skc_dport six=$socket.skc_v6_daddr if port > 1000 && six == ::/120"
start ftctl trace 'ftctl:names if port <= 80'
bash -c "$traffic"
finish
same "$(fields)" 'port=80 six=::ffff:127.0.0.2'
run ftctl stream --instance names -n 1
same "$(fields)" 'port=8081 six=::1'
rmdir "$TRACING/instances/names"
run ftctl probe rm ftctl:names
