# The limits of docs/limits.md: past each the refusal is quick, and just below them the job is done.
# The sanitizers need more address space than the cap allows, so this runs the plain build.
plain=$PROGRAMS/../src/ftctl
capped() { (ulimit -v 262144 -t 5 && exec timeout 60 "$plain" "$@"); }

# repeat COUNT TEXT: each # in the text becomes the number of the round, and each ^ the one before.
repeat() {
	TEXT=$2 awk -v count="$1" 'BEGIN {
		parts = split(ENVIRON["TEXT"], part, /[#^]/); signs = ENVIRON["TEXT"]; gsub(/[^#^]/, "", signs)
		for (i = 1; i <= count; i++)
			for (k = 1; k <= parts; k++)
				printf "%s%s", part[k], k == parts ? "" : substr(signs, k, 1) == "#" ? i : i - 1
	}'
}

# Scripts.
rejects() { refuses "$1" capped run -q - <<<"$2"; }
gives() {
	run capped run -q - <<<"$2"
	same "$(head -n 1 out)" "$1"
}
long=$(repeat 16384 a)
refuses 'may have 1 MiB' capped run /dev/zero
rejects 'may have 255 characters' "BEGIN { \$$(repeat 255 a) = 1 }"
rejects 'may have 16384 bytes' "BEGIN { print(\"a$long\") }"
gives 16384 "BEGIN { print(strlen(\"$long\")); exit() }"
rejects 'limit is 256 levels' "BEGIN $(repeat 300000 '{')"
rejects 'limit is 1024 operations' "BEGIN { \$x = $(repeat 300000 1+)1 }"
rejects 'nested too deeply' "macro m(x) { m(x$(repeat 1000 +1)) } BEGIN { m(1) }"
rejects 'may have 64 parameters' "macro m($(repeat 65 'p#,')) { 1 } BEGIN { }"
rejects 'over 200000 tokens' $'#define A A A\nBEGIN { A }'
rejects 'over 1000000 parts' 'BEGIN { unroll(1000) { unroll(1000) { @a++ } } }'
rejects 'over 1000000 parts' 'BEGIN { unroll(1000) { unroll(240) { @a++ } } }'
rejects 'over 1000000 parts' "BEGIN { unroll(1000) { unroll(9) { printf(\"$(repeat 8000 %%)\") } } }"
rejects 'may have 2000 variables' "BEGIN { $(repeat 2001 '$v# = 1;') }"
gives 1 "BEGIN { $(repeat 2000 '$v# = 1;') $(repeat 200000 '$v1;') print(\$v1); exit() }"
rejects 'used before it is assigned' "BEGIN { $(repeat 2000 '$v# = 1;') $(repeat 100000 '$w;') }"
rejects 'no builtin or constant' "BEGIN { $(repeat 50000 'N#;') }"
rejects 'cannot open' "uprobe:$(repeat 1000000 /)x/x:main { }"
rejects 'may have 4096 parts' "BEGIN { \$t0 = 1; $(repeat 40 '$t# = ($t^, $t^);') }"
gives 1 "union u0 { char a; }; $(repeat 40 'union u# { union u^ a, b; };') BEGIN { print(sizeof(union u40)); exit() }"
rejects 'over 100000 members' "union u0 { char a; }; $(repeat 15 "union u# { $(repeat 9 'union u@;' | tr @ ^) };") BEGIN { print(((union u15 *)0)->b) }"
rejects 'may take 10000000 steps' 'BEGIN { while (1) { } }'
rejects 'may take 100000000 operations' 'BEGIN { $x = 0; while (1) { unroll(1000) { $x++ } } }'
rejects 'may take 100000000 operations' 'BEGIN { for $i : 0..1000 { @m[$i] = 1 } while (1) { zero(@m) } }'
rejects 'takes over 4 MiB' "BEGIN { \$s = \"$long\"; print(($(repeat 4000 '$s,'))) }"
rejects 'takes over 4 MiB' "BEGIN { \$s = \"$long\"; @m[$(repeat 30000 '$s,')] = 1 }"
rejects 'takes over 4 MiB' "BEGIN { \$s = \"$long\"; printf(\"$(repeat 4000 %s)\"$(repeat 4000 ',$s')) }"
rejects 'maps take over 128 MiB' 'BEGIN { for $i : 0..9000000 { @m[$i] = 1 } }'
rejects 'strings take over 128 MiB' 'BEGIN { while (1) { $t = (1, 2) } }'

# Probes and filters.
probe_refuses() { refuses "$1" capped trace --dry-run "u:$PROGRAMS/app:main $2"; }
probe_refuses 'at most 16384 characters' "$long"
probe_refuses 'at most 128 fields' "$(repeat 129 'a#=arg1 ')"
probe_refuses 'less nesting' "$(repeat 65 '*')arg1"
probe_refuses 'may have 64 steps' "argv$(repeat 65 '[0]')"
probe_refuses 'at most 4095 characters' "if $(repeat 500 'arg1==#||')arg1==0"
probe_refuses 'less nesting' "if $(repeat 65 '!')arg1==0"

# Text.
line='a-1 [000] 1.000001:'
refuses 'neither a trace.dat' capped report /dev/zero
repeat 1 "$line e: $(repeat 70000 a)"$'\n'"$line e: a=1"$'\n' >long.txt
refuses '1 line could not be read' capped report long.txt
repeat 20001 "$line e#: a=1"$'\n' >kinds.txt
refuses 'kinds.txt:20001: text may have 20000 kinds' capped report --filter 'a == 2' kinds.txt
repeat 3334 "$line e: $(repeat 60 'k#_@=1 ' | tr @ '#')"$'\n' >keys.txt
refuses 'keys.txt:3334: .* 200000 keys' capped report --filter 'k1_1 == 2' keys.txt
repeat 200 "$(repeat 19000 '[1]')"$'\n' >brackets.txt
refuses 'neither a trace.dat' capped report brackets.txt

# BTF.
truncate -s 65M huge.btf
refuses 'BTF may have 64 MiB' capped list --btf huge.btf 'struct file'

# trace.dat. words SIZE NUMBER...: as bytes, the least first.
words() {
	local number byte
	for number in "${@:2}"; do
		for ((byte = 0; byte < $1; byte++)); do printf '\\x%02x' $((number >> 8 * byte & 255)); done
	done
}
# copies COUNT ESCAPES
copies() { printf "$2%.0s" $(seq "$1"); }
# version_7 [ID FLAGS FILE]...
version_7() {
	printf '\x17\x08\x44tracing7\0\0\x08%bzstd\0\0%b' "$(words 4 4096)" "$(words 8 0)"
	for (( ; $#; )); do
		printf %b "$(words 2 "$1" "$2" 0 0)$(words 8 "$(stat -c %s "$3")")" && cat "$3"
		shift 3
	done
}
# zeros MIB: the sizes and the zstd frame of so many zeros, in blocks of one repeated byte.
zeros() {
	printf %b "$(words 4 $((6 + 32 * $1)) $(($1 << 20)))\x28\xb5\x2f\xfd\0\x58"
	copies $((8 * $1 - 1)) '\x02\0\x10\0' && printf '\x03\0\x10\0'
}
# buffer FLAGGED_AT PAGE_SIZE COUNT OFFSET STEP: the option that lists the CPUs of an instance.
buffer() {
	printf %b "$(words 2 3)$(words 4 $((22 + 20 * $3)))$(words 8 "$1")\0mono\0$(words 4 "$2" "$3")"
	for ((cpu = 0; cpu < $3; cpu++)); do printf %b "$(words 4 $cpu)$(words 8 $(($4 + cpu * $5)) "$5")"; done
}
dat_refuses() {
	version_7 "${@:2}" >made.dat
	refuses "$1" capped report made.dat
}
zeros 40 >section
dat_refuses 'over 64 MiB of formats' 19 1 section 20 1 section
{ printf %b "$(words 4 1000001)" && repeat 1000001 $'\n'; } >section
dat_refuses 'over 1000000 symbols' 19 0 section
{ printf %b "$(words 4 65537)" && head -c $((8 * 65537)) /dev/zero; } >section
dat_refuses 'over 65536 formats' 17 0 section
zeros 9 >section
dat_refuses 'over 8 MiB of notes' 0x4654 1 section
copies 1025 "$(words 2 3)$(words 4 22)$(words 8 0)\0mono\0$(words 4 4096 0)" >section
dat_refuses 'over 1024 instances' 0 0 section
{ buffer 0 $((1 << 20)) 65 0 1 && printf '\0\0'; } >section
dat_refuses 'over 64 MiB in one page of each' 0 0 section
# Each of 20 CPUs has one chunk of 16 MiB.
for _ in {1..20}; do printf %b "$(words 4 1)" && zeros 16; done >chunks
{ buffer 32 4096 20 48 530 && printf '\0\0'; } >section
dat_refuses 'the events of CPU [0-9]+ are' 3 1 chunks 0 0 section

# ELF: the count of segments is in the header.
cp "$PROGRAMS/workload" segments
printf %b "$(words 2 1171)" | dd of=segments bs=1 seek=56 conv=notrunc status=none
refuses 'has 1171 segments' capped usdt list segments

# Threads: 400,000 that end in a call which never returns, with and without the event of their end.
threads() {
	awk -v last="$1" 'BEGIN { for (i = 1; i <= 400000; i++) {
		head = sprintf("t%d-%d [000] ..... %d.000001:", i, i, i)
		print head, "sys_read(fd: 3, buf: 7ffc12345678, count: 1)"; print head, "sys_read -> 0x1"
		print head, "sys_exit(error_code: 0)"; if (last) print head, last } }'
}
roomy() { (ulimit -v "$1" && exec "$plain" "${@:2}"); }
threads 'sched_process_exit: pid=1' >ended.txt
same "$(roomy 65536 report -f chrome ended.txt | grep -c '^{"ph":"X","name":"sys_read"')" 400000
threads '' >threads.txt
same "$(roomy 262144 report -f chrome threads.txt | grep -c '^{"ph":"i","name":"sys_enter_exit"')" 400000
same "$(roomy 262144 report -f json threads.txt | wc -l)" 1200001
same "$(roomy 262144 report -f folded threads.txt | wc -l)" 1200000
has <(roomy 262144 report -f svg threads.txt) '</svg>'
{ cat threads.txt && echo 't1-1 [000] ..... 500000.000001: sys_exit -> 0x0'; } | sed "s/error_code: 0/&, a: $(repeat 60 z)/" |
	roomy 262144 report -f chrome -o /dev/null - 2>err
has err 'the oldest [0-9]+ are instants, and up to 1 of them should be slices'

# Running out of memory is an error. No part of an output stays, and an old file that is still whole does.
refuses '^ftctl: out of memory$' roomy 40000 report -f chrome -o timeline.json threads.txt
has err 'not complete, and is removed'
[[ ! -e timeline.json ]] || fail 'a part of the timeline is left'
echo old >kept
refuses '^ftctl: out of memory$' roomy 40000 report -f svg -o kept threads.txt
same "$(<kept)" old
refuses '^ftctl: out of memory$' roomy 40000 run -q -e 'BEGIN { for $i : 0..9000000 { @m[$i << 40] = 1 } }'
