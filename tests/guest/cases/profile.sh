# A program's known shares of the CPU and its known waits come out, each with its whole stack.
addresses_randomise
cp "$PROGRAMS/shares" .

# weight PATTERN: the sum of the folded lines that match.
weight() { awk -v pattern="$1" '$0 ~ pattern {sum += $NF} END {printf "%.0f", sum}' out; }
# near NAME GOT WANTED MARGIN
near() {
	echo "result: $1: $2, for $3"
	(($2 >= $3 - $4 && $2 <= $3 + $4)) || fail "$1 is $2, and not within $4 of $3"
}

# On a busy host, ftctl can be seconds behind as it reads libc's DWARF.
run ftctl profile -f folded -b 32M -- sh -c './shares cpu 20; ./shares libraries 5'
has err '^ftctl: [0-9]+ samples at 250 Hz$'
root='^shares;_start;__libc_start_main;[^;]+;main;'
burnt=$(weight ';burn')
near 'heavy, per mille' $((1000 * $(weight "${root}heavy;burn") / burnt)) 600 30
near 'through qsort' $((1000 * $(weight "${root}sorted;qsort.*;compare;burn") / burnt)) 300 30
near 'in a signal handler' $((1000 * $(weight "${root}signalled;.*;handler;burn") / burnt)) 100 30
has out "${root}heavy;burn;spin [0-9]+$"
has out "${root}reads_clock;clock_ns;[_a-z]*clock_gettime;([_a-z]*clock_gettime|\[vdso\]\+0x[0-9a-f]+) [0-9]+$"
has out "${root}loads_library;[_a-z]*lgamma"
lacks out 'account_process_tick|^[a-z]+;\[cut\];(0x|shares\+)'

# With no symbols, the samples of a function still add up in one row.
run ftctl profile -f json -- "$PROGRAMS/shares-stripped" cpu 5
same "$(jq -s 'map(select(.type == "function" and (.func | startswith("shares-stripped+")) and .own > 5)) | length' out)" 1

# The program prints how long each of its parts was off the CPU.
run ftctl profile --off-cpu --wakers -f folded -- ./shares waits 20
for part in naps awaits competes; do
	wanted=$(($(sed -n "s/^$part //p" err) / 1000))
	got=$(($(weight "^shares;_start;[^[]*;$part;") / 1000))
	near "$part, us" $got "$wanted" $((wanted / 20))
done
# A timer starts before its task leaves the CPU, so twenty naps of 30 ms can sleep for less than 600.
(($(weight ';naps;.*;do_nanosleep;.*;.sleeping.;.woken by an interrupt.;.*hrtimer') >= 570000000)) || fail 'the naps are too short'
has out ';awaits;.*pipe_read;.*;\[sleeping\];\[woken by shares\];.*;feeds;.*pipe_write;'
has out ';competes;.*;\[waiting for a CPU\] [0-9]+$'
lacks out '^[^[]*;competes;.*\[sleeping\]'
same "$(cut -d';' -f1 out | sort -u | grep -vx ftctl)" shares

./shares waits 100000 &
run ftctl profile --wall -f json -p $! -d 1s
kill $!
same "$(jq -rs 'map(select(.type == "function"))[0].func' out)" do_nanosleep
near 'one thread for a second, ms' "$(jq 'select(.type == "summary") | .total / 1e6 | floor' out)" 1000 300

./shares cpu 100000 &
run ftctl profile -n 100 --top 2
has out '^100 samples at 250 Hz$'
has out '^ *[0-9.]+% +[0-9.]+%  burn$'
has out '^[0-9]+ more functions'

# Two rates of one tick: the second leaves out four in five.
run ftctl run -e 'profile:hz:250 /comm == "shares"/ { @stacks[ustack(2), kstack] = count(); }
	profile:hz:250 { @all = count(); } profile:ms:20 { @some = count(); if (++@n == 60) { exit(); } }'
kill $!
has out '^ +heavy\+[0-9]+$'
lacks out 'account_process_tick'
near 'ticks for 60 samples at 50 Hz' "$(sed -n 's/^@all: //p' out)" 300 10
refuses 'the highest rate is profile:hz:250' ftctl run -e 'profile:hz:251 { @ = count(); }'
