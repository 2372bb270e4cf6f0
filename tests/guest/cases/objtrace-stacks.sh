# The stacks of an object's steps, in each view.
reads=(--only vfs_read --count 1 'k:vfs_read if count == 100' 'file->f_pos' -- "$PROGRAMS/workload" read /etc/passwd 100)

run ftctl objtrace -f json --kstack --ustack "${reads[@]}"
same "$(events 'select(.func == "vfs_read") | [.kstack[0], any(.kstack[]; . == "ksys_read"), any(.ustack[]; test("read"))]' | xargs -n 1 | uniq -c | xargs)" \
	'3 [vfs_read,true,true]'
run ftctl objtrace --kstack --changes "${reads[@]}"
same "$(grep -A 2 -m 1 '0x0 -> 0x64' out | sed 1d | xargs)" '=> vfs_read => ksys_read'
run ftctl objtrace -f json --kstack --summary "${reads[@]}"
same "$(events '.steps[:3][].kstack[1]')" '"ksys_read" "ksys_read" "ksys_read"'

cp "$PROGRAMS/objects" .
run ftctl objtrace -f json --ustack --only job_run --until u:./objects:job_free 'u:./objects:job_submit if id == 1' 'job->state' -- ./objects
same "$(events '.ustack[:2] | join("<")' | xargs)" 'job_submit<main job_run<main job_run<worker job_free<main'
