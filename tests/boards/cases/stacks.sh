# Kernel stacks start at the probed place, and user stacks are whole, or else ftctl says why not.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
cp "$PROGRAMS/nested" .
run ftctl trace -f json --kstack 'sched:sched_switch if prev_comm == "nested" && prev_state == 1' -- ./nested 1
has out '"kstack":\[.*"do_nanosleep","hrtimer_nanosleep",'

# In 32 bits this size is 0, which stands for the default.
exits 2 ftctl trace --ustack --stack-size 4G u:./nested:leaf -- true
has err 'stack-size can be at most'

run ftctl trace -f json --ustack u:./nested:leaf -- ./nested 2
if [[ $arch == armhf ]]; then
	has err 'user stacks will be empty'
elif ! kernel_has kprobes; then
	has err 'user stacks follow frame pointers.* kprobes that record'
elif [[ $arch == riscv64 ]]; then
	has err 'user stacks follow frame pointers'
	has out '"ustack":\["leaf","descend","descend",'
	run ftctl trace -f json --ustack k:do_nanosleep -- ./nested 2
	has err 'user stacks at kprobes will be empty'
else
	run ftctl trace -f json --ustack u:./nested:leaf k:do_nanosleep -- ./nested 2
	lacks err 'user stacks|cut'
	has out '"ustack":\["leaf","descend","descend","main",.*"_start"\]'
	has out '"kprobe:do_nanosleep".*"ustack":\["[_a-z]*clock_nanosleep",.*"main",.*"_start"\]'
fi

kernel_has kprobes || exit 0
if [[ $arch == armhf ]]; then
	refuses 'can crash the kernel' ftctl trace --kstack k:do_nanosleep kr:do_nanosleep -- true
	event=$(ftctl probe add kr:do_nanosleep)
	refuses 'can crash the kernel' ftctl trace --kstack "$event" -- true
	run ftctl probe rm "$event"
	run ftctl trace -f json --kstack k:do_nanosleep -- ./nested 1
	has out '"kstack":\["do_nanosleep","hrtimer_nanosleep",'
	exit
fi
run ftctl trace -f json --kstack k:do_nanosleep kr:do_nanosleep -- ./nested 1
has out '"kprobe:do_nanosleep".*"kstack":\["do_nanosleep",'
has out '"kretprobe:do_nanosleep".*"kstack":\["hrtimer_nanosleep",'
lacks out '"kstack":.*"0x'
