# What the doctor says, and what clean removes and spares.
finding() { grep "\"check\":\"$1\"" out | cut -d, -f2-; }

# tried NAME WORD FILE LINE: notes the feature as missing unless the kernel takes the line, and
# FTCTL_WITHOUT does not have the word.
missing=()
tried() {
	[[ ,${FTCTL_WITHOUT:-}, != *,$2,* ]] && echo "$4" 2>/dev/null >>"$TRACING/$3" || missing+=("$1")
	: >"$TRACING/$3"
}
tried eprobes eprobe dynamic_events 'e:tried/it sched.sched_switch'
tried fprobes fprobe dynamic_events 'f:tried/it ksys_sync'
tried 'hist triggers' hist events/sched/sched_process_exit/trigger 'hist:keys=pid:half=prio/2'
tried 'synthetic events' synth dynamic_events 's:tried u8 it'
run ftctl doctor -f json
same "$(grep '"ok":false' out | cut -d'"' -f4)" "$(printf '%s\n' "${missing[@]}")"
same "$(wc -l <out)" 17

# So with the lesser features that -v adds.
for pair in 'symbol strings/p ksys_sync a=$stack0:symstr' 'character fetches/p ksys_sync a=$arg1:char' \
	'file name fetches/p vfs_read a=$arg1:%pD' 'argument names/p vfs_read count' 'arguments at return/r vfs_read $arg1'; do
	missing=()
	tried "${pair%/*}" none dynamic_events "${pair#*/}"
	same "$(kernel_has "${pair%/*}" || echo "${pair%/*}")" "${missing[*]}"
done

echo 'p:theirs/read vfs_read' >>"$TRACING/dynamic_events"
start ftctl trace -f json -o trace 'k:ksys_lseek offset if comm == "workload"'
survivor=$capture
start ftctl objtrace --only vfs_read --stop 'sched:sched_process_exec if pid == 1' -p $$ 'k:vfs_read if count == 7' 'file->f_pos'
kill_with_guardian
capture=$survivor
run ftctl doctor -f json
[[ $(finding leftovers) =~ ^\"ok\":false,\"detail\":\"(ftctl_[0-9a-f]{8})\",.*ftctl\ clean ]] || fail "no leftovers are named"
dead=${BASH_REMATCH[1]}
has out 'probes in theirs; the running capture ftctl_'
run ftctl clean
same "$(<out)" "$dead"
"$PROGRAMS/workload" seek 2
finish
mv trace out
same "$(events .fields.offset)" '1 2'
same "$(<"$TRACING/dynamic_events")" 'p:theirs/read vfs_read'
echo '-:theirs/read' >>"$TRACING/dynamic_events"

cp "$(command -v ftctl)" .
exits 1 setpriv --reuid 65534 ./ftctl doctor
has out 'sudo'
exits 1 unshare -m sh -c "umount $TRACING; ftctl doctor"
has out 'mount -t tracefs'
run unshare -pf --mount-proc sh -c 'mount -t tmpfs none /sys/kernel/btf; ftctl doctor'
has out '^NO +BTF '
has out '^NO +pid namespace '
