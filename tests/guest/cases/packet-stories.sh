# Packets with known stories, each to a port of its own, in one capture.
# shellcheck source=tests/guest/network.sh
source "$TESTS/guest/network.sh"

start ftctl packet -v -f json --field 'skb->mark' dst portrange 7001-7020
send -m 5 10.0.2.1 7001
send -l b -F -n 8 -s 1000 10.0.2.1 7002
send 10.0.2.1 7003
send -l b -p 5353 10.9.9.9 7004
send -f 10.7.7.7 10.0.2.1 7005
send -t 1 10.0.2.1 7006
send fd02::1 7008
send -l b -s 300 -g 100 10.0.2.1 7009
send -l b -s 1400 10.0.2.1 7010
send 10.0.4.2 7011
send -T -l b -n 3 -s 50 10.0.2.1 7012
send 10.0.3.255 7013
send -T -l b -s 4000 10.0.4.2 7014
send 10.0.2.1 7015
send 10.0.5.2 7016
"$PROGRAMS/sender" -N r 10.0.3.255 7017
send -D -s 1400 10.0.2.1 7007
finish
if kernel_has 'hist triggers'; then has err 'packets in the kernel'; else has err 'packets in user space'; fi
has out '"type":"summary".*"lost":0'

# One run of jq makes a file for each port, with a line for each step of the packets first sent to it.
jq -rs 'map(select(.type == "packet")) | group_by(.id)[] | .[0].dport as $port | .[] |
	"\($port) \(.id) \(.func) \(.proto) \(.src):\(.sport) \(.dst):\(.dport) len=\(.len) ttl=\(.ttl) \(.dev) \(.netns)" +
	" flags=\(.tcp_flags) frag=\(.frag_offset),\(.more_frags) vlan=\(.vlan) jump=\(.jump)" +
	" copy=\(.copy) \(.hook)/\(.table)/\(.chain) mark=\(.fields[]) into=\(.merged_into) drop=\(.drop) end=\(.end)"' out |
	awk '{ print >$1 }'
cat 70?? >out
a=$(netns_of a) r=$(netns_of r) b=$(netns_of b)

# story PORT PACKETS: that many were followed, and its steps are now in the file out.
story() {
	cp "$1" out
	same "$(cut -d ' ' -f 2 out | uniq | wc -l)" "$2"
}

# dropped REASON FUNCTION [REST]: so says the last step. Without reasons, the kernel gives the function.
dropped() {
	local reason=$1
	grep -q ' reason;' "$TRACING/events/skb/kfree_skb/format" || reason=$2
	tail -n 1 out >last
	has last "^[0-9]+ [0-9]+ ($2) .*${3:-}.* drop=($reason) end=true$"
}

# passes FUNCTION...: its steps have these, in this order.
passes() {
	local pattern=" ${*/%/ .*}"
	[[ " $(cut -d ' ' -f 3 out | paste -sd ' ' | sed 's/ /  /g') " =~ $pattern ]] || fail "it did not pass $*"
}

story 7001 1
passes __ip_local_out __dev_queue_xmit netif_receive_skb ip_rcv ip_forward ip_output ip_rcv ip_local_deliver udp_rcv
has out " __ip_local_out udp 10.0.1.1:40000 10.0.2.1:7001 len=41 ttl=64 null $a .* mark=5 "
has out " ip_forward udp 10.0.1.1:40000 10.0.2.1:7001 len=41 ttl=64 ra $r .* mark=0 "
has out " udp_rcv udp 10.0.1.1:40000 10.0.2.1:7001 len=41 ttl=63 b0 $b "
dropped NO_SOCKET '__udp4_lib_rcv|udp_rcv' "10.0.2.1:7001 len=41 ttl=63 b0 $b"
same "$(grep -c 'drop=null end=null' out)" $(($(wc -l <out) - 1))

story 7002 8
same "$(grep -c end=true out)" 8
has out ' (consume_skb|skb_attempt_defer_free) udp 10.0.1.1:40000 10.0.2.1:7002 len=1028 .* drop=null end=true'
has out ' drop=(SOCKET_RCVBUFF|udp_queue_rcv_one_skb) end=true'

story 7003 1
has out ' nft_do_chain .* forward/guard/early '
dropped NETFILTER_DROP 'nf_hook_slow|nft_do_chain' " $r .* forward/guard/gate "

story 7004 1
has out " ip_rcv udp 10.0.1.1:40000 10.9.9.9:7004 len=41 ttl=64 ra $r "
has out " udp_rcv udp 10.0.1.1:40000 10.0.2.1:5353 len=41 ttl=63 b0 $b "
passes nf_nat_manip_pkt ip_forward __udp_enqueue_schedule_skb '(consume_skb|skb_attempt_defer_free)'
lacks out 'drop=[^n]'

story 7005 1
dropped IP_RPFILTER 'ip_rcv_finish_core' " 10.7.7.7:40000 .* ra $r "
story 7006 1
dropped IP_INHDR ip_forward " ttl=1 ra $r "
story 7007 1
dropped PKT_TOO_BIG ip_forward " len=1428 .* ra $r "

story 7008 1
passes __ip6_local_out ipv6_rcv ip6_forward ip6_input udpv6_rcv
dropped NO_SOCKET '__udp6_lib_rcv|udpv6_rcv' "udp fd01::1:40000 fd02::1:7008 len=61 ttl=63 b0 $b"

# Segments.
story 7009 1
has out ' __ip_local_out .* len=328 '
same "$(grep -c ' __udp_enqueue_schedule_skb .* len=128 .* copy=[1-3] ' out)" 3
lacks out 'drop=[^n]'

# Fragments, of which the second has no ports.
story 7010 1
has out " ip_rcv udp 10.0.1.1:null 10.0.2.1:null len=172 .* $b .* frag=1256,false "
has out " udp_rcv udp 10.0.1.1:40000 10.0.2.1:7010 len=1428 .* $b "
lacks out 'drop=[^n]'

story 7011 1
has out " ip_forward udp 10.0.1.1:[0-9]+ 10.0.2.1:4789 len=91 .* ra $r "
dropped NO_SOCKET '__udp4_lib_rcv|udp_rcv' "10.0.4.1:40000 10.0.4.2:7011 len=41 ttl=64 vx $b"

# Small writes join in the socket's queue, and segments in GRO.
cp 7012 out
has out ' __ip_local_out tcp .* flags=S '
has out ' kfree_skb_partial tcp .* into=[0-9]+ drop=null end=true'
cp 7014 out
has out " ip_forward udp .*:4789 len=1250 .* copy=2 "

has out ' skb_gro_receive tcp 10.0.4.1:.* into=[0-9]+ drop=null end=true'

story 7013 1
passes br_flood
has out " netif_receive_skb .* q1 $r "
has out " netif_receive_skb .* q2 $b "
has out ' copy=1 '

story 7015 1
dropped NETFILTER_DROP 'nf_hook_slow|nft_do_chain' 'jump=listed .* forward/guard/gate '

story 7016 1
has out " netif_receive_skb .* ra $r .* vlan=5 "
has out " ip_rcv .* r5 $r .* vlan=null "

# A bridge runs its first hook itself.
story 7017 1
has out " p1 $a .* prerouting/ports/first .* drop=(NETFILTER_DROP|br_handle_frame) "
