# What is no usable program gets a message, and never a crash.
file=$PROGRAMS/matrix/gcc-O2-bfd-pie
printf '#!/bin/sh\n' >script
mkdir folder
: >empty
mkfifo pipe
head -c 5000 "$file" >truncated
patched() {
	cp "$file" "$1"
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
patched foreign 18 '\x15'

for pair in 'script:is a script' 'folder:is a folder' 'empty:not an ELF' 'truncated:cut short|truncated|damaged' \
	'foreign:processor|architecture' 'absent:No such file|cannot find' 'pipe:not a'; do
	refuses "${pair#*:}" ftctl usdt list "./${pair%%:*}"
	refuses "${pair#*:}" ftctl trace --dry-run "u:./${pair%%:*}:main"
done
for board in arm64 armhf riscv64; do
	refuses "built for $board" ftctl trace --dry-run "usdt:$PROGRAMS/$board:tick"
done

# One bad file, or one bad note, does not hide the others.
refuses 'is a script' ftctl usdt list ./script "$file"
has out numbers
sites=$(ftctl usdt list -f json "$file" | wc -l)
notes=0x$(readelf -SW "$file" | sed -En 's/.*\.note\.stapsdt +NOTE +[0-9a-f]+ ([0-9a-f]+).*/\1/p')
patched bad-note $((notes + 20)) '\xff\xff\xff\xff'
refuses 'USDT note [0-9]+ is damaged' ftctl usdt list -f json ./bad-note
same "$(wc -l <out)" $((sites - 1))

# Seeded damage in the headers, the notes, DWARF and the symbol tables.
RANDOM=1
size=$(stat -c %s "$file")
for round in {1..120}; do
	patched damaged $((round % 3 ? size - 1 - RANDOM % 9000 : RANDOM % 900)) "\\x$((RANDOM % 90 + 10))\\xff"
	for command in 'usdt list ./damaged' 'trace --dry-run u:./damaged:handle usdt:./damaged:*'; do
		read -ra words <<<"$command"
		status=0
		ftctl "${words[@]}" >out 2>err || status=$?
		((status <= 1)) || fail "status $status in round $round"
	done
done

# Bad input costs no file of the user's. Good input replaces it, even with nothing.
recording=$TESTS/host/data/first.dat
echo 'no trace' >prose
for line in 'report prose' 'report absent' "report $recording nonesuch" "report -f json $recording nonesuch" \
	"report -f chrome $recording nonesuch" "report -f json --filter nonesuch==1 $recording"; do
	read -ra words <<<"$line"
	echo precious >old
	exits 1 ftctl "${words[@]}" -o old
	same "$(<old)" precious
done
run ftctl report -o old --from 999999 "$recording"
same "$(wc -c <old)" 0
seq 100000 >old
run ftctl report -o old "$recording"
same "$(<old)" "$(ftctl report "$recording" 2>err)"
