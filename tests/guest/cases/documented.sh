# kernels: 6.1
# Runs the commands that follow a prompt in the README and the tutorial, on the files that those
# show. What they print must have the words that the pages show, and the answers that they draw.
uncached_file
mkdir /mnt/disk/documented
ln /mnt/disk/file /mnt/disk/documented/file
trap 'rm -rf /mnt/disk/documented; case_end' EXIT
cd /mnt/disk/documented || exit
pages=("$TESTS/../README.md" "$TESTS/../docs/tutorial.md")

# A fenced block is a file, and its first line a comment with its name.
awk '/^```./ { getline; file = $2 } /^```$/ { file = "" } file { print >file }' "${pages[@]}"
awk '/^    [#$] / { print substr($0, 7) >"commands"; shown = "shown." ++n; printf "" >shown; next }
	/^[^ ]/ { shown = "" } shown { print >shown }' "${pages[@]}"

# The board is a folder here, and holds only what was copied to it.
mkdir -p build/package
ln -s "$(command -v ftctl)" build/package/ftctl-x86-64
scp() { install -D "$1" "board${2#root@board:}"; }
ssh() { PATH=$PWD/board/usr/local/bin /bin/sh -c "${*:2}"; }

# The names of fields and columns. Tasks, numbers and buckets differ from run to run.
words() { { grep -Eo '\<[a-z_]+=|\<(object|value):|\<[A-Z]{4,}\>|^ *@[a-z]*[:[]' "$1" || (($? == 1)) || fail "cannot search $1"; } | tr -d ' ' | sort -u; }

mapfile -t commands <commands
for index in "${!commands[@]}"; do
	shown=shown.$((index + 1))
	status=0
	# ftctl exits as its command does, and that mount is meant to fail.
	[[ ${commands[index]} != *size=abc* ]] || status=32
	exits $status eval "${commands[index]}"
	cat out >>all
	[[ $(<"$shown") != *[a-z]* ]] && continue
	[[ ${commands[index]} == 'ftctl report -n'* ]] && has out ' sched_(switch|wakeup): ' && continue
	missing=$(comm -13 <(words out) <(words "$shown"))
	[[ ! $missing ]] || fail "${commands[index]} did not print: $missing"
done

has all ' submit_bio <-.* value:0x3000$'
has all 'filename="/etc/debian_version"'
has all '^@\[cksum\]: [0-9]{5}$'
has all '^ +[0-9]+ +2560 +dd +WS$'
has all '^name="data"$'
has all '^ +[0-9]+ +51[0-9]{2} +/shop/backup$'
has all '^ +40 +2621440 +dd +archive$'
lacks all 'access\.log'
has all '^ *[0-9.]+% +[89][0-9.]+%  word_is_known$'
# Nine naps of 100 ms, whose timers start before the task leaves the CPU.
has all '% .* (8[6-9][0-9]ms|9[0-9]{2}ms|1\.[0-9]+s) .* do_nanosleep \[kernel\]$'
has words.svg progress_save
has all 'item="espresso" price=200$'
has all 'value:0xc8 -> 0x0 between order_label and order_ship$'
has all ' mount: EINVAL from shmem_parse_one$'
has all '> 127.0.0.1:5353, dropped: NETFILTER_DROP .* table guard, chain gate$'
has all '> 127.0.0.1:5354, dropped: NO_SOCKET '
has all '^@bytes: 1310720$'
has board.json '"ph":"X"'
has all '^words;words\+0x.*;usleep;.* 3$'
has all '^words;_start;.*;main;progress_save;usleep;.* 3$'
