# Completion of the kernel's names.
# shellcheck source=/dev/null
source "$TESTS/typing.sh"
probe='p do_exit'
! kernel_has eprobes || probe='e sched.sched_process_exit'
run ftctl probe add --instance quiet --name mine:nap "$probe"
run ftctl trigger add --instance quiet mine:nap traceoff

offers 'on --instance q' quiet
offers 'trigger rm --instance quiet mine:nap ' traceoff
offers 'trace k:ext4:ext4_sync_fi' k:ext4:ext4_sync_file
offers 'latency syscall:fsy' syscall:fsync
offers 'count sched:sched_switch --by comm,next_c' comm,next_comm
run setpriv --reuid 65534 ftctl __complete bash 'ftctl trace k:vfs_'
same "$(cat out err)" whole

typing 'trace irq_v⇥local_timer_en⇥' 'trace|irq_vectors:local_timer_entry'
typing 'probe rm mi⇥' 'probe|rm|mine:nap'
typing "trace 'k:bio_add_page bio->bi_iter.bi_si⇥" 'trace|k:bio_add_page bio->bi_iter.bi_size'
typing_check bash

run ftctl trigger rm --instance quiet mine:nap
run ftctl probe rm mine:nap
rmdir "$TRACING/instances/quiet"
