# User stacks are whole, also where the kernel cannot record any itself.
cp "$PROGRAMS/nested" .
run ftctl trace -f json --ustack u:./nested:leaf k:do_nanosleep -- ./nested 2
lacks err 'user stacks|cut'
has out '"ustack":\["leaf","descend","descend","main",.*"_start"\]'
has out '"kprobe:do_nanosleep".*"ustack":\["[_a-z]*clock_nanosleep",.*"main",.*"_start"\]'

# Kernel stacks start at the probed place, not in the breakpoint's handler.
run ftctl trace -f json --kstack k:do_nanosleep kr:do_nanosleep -- ./nested 1
has out '"kprobe:do_nanosleep".*"kstack":\["do_nanosleep",'
has out '"kretprobe:do_nanosleep".*"kstack":\["hrtimer_nanosleep",'
