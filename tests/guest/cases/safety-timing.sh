# It stops on time, whatever its reader does, and answers Ctrl-C within a second.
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
		while read -r -u "$reader" line && [[ $line != Stopping* ]]; do :; done
		taken=$(((${EPOCHREALTIME/./} - sent) / 1000))
		cat <&"$reader" >err
		exec {reader}<&-
		wait "$capture" || has err 'interrupted; nothing was changed'
		((taken >= 1000)) || break
	done
	((taken < 1000)) || fail "the answer took $taken ms"
	echo "result: Ctrl-C answered in $taken ms, and ended in $(((${EPOCHREALTIME/./} - sent) / 1000)): ${*:2}"
}
answers '(?ms)^p:.*^1$' trace 'k:vfs_*'
answers '(?m)^p:' probe add 'k:vfs_*'
answers '(?m)^function_graph$' trace graph:ksys_sync
answers '(?ms)^function_graph$.*^1$' trace graph:ksys_sync
