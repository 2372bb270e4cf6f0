# Scripts that need no kernel: against what bpftrace printed, the newer spellings, and bad input.
for script in "$TESTS"/compat/scripts/*.bt; do
	grep -Eq '^// command|kaddr|struct list_head' "$script" || script_check "$(basename "$script" .bt)"
done

# gives SCRIPT OUTPUT [ARGUMENT...]
gives() {
	run ftctl run -q -e "$1" "${@:3}"
	same "$(grep . out | paste -sd '|')" "$2"
}
gives 'begin { @m[(1, "a")] = 2; print(has_key(@m, 1, "a")); print(@m[1, "a"]); print(delete(@m, (1, "a"))); print(len(@m)); exit() }' 'true|2|true|0'
gives 'BEGIN { @m[1] = 10; @m[2] = 20; for ($p : @m) { @sum += $p.0 * $p.1 } for $i : 0..3 { print($i) } clear(@m); exit() }' '0|1|2|@sum: 50'
gives 'BEGIN { let $x: uint8 = 257; if $x == 1 { let $x = "inner"; print($x) } print(($x, 2ms, 1_000)); exit() }' 'inner|(1, 2000000, 1000)'
gives 'macro twice(x) { $y = x; $y + x } macro bump($v, @m) { $v++; @m[$v] = count() } BEGIN { $y = 1; bump($y, @c); print(twice($y + 1)); print($y); exit() }' '6|2|@c[2]: 1'
gives 'config = { max_strlen = 8; print_maps_on_exit = false } let @a = hash(5); BEGIN { @a[1] = 1; printf("%d%% %s %d\n", getopt("n", 1), getopt("s", "x"), getopt("on")); exit() }' '5% x 1' -- --n=5 --on
gives 'BEGIN { print(@later + 1); @c = count(); print(@c > 0); clear(@later); exit() } END { @later = 4; clear(@later) }' '1|1|@c: 1'
gives 'struct s { char a; int b:3, c:30; union { long l; short h[3]; }; }; BEGIN { print((sizeof(struct s), offsetof(struct s, h))); exit() }' '(16, 8)'
gives 'BEGIN { print((strstr("hello", "ll"), strstr("a", "b"), signal_name(SIGUSR1), signal_name(0), syscall_name(424), syscall_name(-1))); exit() }' '(2, -1, SIGUSR1, 0, pidfd_send_signal, -1)'
exits 1 ftctl run -q -e 'BEGIN { assert(1, "holds"); print(1); assert(1 > 2, "too small"); print(2) } END { print(3) }'
same "$(grep . out | paste -sd '|') $(grep assertion err)" '1|3 ftctl: assertion failed: too small'
gives 'BEGIN { $a = (uint8)1; let $b: typeof($a) = 258; print(($b, (typeof($a))515, sizeof(typeof($a)))); exit() }' '(2, 3, 1)'
refuses 'nothing can be cast to double' ftctl run -e 'BEGIN { print((double)1) }'
gives 'BEGIN { $a = (uint8[4])0x0100007f; print(($a, ntop($a), (int16[])(uint32)0xffff0002)); exit() }' '([127,0,0,1], 127.0.0.1, [2,-1])'
gives 'BEGIN { print((str($1 + 2), str($1 + 9), str($1 + 1, 2))); exit() }' '(llo, , el)' hello
run ftctl run -e 'BEGIN { @h = hist(5, 2); @h = hist(13, 2); @l = lhist(97, 0, 98, 24); exit() }'
has out '^\[5\] +1 '
has out '^\[12, 14\) +1 '
has out '^\[96, 98\) +1 '
exits 7 ftctl run -e 'interval:10ms { exit(7) }'
gives 'BEGIN { $x = -8; $x /= 2; print(($x, -8 / 2, 8 / 2)); exit() }' '(9223372036854775804, 9223372036854775804, 4)'
has err '2 divisions took a number below 0'

run ftctl run -e 'BEGIN { warnf("mild"); exit() }'
has err mild
run ftctl run --no-warnings -e 'BEGIN { warnf("mild"); errorf("grave"); exit() }'
lacks err mild
has err grave
# The script reads its own output, which only -B has written by then.
gives 'BEGIN { print("a"); cat("out"); exit() }' 'a|a' -B line
gives 'BEGIN { print("a"); cat("out"); exit() }' 'a' -B full
exits 2 ftctl run -B lines -e 'BEGIN { exit() }'

printf '\xef\xbb\xbf#!/usr/bin/env bpftrace\r\n#define N \\\r\n 4\r\nBEGIN\r\n{\r\n\tprint(N); // four\r\n\texit();\r\n}\r\n' >windows.bt
run ftctl run -q windows.bt
same "$(head -n 1 out)" 4

# rejects PATTERN SCRIPT
rejects() { refuses "$1" ftctl run -e "$2"; }
rejects "^ftctl: -e:2:9: expected a value, not ';'" $'BEGIN {\n\t$x = 1+;\n}'
same "$(tail -n 1 err)" '            ^'
rejects 'curly quote' 'BEGIN { printf(“a”) }'
rejects '1:22: @m holds an integer, and this is a string' 'BEGIN { @m = 1; @m = "a" }'
rejects 'has the key an integer elsewhere, and no key here' 'BEGIN { @m[1] = 1; @m = 2 }'
rejects 'did you mean @start' 'BEGIN { @start = 1; print(@strat) }'
rejects 'takes 2 values, and gets 1' 'BEGIN { printf("%d %d", 1) }'
rejects 'did you mean printf' 'BEGIN { prinft("") }'
rejects 'needs --unsafe' 'BEGIN { system("true") }'
rejects '1:1: hardware probes cannot be run' 'hardware:cache-misses:1000 { @ = count() }'
rejects 'signal\(\) cannot be run' 'BEGIN { signal(9) }'
rejects '1:39: .*changes in a loop' 'BEGIN { $p = 1 << 40; while ($p) { $p=*$p } }'
rejects '1:50: .*the kernel cannot repeat' 'BEGIN { $p = (uint64 *)(1 << 40); $n = *$p; $x = *($p + $n / 3) }'
rejects 'three sums or saved pointers in a row' 'BEGIN { $p = (uint64 *)(1 << 40); $q = $p + *$p; $q += *$q; $x = *($q + *$q) }'
rejects 'only one of its two values' 'BEGIN { $p = (uint64 *)(1 << 40); $x = *(*$p + *($p + *$p)) }'
rejects 'a loop is written: for' 'BEGIN { for ($i = 0; $i < 3; $i++) { } }'
rejects 'may take 10000000 steps' 'BEGIN { while (1) { } }'
rejects 'nested too deeply' "BEGIN { \$x = $(printf '(%.0s' {1..300})1 }"
rejects 'call itself' 'macro m() { m() + 1 } BEGIN { m() }'
rejects 'over 1000000 parts' 'BEGIN { unroll(1000) { unroll(1000) { @a++ } } }'
refuses 'did you mean opensnoop' ftctl run opensnop
refuses 'too large' ftctl run /dev/zero
run ftctl run --tools
same "$(cut -d' ' -f1 out | paste -sd ' ')" 'disksnoop execsnoop irqcount opensnoop runqlat synctiming tcpconnect'
