# Finding what to probe. What is listed can be traced.
run ftctl list 'k:ksys_lsee*'
same "$(<out)" k:ksys_lseek
run ftctl list lseek
has out '^t:syscalls:sys_enter_lseek$'
has out '^k:ksys_lseek$'
mapfile -t probes <out
run ftctl trace -f json "${probes[@]}" -- "$PROGRAMS/workload" seek 1
has out '"event":"kprobe:ksys_lseek"'
has out '"event":"syscalls:sys_enter_lseek"'
run ftctl list 'syscall:lsee*'
same "$(<out)" t:syscalls:sys_enter_lseek
run ftctl list syscall:
same "$(<out)" "$(ftctl list 't:syscalls:sys_enter_*')"

run ftctl list --tree
has out "^irq \\($(grep -c '^irq:' "$TRACING"/available_events)\\)$"
has out '^  t:irq:irq_handler_entry$'
run ftctl list -v t:irq:irq_handler_entry
same "$(tr -s ' ' <out)" $'t:irq:irq_handler_entry\n int irq\n string name'
run ftctl list -v k:bio_add_page
has out '^    int bio_add_page\(struct bio \*bio, struct page \*page, unsigned int len, unsigned int offset\)$'
run ftctl list -v -f json 'k:ext4:ext4_sync_fil?'
if [[ -e /sys/kernel/btf/ext4 ]]; then
	same "$(events '[.probe, .group, .fields[0]]')" '["k:ext4:ext4_sync_file","ext4",{"name":"file","type":"struct file *"}]'
else
	has out '"probe":"k:ext4:ext4_sync_file".*"group":"ext4".*"unknown":"there is no BTF for the module ext4'
fi
run ftctl list 'struct bio'
bits=$(sed -n "/STRUCT 'bio' /,/'bi_iter'/{/'bi_iter'/{s/.*bits_offset=//p;q}}" <(bpftool btf dump file /sys/kernel/btf/vmlinux))
has out "^$(printf %#x $((bits / 8))) +[0-9]+ +struct bvec_iter +bi_iter$"
run ftctl list -f json enum hrtimer_mode
same "$(events '.values[1]')" '{"name":"HRTIMER_MODE_REL","value":1}'
refuses 'did you mean sched_switch\b' ftctl list sched_swich
