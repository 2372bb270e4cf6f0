# Tasks that are gone before their events are read keep their names, and their calls are paired.
work=$PROGRAMS/workload seek='syscall:lseek offset if fd == 4294967295'
# named: how many events in out have the name that goes with their offset.
named() {
	awk -F '"comm":"|","event"|"offset":' '/"offset"/ {n = $4 + 0; right += $2 == (n % 2 ? "t" n : "workload")} END {print right}' out
}

run ftctl record -o brief.dat "$seek" -- "$work" brief 10000
run ftctl report -f json brief.dat
same "$(named)" 10000
run ftctl count -f json --input brief.dat 'syscall:lseek if comm == "workload"' --by comm
same "$(rows)" 'key:{comm:workload},count:5000'

# Without a command, and with a reader that comes late. The sleeper is older than the capture.
mkfifo go
"$work" threads <go >ready &
sleeper=$!
exec {go}>go
await test -s ready
start ftctl trace -f json "$seek"
kill -STOP "$capture"
echo >&"$go"
wait "$sleeper"
"$work" brief 7000
"$work" forks 100
kill -CONT "$capture"
finish
same "$(named)" 7101
same "$(grep -m 1 -o '"comm":"[^"]*"' out)" '"comm":"workload"'

# An event has the name of its time, also where -C leaves out the CPU of the renaming.
names=(one two $'line\nbreak' one ' ')
run ftctl trace -f json "$seek" -- "$work" names "${names[@]}"
same "$(events .comm)" '"one" "two" "line\nbreak" "one" " "'
run ftctl record -o names.dat "$seek" -- "$work" names "${names[@]}"
run ftctl report -f json names.dat
same "$(events .comm)" '"one" "two" "line\nbreak" "one" " "'
run ftctl trace -f json -C 1 "$seek" -- taskset 1 "$work" seek 50
same "$(events .comm)" '"workload"'

run ftctl latency -v -f json syscall:lseek -- "$work" brief 10000
has_summed
has out '^\{"type":"summary","events":10000,"lost":0\}$'

# The tables have 1024 rows here, and get over twice as many keys.
run ftctl latency -f json k:ksys_lseek --max-keys 1024 --by fd -- "$work" brief 2500
has out '"key":\{"fd":4294967295\}.*\],"count":2500,'
has out '"events":2500,"lost":0\}$'
run ftctl latency -f json --from 'syscall:lseek at=offset' --to 'k:ksys_lseek at=offset' --key at --max-keys 1024 \
	--over 1ns -- "$work" brief 2500
same "$(grep -o '"at":[0-9]*' out | sort -u | wc -l)" 2500
has out '"events":2500,"lost":0\}$'
