# What `packet` refuses before it arms anything.
[[ $(uname -m) == x86_64 ]] || unsupported "the descriptions are of x86-64"
# shellcheck source=tests/kernels/described.sh
source "$TESTS/kernels/described.sh"

refuses "bad filter 'udp port': .*syntax error" ftctl packet udp port
refuses 'illegal port number 70000' ftctl packet port 70000
refuses 'expression rejects all packets' ftctl packet tcp and udp
refuses 'looks 97 bytes into the packet, and only 96 are fetched' ftctl packet 'ip[96] == 1'
refuses 'looks 124 bytes' ftctl packet 'udp[100:4] == 1'
exits 2 ftctl packet --summary -f pcapng
has err 'has no bytes to write as pcapng'

machine_make 6.12 machine
cd machine || exit
run described packet 'ip[95] == 1'
run described packet $' udp\r\n' port 53
mv out spaced
run described packet 'udp port 53'
same "$(<out)" "$(<spaced)"
refuses 'starts from skb, and not from sk' described packet --field 'sk->sk_mark'
refuses 'no member.*marc' described packet --field 'skb->marc'
refuses 'two fields are named a' described packet --field 'a=skb->mark a=skb->len'
refuses 'matches no function that takes a packet' described packet --only vfs_read
refuses 'if it is in a module, load that first' described packet --only ip_rcv,vxlan_rcv
refuses 'only udp_rcv matches no function' described packet --only udp_rcv --skip 'udp*'
FTCTL_WITHOUT=btf refuses "needs the kernel's types" described packet udp
refuses 'such as its direction' described packet inbound
