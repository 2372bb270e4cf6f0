# Every function that takes an sk_buff, for `objtrace` and for `packet`.
send=("$PROGRAMS/sender" 127.0.0.1 7001)
# The first packet also has its neighbour resolved.
"${send[@]}"
path() { events 'select(.end | not) | .func'; }

run ftctl objtrace -f json --count 1 k:ip_send_skb 'skb->len' -- "${send[@]}"
has out '"func":"eth_type_trans","caller":"loopback_xmit.*":55\}'
lacks err 'refuses to probe'
by_default=$(path)
echo "result: objtrace shows $(wc -w <<<"$by_default") steps"

# A terminal is shown how far the arming and the removal have got.
script -qec "ftctl objtrace --only 'tcp_*' k:ip_send_skb 'skb->len' -- true" /dev/null </dev/null >out
has out '(Defining probes|Arming): [0-9]+%'
has out 'Removing probes: [0-9]+%'

# Globs must show what a kprobe at each function shows.
if kernel_has fprobes; then
	FTCTL_WITHOUT=fprobe run ftctl objtrace -f json --count 1 k:ip_send_skb 'skb->len' -- "${send[@]}"
	same "$by_default" "$(path)"
fi

run ftctl packet -f json --all-functions udp port 7001 -- "${send[@]}"
has out '"func":"loopback_xmit","proto":"udp","src":"127.0.0.1","sport":40000,"dst":"127.0.0.1","dport":7001,"len":41,"dev":"lo"'
same "$(events 'select(.end | not) | .func | select(test("^(loopback_xmit|eth_type_trans|ip_rcv|udp_rcv)$"))')" \
	'"loopback_xmit" "eth_type_trans" "ip_rcv" "udp_rcv"'
echo "result: packet shows $(path | wc -w) steps"
