# Odd paths, a deleted program, and one in a container.
values=$PROGRAMS/matrix/gcc-O2-bfd-static
mkdir 'my dir#1'
cp "$values" 'my dir#1/a:b c'
for probe in 'u:./my dir#1/a:b c:handle scale' 'u:"./my dir#1/a:b c":handle scale'; do
	run ftctl trace -o trace "$probe" -- './my dir#1/a:b c' 1 a
	has trace ' scale=3$'
done
run ftctl usdt add --enable './my dir#1/a:b c' guarded
'./my dir#1/a:b c' 5 a >/dev/null
run ftctl stream --no-follow
has out ' arg1=6$'
ftctl probe rm ftctl:guarded

# attach PID FILE: the process must be waiting for a line.
attach() {
	await test -s said
	start ftctl trace -f json -n 2 -p "$1" "usdt:$2:guarded" "u:$2:handle req->len"
	echo >go
	wait "$capture"
	same "$(events '.fields[]')" '8 7'
	kill "$1"
	rm said
}

mkfifo go
cp "$values" doomed
./doomed 7 a wait <>go >said &
await test -s said
rm doomed
attach $! doomed

# Here the path leads to another program than it does in the container.
mkdir -p root/bin
unshare -m sh -c "mount -t tmpfs none root/bin && cp $values root/bin/true && exec chroot root /bin/true 7 a wait" <>go >said &
attach $! /bin/true
