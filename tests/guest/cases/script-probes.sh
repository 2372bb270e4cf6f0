# Raw tracepoints, source lines, wildcards in files, signals, and loops that are cut.
cp "$PROGRAMS"/{workload,matrix/gcc-O0-bfd-pie} .
cp gcc-O0-bfd-pie values
line=$(grep -n 'the probed line' "$TESTS/programs/values.c" | cut -d: -f1)

# lseek(-1) fails with EBADF. With one user, the tracepoint would pass the kprobe by.
run ftctl run -q -c './workload seek 30' -e 'rt:sys_exit /comm == "workload" && args.regs->orig_ax == 8/ { @[args.ret, (int64)arg1] = count() }'
same "$(grep . out)" '@[-9, -9]: 30'

run ftctl run -q -c './values 7 text' -e "u:./*:handle { \$r = (struct request *)arg0; print((probe, \$r->len, \$r->level)) }
	u:./values@values.c:$line { print(args.product) } usdt:./values::guarded { print(arg0) }"
same "$(grep . out | sort | paste -sd '|')" '(uprobe:./values:handle, 7, -3)|20|21|8'

# Its two sites give the argument different types, and -c makes the script ask for the pid.
run ftctl run -q --dialect new -c './values -7 text' -e 'usdt:./values:twice { printf("%ld\n", arg0) }'
same "$(grep . out | sort | paste -sd '|')" '-22|-7|-7'

# The signal's block sees all that came before it. -p leaves out the other process.
mkfifo go
(read -r <go && exec ./workload seek 5) &
chosen=$!
sleep 600 &
start ftctl run -q --dialect new -p "$chosen,$!" -e 'k:ksys_lseek /comm == "workload"/ { @n++ } self:signal:SIGUSR1 { printf("%d calls\n", @n); exit() }'
./workload seek 9
echo >go
wait "$chosen"
finish USR1
has out '^5 calls$'

# A path is whole, or starts with "...".
mkdir -p {1/2/3/4,"$(seq -s / 40)"}
touch {1/2/3/4,"$(seq -s / 40)"}/file
run ftctl run -q -c "./workload open 1 1/2/3/4/file; ./workload open 1 $(seq -s / 40)/file" -e 'k:vfs_open /comm == "workload"/ {
	$d = ((struct path *)arg0)->dentry;
	if (str($d->d_name.name) != "file") { return }
	for $i : 0..60 { printf("%s<", str($d->d_name.name)); if (str($d->d_name.name) == "1") { break } $d = $d->d_parent }
	printf("\n") }'
whole='^file<4<3<2<1<$'
kernel_has 'hist triggers' || whole='^file<4<3<(2<1|(2<)?\.\.\.)<$'
has out "$whole"
seen=$(sed -n 's/^file<\(40<.*\)<\.\.\.<$/\1/p' out)
same "$seen" "$(seq -s '<' 40 -1 "${seen##*<}")"
has err '^ftctl: [12] loops? ended early'

run ftctl run -q -c "./workload open 1 $(seq -s / 40)/file" -e 'k:vfs_open /comm == "workload"/ {
	$d = ((struct path *)arg0)->dentry; unroll(50) { printf("%s<", str($d->d_name.name)); $d = $d->d_parent } }'
has out '^file<40<39<38<([0-9]+<)*\.\.\.<$'
