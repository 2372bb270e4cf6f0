# What limits a capture, and what it exits with.
seek='syscalls:sys_enter_lseek offset if fd == 4294967295'
work=$PROGRAMS/workload

run ftctl trace -f json -n 3 "$seek" -- "$work" seek 40
same "$(events .fields.offset)" '1 2 3'
run ftctl trace -f json -C 1 "$seek && offset >= 50" -- "$work" seek 120
same "$(events '[.cpu, .fields.offset]' | tr ' ' '\n' | sed -n '1p;$p' | paste -s)" $'[1,50]\t[1,99]'
run ftctl trace -f json --start 'k:ksys_lseek if offset == 5' --stop 'k:ksys_lseek if offset == 8' \
	'k:ksys_lseek offset' -- "$work" seek 20
same "$(events .fields.offset)" '5 6 7 8'
run ftctl trace -f json --start "$seek && offset == 2" --stop "$seek && offset == 4" \
	'kr:ksys_lseek' -- "$work" seek 20
same "$(events .fields.retval)" '-9 -9'
run ftctl trace -f json -o file -d 200ms "$seek"
same "$(<out)$(<file)" '{"type":"summary","events":0,"lost":0}'
has err 'never fired.*sys_enter_lseek'

exits 7 ftctl trace "$seek" -c 'exit 7'
exits 137 ftctl trace "$seek" -c 'kill -KILL $$'
refuses 'cannot run nonesuch' ftctl trace "$seek" -- nonesuch
refuses 'No space left' ftctl trace -o /dev/full "$seek" -- "$work" seek 1

# A command limits the capture to itself, unless -a is given.
mkfifo go back
for all in '' -a; do
	(read -r <go && "$work" seek 2 && echo >back) &
	run ftctl trace $all -f json "$seek" -c "echo >go; read x <back; $work seek 1"
	same "$(events .fields.offset)" "${all:+1 2 }1"
done

# -p takes the threads that exist, and new children, and ends with the process.
"$work" threads <>go >ready &
await test -s ready
start ftctl trace -f json -p $! "$seek"
"$work" seek 3
echo >go
wait "$capture"
same "$(events .fields.offset)" '1 2'

# Several processes: the first one's end does not end the capture, and a file that both have mapped
# is probed once.
mkfifo go1 go2
two_start() {
	rm -f ready1 ready2
	"$work" threads <>go1 >ready1 &
	first=$!
	"${1:-$work}" threads <>go2 >ready2 &
	second=$!
	await test -s ready1 -a -s ready2
}
two_finish() {
	"$work" seek 3
	echo >go1
	wait "$first"
	echo >go2
	wait "$capture"
}
two_start
start ftctl trace -f json -p "$first" -p "$second" "$seek"
two_finish
same "$(events .fields.offset)" '1 2 1 2'
two_start
start ftctl trace -f json -p "$first,$second" 'u:workload:lseek offset=arg2:s64'
two_finish
same "$(events .fields.offset)" '1 2 1 2'
cp "$work" workload
two_start ./workload
refuses "workload is one file in process $first, and another in $second" \
	ftctl trace -p "$first,$second" u:workload:main
echo | tee go1 >go2
wait "$first" "$second"
two_start
start ftctl run -q -p "$first,$second" -e "uprobe:$work:lseek { @[pid] = count(); }"
two_finish
has out "^@\[$first\]: 1$"
has out "^@\[$second\]: 1$"

# What a dry run prints works, and so does its undoing.
run ftctl trace --dry-run 'k:ksys_lseek offset if comm == "workload"'
mv out script
sh -e script
"$work" seek 2
run ftctl stream --no-follow -f json --instance "$(basename "$TRACING"/instances/ftctl_*)"
same "$(events .fields.offset)" '1 2'
sed -n 's/^#   //p' script >undo
run sh -ex undo
