# One flow in a flood of others, the views, and the choice of places.
# shellcheck source=tests/guest/network.sh
source "$TESTS/guest/network.sh"
sender=("$PROGRAMS/sender" -N a)

# The others take the same buffers again and again.
run ftctl packet --summary --fail-on-loss --skip nft_do_chain -b 16M 'udp and host 10.0.2.1 and port 7001' -- \
	"${sender[@]}" -l b -n 5 -x 200 10.0.2.1 7001
has err '^ftctl: 5 packets, 0 lost'
same "$(grep -v '^ ' out)" '5 packets, freed'
same "$(grep -c '^    ip_rcv$' out)" 2
has out '^    netif_receive_skb$'

run ftctl packet --drops --skip 'nf_*,net*' --at k:fib_table_lookup --at k:ip_route_input_noref net 10.0.0.0/16 and udp -- \
	bash -c "${sender[*]} -l b -p 5353 10.9.9.9 7004; ${sender[*]} 10.0.2.1 7003; ${sender[*]} -l b 10.0.2.1 7001"
same "$(grep -c ^packet out)" 1
has out '^packet [0-9]+ at [0-9.]+: udp 10.0.1.1:40000 > 10.0.2.1:7003, dropped.* hook forward, table guard, chain gate$'
has out ' us  sender-[0-9]+ \[000\] +__ip_local_out udp 10.0.1.1:40000 > 10.0.2.1:7003 len:41 ttl:64 netns:[0-9]+$'
has out ' ip_route_input_noref$'
has out ' fib_table_lookup$'
lacks out ' netif_receive_skb'

# The first waits in its socket while the task sends and reads a stranger, which is none of its steps.
run ftctl packet -f json --only __copy_skb_header,udp_rcv --at k:udp_recvmsg dst port 7001 or dst port 7013 -c \
	"${sender[*]} -l b -n 2 -x 1 10.0.2.1 7001; ${sender[*]} 10.0.3.255 7013"
same "$(events 'select(.id == 1 and (.end | not)) | .func')" '"udp_rcv"'
has out '"id":3,"func":"__copy_skb_header"'

run ftctl packet --only ip_rcv vlan 5 and udp dst port 7001 -c "${sender[*]} 10.0.1.254 7001; ${sender[*]} 10.0.5.2 7001"
same "$(grep -c ^packet out)" 1
has out '^packet 1 .* > 10.0.5.2:7001, dropped'

# -n counts packets. A filter on Ethernet addresses is first tested at a device.
start ftctl packet -n 1 --only 'ip_rcv*,udp_rcv,__dev_queue_xmit' ether src 2:0:0:0:1:1 and udp
send -l b -n 3 -p 5353 10.9.9.9 7004
wait "$capture"
same "$(awk 'NR > 1 { print $5 }' out | grep -Ev 'ip_rcv_|consume|free' | paste -sd ' ')" \
	'__dev_queue_xmit ip_rcv __dev_queue_xmit ip_rcv udp_rcv'
has out ' dst:10.9.9.9:7004 -> 10.0.2.1:5353'
has out ' ip_rcv_(core|finish)'

# Only one is sent by that process after it has changed its folder.
mkfifo go
(read -r _ <go && "${sender[@]}" 10.0.2.1 7001 && cd / && "${sender[@]}" 10.0.2.1 7002) &
start ftctl packet -f json -p $! --start syscalls:sys_enter_chdir udp
cd .
send 10.0.2.1 7005
echo >go
wait "$capture"
same "$(events 'select(.end) | .dport')" 7002

# The sender keeps to CPU 0.
run ftctl packet -C 1 udp -- "${sender[@]}" 10.0.2.1 7001
has err "no packet passed the filter"

# The kernel can test none of this filter, so every buffer is recorded.
run ftctl packet -v -f pcapng --only udp_rcv,ip_forward 'len == 119' -c "echo chatter; ${sender[*]} -s 77 10.0.2.1 7001"
mv out way.pcapng
has err '^chatter$'
has err 'in user space'
run tcpdump -nr way.pcapng
same "$(grep -c ' IP 10.0.1.1.40000 > 10.0.2.1.7001: ' out) $(wc -l <out)" '3 3'
grep -aq 'packet 1: udp_rcv udp 10.0.1.1:40000 > 10.0.2.1:7001 len:105 ttl:63 dev:b0 netns:' way.pcapng

# The kernel drops an answer to ping, once the raw socket has its clone.
run ftctl packet --drops --only icmp_rcv icmp -- ip netns exec a busybox ping -c 1 10.0.2.1
has out '^packet .* icmp 10.0.2.1 > 10.0.1.1, dropped.* \(1 of 2 buffers\)$'
has out ' icmp_rcv icmp 10.0.2.1 > 10.0.1.1 type:0 code:0 '

# A packet that waits for ARP while records are lost cannot be followed further.
start ftctl packet -f json -b 16K udp
send 10.0.1.77 7001
await grep -q neigh_resolve_output out
kill -STOP "$capture"
send -l b -n 100 10.0.2.1 7001
kill -CONT "$capture"
finish
ip -n a neighbour flush to 10.0.1.77
has out '^\{"type":"gap","id":1\}$'
has out '"type":"summary".*"lost":[1-9]'
has err 'stopped following [0-9]+ packet'
