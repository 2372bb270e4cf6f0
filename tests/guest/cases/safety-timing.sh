# It stops on time, whatever its reader does, and answers Ctrl-C within a second.
work=$PROGRAMS/workload seek='k:ksys_lseek offset if fd == 4294967295'
is_disarmed() { [[ -z $(cat "$TRACING"/instances/ftctl_*/set_event) ]]; }

# stalls WORD...: the pipe is full, and yet the probe goes. Then `got` has all from before that.
mkfifo pipe go
stalls() {
	exec {stalled}<>pipe
	head -c 64K /dev/zero >pipe
	ftctl "$@" -o pipe >out 2>err &
	capture=$!
	await is_armed
	"$work" seek 3000
	ends
	await is_disarmed
	kill -0 "$capture" || fail "it did not wait for its reader"
	"$work" seek 7
	exec {reader}<pipe {stalled}<&-
	tail -c +65537 <&"$reader" >got
	exec {reader}<&-
	wait "$capture" || fail "the capture exited with $?"
	: >err
}
ends() { :; }
stalls trace -d 4s "$seek"
same "$(grep -o 'offset=.*' got | md5sum)" "$(seq -f offset=%g 3000 | md5sum)"
stalls trace -n 1 "$seek"
same "$(grep -o 'offset=.*' got)" offset=1
stalls run -d 1s -e 'BEGIN { print("first") } t:syscalls:sys_enter_mkdir { @ = count() } END { print("last") }'
same "$(grep -Ex 'first|last' got | paste -sd ' ')" 'first last'
ends() { echo >go; }
stalls count -f json -a "$seek" -c 'read x <go'
has got '"count":3000\b'
stalls record -a "$seek" -c 'read x <go'
same "$(ftctl report got | wc -l)" 3000
ends() { sync; }
stalls trace --stop k:ksys_sync "$seek"
same "$(grep -c offset= got)" 3000

# A closed pipe ends it, even if no event comes that it could write.
for command in 'trace k:ksys_sync' 'record -o - k:ksys_sync' stream; do
	run timeout 100 bash -o pipefail -c "ftctl $command | true"
done

# answers CHANGE WORD...: sends SIGINT once ftctl has begun such a change to tracefs. The answer or
# the end must come within a second. A guest can be held up for that long, so there are three tries.
mkfifo messages
answers() {
	local sent taken line
	for _ in 1 2 3; do
		: >log
		FAULT_LOG=log LD_PRELOAD=$PROGRAMS/faults.so ftctl "${@:2}" >out 2>messages &
		capture=$!
		exec {reader}<messages
		await grep -Pzq "$1" log
		sent=${EPOCHREALTIME/./}
		kill -INT "$capture"
		while read -r -u "$reader" line && [[ $line != Stopping* ]]; do echo "$line"; done >err
		taken=$(((${EPOCHREALTIME/./} - sent) / 1000))
		cat <&"$reader" >>err
		exec {reader}<&-
		wait "$capture" || has err 'interrupted; nothing was changed'
		((taken >= 1000)) || break
	done
	((taken < 1000)) || fail "the answer took $taken ms"
	echo "result: Ctrl-C answered in $taken ms, and ended in $(((${EPOCHREALTIME/./} - sent) / 1000)): ${*:2}"
}
answers '(?ms)^p:.*^1$' trace 'k:vfs_*'
# At full speed, this one can end before the signal is sent.
FAULT_SLOW_US=200000 answers '(?m)^p:' probe add 'k:vfs_*'
answers '(?m)^function_graph$' trace graph:ksys_sync
answers '(?ms)^function_graph$.*^1$' trace graph:ksys_sync
