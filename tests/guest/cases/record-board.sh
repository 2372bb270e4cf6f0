# What serves a small board: -n, compression, names from a sysroot; and marks, live.
seek='syscalls:sys_enter_lseek offset if fd == 4294967295'
work=$PROGRAMS/workload
offsets() { ftctl report "$1" | sed -n 's/.*offset=//p'; }

run ftctl record -o first.dat -n 70 --kstack "$seek" -- "$work" seek 3000
has err '^ftctl: 70 events, 0 lost$'
same "$(offsets first.dat | md5sum)" "$(seq 70 | md5sum)"
same "$(ftctl report -f json first.dat | grep -c '"kstack":\["')" 70
same "$(trace-cmd report first.dat | grep -c ' sys_enter_lseek:')" 70

# What the command prints stays out of the recording.
for target in - /dev/stdout; do
	ftctl record -o $target "$seek" -c "echo hello; $work seek 2" 2>err | cat >piped.dat
	has err '^hello$'
	same "$(offsets piped.dat | paste -sd ' ')" '1 2'
done
run ftctl trace -f chrome "$seek" -c "echo hello; $work seek 2"
has err '^hello$'
same "$(jq .otherData.events out)" 2

ftctl record -o - --compress "$seek" -- "$work" seek 9000 2>err | cat >small.dat
same "$(head -c 11 small.dat | tail -c 1) $(offsets small.dat | md5sum)" "7 $(seq 9000 | md5sum)"
(($(stat -c %s small.dat) < 9000 * 20)) || fail "it has $(stat -c %s small.dat) bytes"
same "$(trace-cmd report small.dat | grep -c '^ *workload-.* sys_enter_lseek:')" 9000
run trace-cmd convert -i small.dat -o old.dat --file-version 6
same "$(ftctl report old.dat | grep -c ' sys_lseek(')" 9000
head -c -100 small.dat >cut.dat
refuses 'cut.dat is damaged: .* cut short' ftctl report cut.dat
lacks err inferred
has out 'offset=1$'

run ftctl record -o none.dat --compress "$seek" -- true
run trace-cmd report none.dat
run ftctl report none.dat

# A full disk leaves whole chunks, and counts the rest.
mkdir small
mount -t tmpfs -o size=700k none small
start ftctl record -o small/full.dat --compress "$seek"
until grep -q 'ends early.*No space left' err; do "$work" seek 20000; done
wait "$capture" && fail "it did not fail"
run ftctl report -f json small/full.dat
has out '"events":[0-9]{5,},"lost":[1-9]'
umount small

# The board's programs are stripped, and the desk's are not. One has a build id, and one has none.
mkdir -p board desk/bin other
cp "$work" desk/bin/with-id
objcopy -R .note.gnu.build-id "$work" desk/bin/without-id
cp "$PROGRAMS/app" other/with-id
objcopy -R .note.gnu.build-id "$PROGRAMS/app" other/without-id
for name in with-id without-id; do strip -o board/$name desk/bin/$name; done
run ftctl record -o stacks.dat --compress --ustack "$seek" -c 'board/with-id seek 1; board/without-id seek 1'
named() { events '.ustack | any(. == "main")'; }
run ftctl report -f json stacks.dat
same "$(named)" 'false false'
has out '"with-id\+0x[0-9a-f]+"'
run ftctl report -f json stacks.dat --sysroot desk
same "$(named)" 'true true'
lacks out '-id\+0x'
run ftctl report -f json stacks.dat --sysroot other
same "$(named)" 'false false'
has err "other/with-id is not used: the recording's .*/board/with-id is another build"
has err "other/without-id is not used"
id=$(readelf -n "$work" | sed -n 's/.*Build ID: //p')
mkdir -p "ids/usr/lib/debug/.build-id/${id:0:2}"
objcopy --only-keep-debug "$work" "ids/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
run ftctl report -f json stacks.dat --sysroot ids
same "$(named)" 'true false'

# Marks
mkdir "$TRACING/instances/marks"
start ftctl stream --instance marks -f chrome
for mark in 'B|800|draw' 'C|800|queued|3' 'S|800|load|1' 'F|800|load|1' 'E|800'; do
	echo "$mark" >"$TRACING/instances/marks/trace_marker"
done
finish
same "$(jq -c '[.traceEvents[] | select(.ph != "M") | [.ph, .name, .pid]]' out)" \
	'[["C","queued",800],["b","load",800],["e","load",800],["X","draw",800]]'
echo counter >"$TRACING/instances/marks/trace_clock"
echo tick >"$TRACING/instances/marks/trace_marker"
run ftctl stream --instance marks --no-follow
has out ' [0-9]+: .*: tick$'
# trace-cmd notes the top level's clock for the instance.
echo tock >"$TRACING/instances/marks/trace_marker"
run trace-cmd extract -B marks -o instance.dat
run ftctl report -f json instance.dat
has out '"ts":[0-9]+,"ts_unit":"ticks",.*tock'
[[ ! -d $TRACING/instances/marks ]] || rmdir "$TRACING/instances/marks"
