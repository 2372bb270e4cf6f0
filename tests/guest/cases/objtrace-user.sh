# A struct in a program, beside others that must not appear.
addresses_randomise
cp "$PROGRAMS/objects" .
steps() { events '"\(.func):\(.fields.state)"' | tr -d '"'; }
follow() { run ftctl objtrace -f json "$@"; }

follow --until u:./objects:job_free 'u:./objects:job_submit if id == 1' 'job->state' 'job->owner->name' -- ./objects
same "$(steps)" 'job_submit:0 job_run:1 job_run:13 job_free:113'
same "$(events '[.caller, .fields["owner->name"]]')" '["main","root"] ["main","root"] ["worker","root"] ["main","root"]'
same "$(jq -s 'map(.tid // empty) | unique | length' out)" 2

# A place of --at that is watched anyway shows each call once, and obeys its condition.
follow --until u:./objects:job_free --at 'u:./objects:job_run job' --at "u:$PWD/objects:job_submit job" \
	'u:./objects:job_submit if id == 1' 'job->state' -- ./objects
same "$(steps)" 'job_submit:0 job_run:1 job_run:13 job_free:113'
follow --until u:./objects:job_free --at 'u:./objects:job_run job if job->state == 13' --at 'u:./objects:job_free job if job->id == 9' \
	'u:./objects:job_submit if id == 1' 'job->state' -- ./objects
same "$(steps)" 'job_submit:0 job_run:13 job_free:113'
has err 'job_free is watched already'
refuses nosuch ftctl objtrace --dry-run --at 'u:./objects:job_submit job if nosuch == 1' u:./objects:job_submit
run ftctl objtrace --dry-run --at 'u:./objects:job_run job if job->id == 1' --at 'u:./objects:job_run job' u:./objects:job_submit
has err 'names job_run again'

# Only a chain can read at a place that is not passed the object. The way there shows without one.
at=(--until u:./objects:job_free --at u:./objects:housekeeping)
if kernel_has 'hist triggers'; then
	follow "${at[@]}" 'usdt:./objects:submit if arg1 == 1' '((struct job *)arg2)->state' -- ./objects
	same "$(steps)" 'submit:1 job_run:1 housekeeping:3 job_run:13 job_free:113'
else
	refuses 'place of --at.* needs hist triggers \(CONFIG_HIST_TRIGGERS' ftctl objtrace "${at[@]}" u:./objects:job_submit 'job->state'
	follow "${at[@]}" 'usdt:./objects:submit (struct job *)arg2 if arg1 == 1' -- ./objects
	same "$(events .func | tr -d '"')" 'submit job_run housekeeping job_run job_free'
	follow --until u:./objects:job_free 'usdt:./objects:submit if arg1 == 1' '((struct job *)arg2)->state' -- ./objects
	same "$(steps)" 'submit:1 job_run:1 job_run:13 job_free:113'
fi

# The third job has the first one's address, and is another object.
follow --until u:./objects:job_free --skip job_run ur:./objects:job_new 'retval->id' -- ./objects
same "$(events '[.id, .fields.id]')" '[1,1] [2,2] [1,1] [2,2] [1,1] [3,3] [3,3] [3,3] [2,2]'
same "$(jq -s 'map(.object // empty) | unique | length' out)" 2

follow --changes 'u:./objects:job_submit if id == 2' 'job->state' -- ./objects
has err 'no end of life is known for struct job'
same "$(events '[.old, .new, .after, .func]')" '[0,1,"job_submit","job_run"] [1,6,"job_run","job_free"]'

# Without address randomisation, two processes have their jobs at the same addresses.
follow --until u:./objects:job_free --only job_run 'u:./objects:job_submit if id == 2' 'job->state' \
	-c 'setarch -R ./objects; setarch -R ./objects'
same "$(events .id)" '1 1 1 2 2 2'

mkfifo go
./objects wait <>go >address &
await test -s address
start ftctl objtrace -f json -p $! --object "$(<address)" u:./objects:job_free 'job->state'
echo >go
wait "$capture"
same "$(steps)" 'job_submit:0 job_run:1 job_free:6'
