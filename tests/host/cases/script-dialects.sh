# The new dialect, against what sid's bpftrace printed for the scripts that need no kernel.
folder=$TESTS/compat/scripts-new
cp "$folder/import-library.bt" .
count=0
for script in "$folder"/*.bt; do
	[[ ${script##*/} != kernel-* && ${script##*/} != trace-* ]] || continue
	script_record "$script" ftctl run --dialect new >out
	diff "${script%.bt}.out" out || fail "${script##*/} differs from bpftrace"
	count=$((count + 1))
done
((count >= 250)) || fail "only $count scripts ran"

# gives SCRIPT OUTPUT [ARGUMENT...]
gives() {
	run timeout 20 ftctl run -q -e "$1" "${@:3}"
	same "$(grep . out | paste -sd '|')" "$2"
}
# rejects PATTERN SCRIPT
rejects() { refuses "$1" ftctl run -e "$2"; }

# The option beats the variable, and 0.17 is the default.
script='BEGIN { print(1 < 2); exit() }'
gives "$script" 1
FTCTL_DIALECT=new gives "$script" true
FTCTL_DIALECT=new gives "$script" 1 --dialect 0.17
FTCTL_DIALECT=old exits 2 ftctl run -e "$script"
has err "FTCTL_DIALECT: 'old' is not one"
run ftctl run --dialect new -e 'begin { } end { }'
has err '^Attached 2 probes$'

for FTCTL_DIALECT in 0.17 new; do
	export FTCTL_DIALECT
	gives 'begin { $r = (b=1, a="x"); $n = 0; $p = &$n; $n = 4; @m[$r] = $n ?: 9; print((*$p, sizeof((1 << 40, $r.a)))); exit() }' \
		'(4, 16)|@m[{ .b = 1, .a = x }]: 4'
	gives 'begin { $a = 1; $b = 2; @m = 7; $p = $a > 5 ? &$a : &$b; print((*$p, *&@m)); _ = delete(@m); exit() }' '(2, 7)'
	# What was never assigned, or was zeroed, is the same as zeros.
	gives 'begin { @t[1] = (0, ("", 0)); @k[@t[5]] = count(); @k[@t[1]] = count(); print((int64)(@t[5] == @t[1])); clear(@t); exit() }' \
		'1|@k[0, (, 0)]: 2'
	gives 'begin { let $d: uint64[2]; print($d); @a = (uint8[2])(uint16)257; zero(@a); exit() }' '[0,0]|@a: [0,0]'
	gives $'#define SUB(a, /* less */ \\\r\n b) a - b\r\nbegin { print(SUB(5, 2)); exit() }' 3
	BPFTRACE_MAX_STRLEN='' gives 'begin { print(config.max_strlen); exit() }' 1024
	echo 'import "circle.bt"; begin { print(1) }' >half.bt
	echo 'import "half.bt"; end { print(2) } interval:1ms { exit() }' >circle.bt
	run ftctl run -q circle.bt
	same "$(grep . out | xargs)" '1 2'
	options='begin { print((getopt("on"), getopt("s", "x"), getopt("n", -1))); exit() }'
	gives "$options" '(true, , 4)' -- --on=1 --s= --n=4
	refuses "on is '7', and not true or false" ftctl run --dialect new -e "$options" -- --on=7
	gives "$options" '(7, x, -1)' --dialect 0.17 -- --on=7
	gives 'begin { print((bool[2])(uint16)1); exit() }' '[1,0]' --dialect 0.17
	gives 'begin { @s[1] = "a"; print((@s[1] ?: "none", @s[2] ?: "none")); if (@s[2]) { print(1) } clear(@s); exit() }' '(a, none)'
	refuses 'needs a value: write --s=VALUE' ftctl run -e "$options" -- --s disk
	refuses 'needs a value: write --n=VALUE' ftctl run -e "$options" -- --n 4
	refuses 'too large for an int64' ftctl run -e "$options" -- --n=9223372036854775808
	rejects 'cannot keep the address' 'begin { $a = 1; @m = (1, &$a) }'
	rejects 'cannot be calculated with' 'begin { $a = 1; print(*(&$a + 1)) }'
	gives 'macro size(t) { sizeof(t) } macro as(t, x) { (t)x } begin { print((size(uint16), size(int8 *), as(uint8, 257))); exit() }' '(2, 8, 1)'
	gives $'#define ADD(a, b) ((a) + (b))\n#define ONE() 1\nbegin { print(ADD(ADD(1, (2, 3).1), ONE()) * 2); exit() }' 10
	rejects 'ADD takes 2 arguments' $'#define ADD(a, b) a + b\nbegin { print(ADD(1)) }'
	rejects 'does one use itself' $'#define F(a) F(a)\nbegin { print(F(1)) }'
	gives $'#if defined(N) && N > 1\nbad\n#elif 0\nbad\n#elif 2 * 3 == 6\n#define R 1\n#else\nbad\n#endif\nbegin { print(R); exit() }' 1
	rejects '1:5: VERSION has no value' $'#if VERSION > 5\n#endif\nbegin { }'
	rejects '^ftctl: -e:1:15: .*cannot be cast to uint64' 'begin { print(is_err("a")) }'
	gives 'let @m = lruhash(2); begin { @m[1] = 1; @m[2] = 2; $x = @m[1]; @m[3] = 3; exit() }' '@m[1]: 1|@m[3]: 3'
	has err '1 key had to make room'
	for call in 'signal_thread(9)' 'write_user(0, 0, 0)' 'comm(1)' 'kfunc_exist("a")' 'debugf("a")'; do
		rejects 'cannot be run: ' "begin { $call }"
	done
done

# Imports: each file once, from the importer's folder, with errors at their own lines.
mkdir -p lib/parts
printf 'import "parts";\nimport "all.bt";\nbegin { print("all") }\n' >lib/all.bt
echo 'macro twice(x) { x * 2 }' >lib/parts/a.bt
printf 'struct pair { int a, b; };\n#define THREE 3\n' >lib/parts/b.h
gives 'import "lib/all.bt"; import "lib/parts/a.bt"; begin { print(twice(sizeof(struct pair))) }' 'all|16'
gives 'import "lib/parts/b.h"; begin { print(THREE) }' 3
printf '\nmacro bad() { $nothing }\n' >lib/bad.bt
rejects '^ftctl: lib/bad.bt:2:15: ' 'import "lib/bad.bt"; begin { bad() }'
: >lib/own.bpf.c
rejects 'a program for eBPF' 'import "lib/own.bpf.c"; begin { }'

# Where bpftrace 0.27 prints what is wrong.
gives 'begin { $x = 5; print((-$x, ~$x)); printf("%05d %-04d|\n", -3, 7) }' '(-5, -6)|-0003 7   |'
gives 'begin { @a[1] = 30; @a[2] = -5; @a[3] = 20; @b[1] = max(3); @b[2] = max(-5) }' '@a[2]: -5|@a[3]: 20|@a[1]: 30|@b[2]: -5|@b[1]: 3'
gives 'begin { @["a b"] = 1 }' '{"type": "map", "data": {"@": {"a b": 1}}}' -f json
gives 'begin { @s = stats(3); print((@s.total, getopt("n", 1), has_cpid)); clear(@s) }' '(3, -5, false)' -- --n=-5
gives 'begin { $z = 0; print(7 / $z) }' 1
has err '1 division by 0 gave 1'

# The rows are those of bpftrace, but for the time of day. Every tick is in an interval of its own.
run ftctl run -q -e 'interval:100ms { @n++; if (@n != 3) { @a = tseries(5 - @n * @n * 1000, 100ms, 4) } if (@n == 5) { clear(@n); exit() } }'
sed -E 's/^[0-9:]{8}\.[0-9]00 /TIME         /; /^$/d' out >graph
diff - graph <<'GRAPH'
@a:
             -24995                                          -3995
hh:mm:ss.ms  |___________________________________________________|
TIME         |                                                   * -3995
TIME         |                                                   | -
TIME         |                     *                             | -15995
TIME         *                                                   | -24995
             v___________________________________________________v
             -24995                                          -3995
GRAPH
for way in avg=4 max=9 min=-2 sum=12; do
	run ftctl run -q -f json -e "macro add(@m, n) { @m[1] = tseries(n, 1s, 2, \"${way%=*}\") } begin { add(@a, 9); add(@a, -2); add(@a, 5) }"
	has out '^\{"type": "tseries", "data": \{"@a": \{"1": \[\{"interval_start":"[-0-9]{10} [0-9:]{8}\.0{9}","value":'"${way#*=}"'\}\]\}\}\}$'
done
TZ=UTC run ftctl run -q -e 'begin { print(strftime("%s", nsecs(tai)) == strftime("%s", nsecs)); print(nsecs(tai) / 1s) }'
same "$(head -n 1 out)" true
((($(sed -n 2p out) - EPOCHSECONDS) ** 2 < 100 ** 2)) || fail "nsecs(tai) is not the time of day"
