# Hists that the kernel lists in a text which it does not take back.
kernel_has 'plain hist triggers' || unsupported 'it has no hist triggers'
file=$TRACING/events/kmem/kfree/trigger

# Each is removed from beside another, which stays.
ftctl trigger add kmem:kfree hist:keys=ptr
ftctl trigger add kmem:kfree hist:keys=common_cpu:sort=common_cpu
ftctl trigger add kmem:kfree hist:keys=call_site.sym:sort=call_site.descending
run ftctl trigger list kmem:kfree
has out ' hist:keys=common_cpu:vals=hitcount:sort=common_cpu:size=2048$'
has out ' hist:keys=call_site.sym:vals=hitcount:sort=call_site.descending:size=2048$'
run ftctl trigger rm kmem:kfree hist:keys=common_cpu
run ftctl trigger rm kmem:kfree hist:keys=call_site.sym
same "$(grep -o '^hist:keys=[a-z_]*' "$file")" hist:keys=ptr
run ftctl trigger rm kmem:kfree

# On 6.12 no text removes this one. Triggers of other kinds stay.
echo 'hist:keys=cpu:a=ptr:onmax($a).save(call_site)' >>"$file"
echo stacktrace:0 >>"$file"
run ftctl trigger rm kmem:kfree hist
same "$(<"$file")" stacktrace:count=0
run ftctl trigger rm kmem:kfree

# The chain of an objtrace has hists with the key common_cpu.
before=$(state_print)
start ftctl objtrace k:vfs_read 'file->f_flags' --only rw_verify_area -p $$
kill_with_guardian
run ftctl clean
same "$(state_print)" "$before"
