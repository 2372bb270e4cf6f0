# A function that shares its name with data, and callers that a return probe has hidden.
if grep -q ' [bd] set_root$' /proc/kallsyms; then
	run ftctl count -f json k:set_root kr:set_root 'k:set_roo? if tid > 0' -- "$PROGRAMS/workload" open 500 /nowhere
	same "$(events '[.key.event, (.count / 500 | floor)]')" '["kprobe:set_root",2] ["kretprobe:set_root",1]'
	run ftctl run -e 'kprobe:set_root /comm == "workload"/ { @ = count(); }' -c "$PROGRAMS/workload open 500 /nowhere"
	has out '^@: 50[0-9]$'
fi

# On 6.12 the wrapper jumps to ksys_read.
reads=(-- "$PROGRAMS/workload" read /dev/zero 1)
hidden='trampoline|return_to_handler'
run ftctl trace --kstack kr:__x64_sys_read kr:ksys_read "${reads[@]}"
same "$(grep -Ec '\((unknown|[a-z_0-9]+\+0x[^ ]*) <- ksys_read\)' out)" 3
lacks out "$hidden"
run ftctl trace -f json kr:__x64_sys_read func:ksys_read "${reads[@]}"
has out '"ip":"ksys_read'
lacks out "$hidden"

# A string brings a second return probe, which must not hide the caller from the first.
run ftctl trace 'kr:getname_kernel retval->name' -- /bin/true
has out '\([a-z_0-9.]+\+0x[^ ]* <- getname_kernel\) retval->name="/lib64/ld-'
