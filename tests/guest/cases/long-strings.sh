# A record that is too large for a page is dropped by the kernel, and counted by ftctl.
long=/$(printf 'x%.0s' {1..4090})
opens=(sh -c '"$0" open 3 "$1"; "$0" open 2 /short' "$PROGRAMS/workload" "$long")

for probe in k:do_sys_openat2 syscalls:sys_enter_openat; do
	exits 3 ftctl trace -f json --fail-on-loss "$probe filename if filename ~ \"/[sx]*\"" -- "${opens[@]}"
	same "$(events .fields.filename)" '"/short" "/short"'
	has out '"events":2,"lost":3,"oversized":3}'
	has err '3 events were too large'
	lacks err 'more room'
done

# As on riscv64, there are eprobes and no hist triggers to count with.
FTCTL_WITHOUT=${FTCTL_WITHOUT:-hist} run ftctl trace -f json 'syscall:openat filename if filename ~ "/[sx]*"' -- "${opens[@]}"
has out '"events":2,"lost":3,"oversized":3}'

for place in '' --user-space; do
	run ftctl count $place -f json k:do_sys_openat2 --by filename -- "${opens[@]}"
	has out '"filename":"/short"},"count":2,"inexact":true}'
	has out '"lost":3,"oversized":3}'
done

run ftctl record -o long.dat 'k:do_sys_openat2 filename' -- "${opens[@]}"
has err "^Tracing\. "
has err '3 events were too large'
run ftctl report -f json long.dat
has out '"lost":3,"oversized":3}'

# What a filter on numbers rejects is no loss.
run ftctl trace -f json --fail-on-loss 'k:do_sys_openat2 filename if dfd == 7' -- "${opens[@]}"
has out '"events":0,"lost":0}'

# Nor is what another task loses.
mkfifo go back
(read -r <go && "$PROGRAMS/workload" open 3 "$long" && echo >back) &
run ftctl trace -f json --fail-on-loss 'k:do_sys_openat2 filename' -c 'echo >go; read x <back'
has out '"lost":0}'

# The count stays exact over more records than a small buffer holds.
run ftctl count -f json k:do_sys_openat2 --by filename -c "$PROGRAMS/workload open 100 ${long:0:3000}; $PROGRAMS/workload open 3 $long"
has out '"lost":3,"oversized":3}'

# Every length is either shown or counted, also with a filter, and in any task.
start ftctl trace -f json 'k:do_sys_openat2 filename if filename ~ "/x*"'
for ((length = 4020; length <= 4090; length += 2)); do true 2>/dev/null <"${long:0:length}" || true; done
finish
same "$(jq 'select(.type == "summary") | .events + .oversized' out)" 36

# A busy probe raises no false alarm.
"$PROGRAMS/workload" open 100000000 /short &
run ftctl count -f json --fail-on-loss -d 300ms k:do_sys_openat2 --by filename
has out '"filename":"/short"'
