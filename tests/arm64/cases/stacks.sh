# User stacks are right, or said to be missing.
cp "$PROGRAMS/nested" .
run ftctl trace -f json --ustack u:./nested:leaf -- ./nested 2
if [[ $(uname -r) == 6.1.* ]]; then
	has err 'user stacks will be empty'
	has out '"ustack":\[\]'
else
	lacks err 'user stacks'
	has out '"ustack":\["leaf","descend","descend","main"'
fi

# Kernel stacks start at the probed place, not in the breakpoint's handler.
run ftctl trace -f json --kstack k:do_nanosleep kr:do_nanosleep -- ./nested 1
has out '"kprobe:do_nanosleep".*"kstack":\["do_nanosleep",'
has out '"kretprobe:do_nanosleep".*"kstack":\["hrtimer_nanosleep",'
