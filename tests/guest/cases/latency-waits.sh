# A latency that starts at a switch or a wake-up, with a command, is about the command's tasks alone.
wait=(--from 'sched_switch task=prev_pid' --to 'sched_switch task=next_pid' --key task)

run ftctl latency -f json "${wait[@]}" --by comm,kstack -- sleep 0.3
same "$(jq -r 'select(.key).key.comm' out | sort -u)" sleep
same "$(events 'select(.key.kstack | tostring | test("do_nanosleep")) | [.key.comm, .count, .mean >= 29e7]')" '["sleep",1,true]'
same "$(events 'select(.key.kstack | tostring | test("schedule") | not)')" ''

# Children and threads count.
run ftctl latency -f json "${wait[@]}" --by comm --over 250ms -c "$PROGRAMS/workload sleepers 3 300; true"
same "$(jq -r 'select(.key).key.comm' out | sort | xargs)" 'sh workload'
(($(grep -c '"type":"slow".*"comm":"workload"' out) >= 3))

# The command is woken by others, and wakes this shell's `cat`, whose waits are not its own.
mkfifo pipe
cat pipe >/dev/null &
run ftctl latency -f json --from 'sched_wakeup task=pid' --to 'sched_switch task=next_pid' --key task --by comm \
	-- bash -c 'exec 3>pipe; for i in 1 2 3; do sleep 0.05; echo >&3; done'
same "$(jq -r 'select(.key).key.comm' out | sort | xargs)" 'bash sleep'

run ftctl count sched:sched_switch -- true
has err 'counts if the task on either side is traced'
