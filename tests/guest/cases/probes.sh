# Probes that stay: add, list, enable, disable, stream and rm.
run ftctl probe add --enable 'k:do_nanosleep mode if comm == "sleep"'
same "$(<out)" ftctl:do_nanosleep
start ftctl stream
sleep 0.01
await grep -Eq '^ +sleep-.*: do_nanosleep: \(do_nanosleep\+0x0/0x[0-9a-f]+\) mode=1$' out
finish
refuses 'already exists' ftctl probe add k:do_nanosleep
run ftctl probe list
has out '^ftctl:do_nanosleep +kprobe +enabled +do_nanosleep +mode=\$arg2:u32 if COMM == "sleep"$'
run ftctl probe rm ftctl:do_nanosleep
refuses 'no event ftctl:do_nanosleep' ftctl probe rm ftctl:do_nanosleep
refuses 'built into the kernel' ftctl probe rm sched:sched_switch

# The kernel's default names are what the kernel itself gives.
cp "$PROGRAMS/app" my-app
lines=('p bio_add_page arg1=$arg1' 'r ksys_lseek $retval' "p $PWD/my-app:0x1139")
if kernel_has eprobes; then
	lines+=('e sched.sched_switch $prev_pid')
else
	refuses 'needs eprobes \(CONFIG_PROBE_EVENTS' ftctl probe add 'e sched.sched_switch $prev_pid'
fi
for line in "${lines[@]}"; do
	echo "$line" >>"$TRACING"/dynamic_events
	theirs=$(<"$TRACING"/dynamic_events)
	: >"$TRACING"/dynamic_events
	run ftctl probe add "$line"
	same "$(<"$TRACING"/dynamic_events)" "$theirs"
	run ftctl probe rm "$(<out)"
done

# Words are joined, a probe can be traced as an event, and instances keep apart.
run ftctl probe add --instance mine --name my:seek k:ksys_lseek to=offset
run ftctl usdt add --instance mine --enable my-app test_app:test_probe
same "$(<out)" ftctl:test_probe
run ftctl trace -f json 'my:seek if to == 2' -- "$PROGRAMS/workload" seek 3
same "$(events '[.event, .fields.to]')" '["my:seek",2]'
run ftctl probe enable --instance mine my/seek
"$PROGRAMS/workload" seek 1
ftctl off --instance mine
./my-app 1 2
ftctl on --instance mine
./my-app 3 4
run ftctl probe disable --instance mine seek
"$PROGRAMS/workload" seek 1
run ftctl stream --no-follow -f json --instance mine
same "$(events 'select(.comm == "workload" or .comm == "my-app") | .fields')" '{"to":1} {"arg1":3,"arg2":4}'
refuses 'enabled in the instance mine' ftctl probe rm my:seek ftctl:test_probe
run ftctl probe list -f json --instance mine
same "$(events '[.event, .enabled]')" '["my:seek",false] ["ftctl:test_probe",true]'
run ftctl probe rm --instance mine my:seek ftctl:test_probe
rmdir "$TRACING"/instances/mine

# A failure takes back the probe and the new instance.
refuses 'Field not found' ftctl probe add --instance mine 'p ksys_lseek if nonesuch == 1'

# Where the kernel logs no reason, the message has the file and the line.
echo 'p:my/seek ksys_lseek' >>"$TRACING"/dynamic_events
refuses 'refused this line for events/my/seek/trigger \(Invalid argument\)' ftctl trigger add my:seek traceoff:many
has err 'traceoff:many'
run ftctl probe rm my:seek
