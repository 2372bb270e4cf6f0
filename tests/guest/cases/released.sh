# The lasting probes and the objtrace trigger that cb35439 left in tracefs can be listed, read and removed.
saved=$TESTS/released/cb35439
# shellcheck source=tests/released/cb35439/job.sh
source "$saved/job.sh"
cp "$saved/values" "$PROGRAMS/workload" .
before=$(state_print)

# replay NAME: makes the changes to tracefs that cb35439 made.
replay() {
	local path text
	while read -r path text; do
		if [[ $text ]]; then
			echo "${text//\/run\/released/$PWD}" >>"$TRACING/$path" || fail "$path refused: $text"
		else
			mkdir "$TRACING/$path"
		fi
	done <"$saved/$1.writes"
}

replay probes
run ftctl probe list
diff <(tr -s ' ' <"$saved/probes.txt") <(sed "s|$PWD|/run/released|" out | tr -s ' ') || fail "the list differs"
sh -c "$job"
run ftctl stream --no-follow -f json
# That release's probes tell a failed read only on a kernel with guards.
untold='del(.[1].bad, .[1].req_next_len)'
if kernel_has guards; then untold=.; else has err 'rely on a mark of failed reads'; fi
same "$(probes_summary <out | jq -c "$untold")" "$(jq -c "$untold" "$saved/probes.json")"
run ftctl probe rm 'ftctl:*'
same "$(state_print)" "$before"

# Without hist triggers, that release could leave no objtrace trigger.
if [[ ! -e $TRACING/events/sched/sched_switch/hist ]]; then
	replay probes
	run ftctl clean --all
	same "$(state_print)" "$before"
	echo "result: only the probes were replayed: the saved objtrace trigger needs hist triggers"
	exit
fi

# A plain clean spares the trigger.
replay objtrace
run ftctl trigger list -f json 'kprobes:*'
same "$(events '[.event, .kind, .trigger]')" \
	'["kprobes:p_do_sys_openat2_0","objtrace","objtrace:0(how):u32:1 if comm == \"workload\""]'
run ftctl clean
same "$(<out)" ''
./workload open 1 /dev/null
run ftctl stream --no-follow -f json
same "$(objtrace_summary <out)" "$(<"$saved/objtrace.json")"
refuses 'has a trigger' ftctl probe rm kprobes:p_do_sys_openat2_0
run ftctl trigger rm kprobes:p_do_sys_openat2_0 objtrace
run ftctl probe rm kprobes:p_do_sys_openat2_0
same "$(state_print)" "$before"

# --all takes both, and leaves the probe that is not in ftctl's group.
replay probes
replay objtrace
run ftctl clean --all
same "$(<"$TRACING/dynamic_events")" 'p:kprobes/p_do_sys_openat2_0 do_sys_openat2 how=$arg3'
run ftctl probe rm kprobes:p_do_sys_openat2_0
