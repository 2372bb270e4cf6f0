# A process whose main thread has exited, and files that change during a capture.
mkfifo go

# leaderless ARGUMENT...: the capture must end by itself, with the process. The program is deleted.
leaderless() {
	cp "$PROGRAMS/leaderless" .
	./leaderless <>go &
	local pid=$!
	await grep -q '^State:.Z' "/proc/$pid/status"
	rm leaderless
	start ftctl "$1" -p "$pid" "${@:2}"
	echo >go
	wait "$capture"
}

leaderless trace -f json 'u:./leaderless:beat n' 'usdt:*:pulse' 'k:ksys_lseek n=arg2:s32 if arg1:s32 == -1'
same "$(events '.fields[]')" '1 1 1 2 2 2 3 3 3'
leaderless trace --ustack u:leaderless:beat
has out '^ -> start_thread'
leaderless run -e 'uprobe:./leaderless:beat { @sum = sum(arg0); }'
has out '^@sum: 6$'

# changed HOW WORD ARGUMENT...: HOW changes what `link` leads to, and the capture says so, once.
changed() {
	rm -f app link
	cp "$PROGRAMS/app" app
	cp "$PROGRAMS/app" new
	ln -s app link
	start ftctl "${@:3}"
	./link >/dev/null
	eval "$1"
	await grep -q '/link was ' err
	finish
	same "$(grep -c '/link was ' err)" 1
	has err "^ftctl: \./link was $2: the probes stay in the old file"
}

changed 'mv new app' replaced trace -f json u:./link:main
same "$(events .event)" '"uprobe:main"'
has out '"lost_is_minimum":true'
changed 'ln -sfn new link' replaced count u:./link:main
changed 'rm app' 'deleted or moved' record -o trace.dat u:./link:main
changed 'mv new app' replaced run -e 'uprobe:./link:main { @ = count(); }'

# A new time, mode or hard link changes nothing.
start ftctl trace u:./link:main
touch app
chmod 700 app
ln app hard
finish
lacks err 'link was'

start ftctl trace u:./link:main
cp "$PROGRAMS/nested" app
status=0
wait "$capture" || status=$?
same "$status" 1
has err 'the capture ends, as \./link was written over'

# The process of -p keeps its file, so nothing of it is lost.
cp "$PROGRAMS/leaderless" .
./leaderless <>go &
pid=$!
await grep -q '^State:.Z' "/proc/$pid/status"
start ftctl trace -f json -p "$pid" 'u:leaderless:beat n'
cp leaderless new
mv new leaderless
await grep -q '/leaderless was replaced' err
echo >go
wait "$capture"
same "$(events '.fields[]')" '1 2 3'
lacks out lost_is_minimum
