# User stacks are whole without frame pointers, at every kind of probe, and are marked where cut.
addresses_randomise
cp "$PROGRAMS"/{shares,gopher} .
outermost='"main","(__libc_start_call_main|libc.so.6\+0x[0-9a-f]+)","__libc_start_main","_start"\]'

# whole EVENT FRAMES: the event has a stack of those frames, and then the outermost ones.
whole() { has out "\"event\":\"$1\".*\"ustack\":\[$2,$outermost"; }

run ftctl trace -v -f json --ustack syscall:lseek u:./shares:bottom -- sh -c './shares deep 20; ./shares thread 3; ./shares jit 1'
kernel_has eprobes && way='triggers and eprobes' || way=kprobes
has err "^ftctl: copying up to [0-9]+ KB of each user stack, by $way"
whole syscalls:sys_enter_lseek '"lseek","bottom"(,"descend"){20}'
whole uprobe:bottom '"bottom"(,"descend"){20}'
has out '"ustack":\["bottom"(,"descend"){3},"in_thread","[^"]+","[^"]+"\]'
whole uprobe:bottom '"bottom","JS:\*render app.js:12","runs_jit"'
lacks out '\[cut\]|cut_stacks'

# The rows of a PLT depend on the address. The breakpoint can hide the entry's name, as ftctl maps the file too.
run ftctl trace -f json --ustack --force "u:./shares:0x$(objdump -dj .plt shares | sed -n 's/ <lseek@plt>:$//p')" -- ./shares deep 1
whole '[^"]+' '"(lseek@plt|shares\+0x[0-9a-f]+)","bottom","descend"'

# A stack that goes on past the copy has only true frames, and is counted.
run ftctl trace -f json --ustack --stack-size 4K k:ksys_lseek -- sh -c './shares deep 3; ./shares deep 100'
whole kprobe:ksys_lseek '"lseek","bottom"(,"descend"){3}'
has out '"ustack":\["lseek","bottom"(,"descend"){12,31},"\[cut\]"\]'
has out '"summary".*"cut_stacks":1'
has err '^ftctl: 1 stack was cut'

# The program is hidden in a mount namespace, and has ended when its event is read.
run ftctl count -f folded --by ustack --stack-size 32K syscall:lseek -- \
	unshare -m sh -c 'mount -t tmpfs none /mnt && cp shares /mnt/hidden && /mnt/hidden deep 100 && sleep 2'
has out '^_start;__libc_start_main;[^;]+;main(;descend){100};bottom;lseek 1$'

# A recording has the frames, and none of the stack's bytes, such as the environment above it.
run ftctl record -o user.dat --ustack 'syscall:lseek if offset == 0' u:./shares:bottom -- env -i SECRET=swordfish ./shares deep 2
lacks user.dat swordfish
mv shares moved
run ftctl report -f json user.dat
whole syscalls:sys_enter_lseek '"lseek","bottom","descend","descend"'
whole uprobe:bottom '"bottom","descend","descend"'

# The second taskset is mapped on one CPU, traced on the other, and gone when its event is read.
run ftctl count -f folded --by comm,ustack -C 1 syscall:execve -- taskset -c 0 taskset -c 1 /bin/true
has out '^taskset;[^;]+;__libc_start_main;.*execve 1$'

# Go has its tables in .debug_frame.
run ftctl run -c './gopher 1' -e 'uprobe:./gopher:main.main { print(ustack); }'
same "$(grep -o 'main\.main\|runtime\.[a-z]*' out | xargs)" 'main.main runtime.main runtime.goexit'
lacks err 'had to be cut'
