# shellcheck shell=bash
# Three network namespaces for the cases of `ftctl packet`. They stay until the guest ends.
#
#   a  a0 10.0.1.1 fd01::1 --- ra .254  r  rb .254 --- b0 10.0.2.1 fd02::1  b     rb's MTU is 1280
#      vx 10.0.4.1 ------------------- VXLAN ---------- vx 10.0.4.2
#      a5 10.0.5.1 -- VLAN 5 -- r5 .2
#      br0 10.0.3.1, a bridge with the ports p1 and p2, whose peers are q1 in r and q2 in b

send() { "$PROGRAMS/sender" -N a "$@"; }

network_make() {
	[[ ! -e /run/netns/b ]] || return 0
	modprobe -a veth bridge vxlan 8021q nf_tables nft_chain_nat nft_nat
	ip -batch - <<-'IP'
		netns add a
		netns add r
		netns add b
		link add a0 address 2:0:0:0:1:1 netns a type veth peer name ra address 2:0:0:0:1:fe netns r
		link add b0 address 2:0:0:0:2:1 netns b mtu 1280 type veth peer name rb netns r mtu 1280
		link add p1 netns a type veth peer name q1 netns r
		link add p2 netns a type veth peer name q2 netns b
	IP
	ip netns exec r bash -ec 'cd /proc/sys/net
		echo 1 >ipv4/ip_forward; echo 1 >ipv6/conf/all/forwarding; echo 1 >ipv4/conf/ra/rp_filter
		echo 0 >ipv6/conf/ra/accept_dad; echo 0 >ipv6/conf/rb/accept_dad
		nft -f -' <<-'NFT'
			table ip guard {
				chain early { type filter hook forward priority -10; }
				chain listed { udp dport 7015 drop; }
				chain gate { type filter hook forward priority 0; udp dport 7003 drop; udp dport 7015 jump listed; }
				chain rewrite { type nat hook prerouting priority -100; udp dport 7004 dnat to 10.0.2.1:5353; }
			}
		NFT
	ip -n r -batch - <<-'IP'
		address add 10.0.1.254/24 dev ra
		address add 10.0.2.254/24 dev rb
		address add fd01::fe/64 dev ra nodad
		address add fd02::fe/64 dev rb nodad
		link set ra up
		link set rb up
		link set q1 up
		link add link ra name r5 up type vlan id 5
		address add 10.0.5.2/24 dev r5
		address add 10.0.3.2/24 dev q1
		neighbour add 10.0.2.1 lladdr 2:0:0:0:2:1 dev rb
	IP
	ip -n a -batch - <<-'IP'
		link add br0 type bridge
		link add vx mtu 1200 type vxlan id 1 remote 10.0.2.1 dstport 4789
		link set p1 master br0 up
		link set p2 master br0 up
		address add 10.0.1.1/24 dev a0
		address add 10.7.7.7/32 dev a0
		address add fd01::1/64 dev a0 nodad
		address add 10.0.3.1/24 dev br0
		address add 10.0.4.1/24 dev vx
		link set a0 gso_max_segs 1 up
		link add link a0 name a5 up type vlan id 5
		address add 10.0.5.1/24 dev a5
		link set br0 up
		link set vx up
		neighbour add 10.0.1.254 lladdr 2:0:0:0:1:fe dev a0
		ntable change name arp_cache dev a0 retrans 60000
		route add default via 10.0.1.254
		route add default via fd01::fe
	IP
	ip netns exec a nft 'table bridge ports { chain first { type filter hook prerouting priority 0; udp dport 7017 drop; }; }'
	ip -n b -batch - <<-'IP'
		link add vx mtu 1200 type vxlan id 1 remote 10.0.1.1 dstport 4789
		address add 10.0.2.1/24 dev b0
		address add fd02::1/64 dev b0 nodad
		address add 10.0.4.2/24 dev vx
		link set b0 up
		link set q2 up
		link set vx up
		route add default via 10.0.2.254
		route add default via fd02::fe
	IP
	# Once these have connected, the other neighbours are known.
	for address in 10.0.2.1 fd02::1 10.0.4.2; do send -T -l b "$address" 6000; done
	send -T -l r 10.0.5.2 6000
}

netns_of() { stat -Lc %i "/run/netns/$1"; }

network_make
