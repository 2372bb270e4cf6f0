# `packet` must pick up the packets that tcpdump finds with the same filter.
filters=('not udp' 'arp or icmp' 'portrange 7200-7201 or icmp6' 'net 10.0.5.0/24' ip6 'greater 200'
	'tcp[tcpflags] & (tcp-syn|tcp-rst) == tcp-syn' 'ether src 2:0:0:0:0:1 and not ip6' 'ether broadcast'
	'not (port 7200 or ip6 or arp)' 'icmp[icmptype] == icmp-echo' 'udp[8:4] == 0 and len < 100'
	'vlan 5' 'vlan and udp' 'vlan 5 and tcp[tcpflags] == tcp-syn' 'arp or vlan 6')

# With no ARP and no address of its own making, the link carries only what is sent here.
modprobe -a veth 8021q macvlan
ip netns add one
ip netns add two
ip link add wire address 2:0:0:0:0:1 netns one type veth peer name wire address 2:0:0:0:0:2 netns two

# side_make NAMESPACE OWN_NUMBER OTHER_NUMBER
side_make() {
	ip netns exec "$1" bash -c 'echo 0 >/proc/sys/net/ipv4/icmp_ratemask'
	ip -n "$1" -batch - <<-IP
		link set wire arp off addrgenmode none
		link add link wire name tagged type vlan id 5
		link set tagged arp off addrgenmode none
		address add 10.0.0.$2/24 dev wire
		address add fd00::$2/64 dev wire nodad
		address add 10.0.5.$2/24 dev tagged
		link set wire up
		link set tagged up
		neighbour add 10.0.0.$3 lladdr 2:0:0:0:0:$3 dev wire
		neighbour add fd00::$3 lladdr 2:0:0:0:0:$3 dev wire
		neighbour add 10.0.5.$3 lladdr 2:0:0:0:0:$3 dev tagged
	IP
}
side_make one 1 2
side_make two 2 1
ip -n one -batch - <<-IP
	link add link wire name asking type macvlan
	link set asking arp on addrgenmode none
	address add 10.0.9.1/32 dev asking
	link set asking up
IP

send() { "$PROGRAMS/sender" -N one "$@"; }

# A socket listens for IPv6, whose errors the kernel would limit by the clock.
traffic() {
	local address
	send 10.0.0.2 7200
	send -s 500 10.0.0.2 7202
	send -l two fd00::2 7201
	send 10.0.5.2 7200
	send 10.0.0.255 7205
	for address in 10.0.0.2 10.0.5.2 fd00::2; do
		exits 1 ip netns exec one bash -c "echo >/dev/tcp/$address/7204"
		run ip netns exec one busybox ping -c 1 "$address"
	done
	exits 1 ip netns exec one busybox arping -c 1 -I asking 10.0.0.77
}

found() { tcpdump -nr all.pcap "$1" 2>/dev/null | wc -l; }
has_last() { [[ $(found 'udp port 9' || true) == 1 ]]; }

# A filter without `vlan` is also for the packets that have a tag.
wanted() {
	local others='not ether[36:2] == 9'
	if [[ $1 == *vlan* ]]; then
		found "$others and ($1)"
	else
		echo $(($(found "$others and ether[12:2] != 0x8100 and ($1)") + $(found "vlan and ($1)")))
	fi
}

# compare FILTER...: with a capture for each at once.
compare() {
	local i captures=() oracle
	: >listening
	ip netns exec two tcpdump -Z root --immediate-mode -U -i wire -w all.pcap 2>listening &
	oracle=$!
	await grep -q listening listening
	for ((i = 1; i <= $#; i++)); do
		start ftctl packet -f json --fail-on-loss -o "steps$i" --only net_dev_start_xmit "${!i}"
		captures+=("$capture")
		mv err "err$i"
	done
	traffic
	for capture in "${captures[@]}"; do finish; done
	send -l two 10.0.0.2 9
	await has_last
	kill "$oracle"
	wait "$oracle"
	for ((i = 1; i <= $#; i++)); do
		same "${!i}: $(grep -c '"func":"net_dev_start_xmit".*"dev":"wire"' "steps$i")" "${!i}: $(wanted "${!i}")"
		(($(wanted "${!i}") > 0)) || fail "no packet on the wire passes ${!i}"
		echo "result: $(wanted "${!i}") by ${!i}"
	done
}

for ((first = 0; first < ${#filters[@]}; first += 4)); do compare "${filters[@]:first:4}"; done
