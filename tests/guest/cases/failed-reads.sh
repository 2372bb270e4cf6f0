# A read that fails is no value, however the kernel marks it.
work=$PROGRAMS/workload

run ftctl trace -f json 'k:do_sys_openat2 filename how->flags wild=+0(\0x7000000000):u32 null=+8(+0(\0)):u64
	two=+0(\64):string[2] if dfd == -100 && how->flags == 32768' -- "$work" open 1 ''
same "$(events '[.fields[]][:4]')" '["",32768,null,null]'
same "$(events '.fields.two | length')" 2
lacks err 'does not mark'

# A kernel thread has no memory of its own. The test of the filter is not the kernel's either.
run ftctl trace -f json -a -n 3 'k:wake_up_process p->mm p->mm->total_vm if p->flags & 0x200000' -- sh -c 'sync; sleep 5'
same "$(events '[.fields[]]')" '["0x0",null] ["0x0",null] ["0x0",null]'
run ftctl count -f json 'k:ksys_lseek if +0(arg2):u8 >= 0' -- "$work" seek 3
same "$(events .count)" 0

# A lasting probe says itself how to read it.
ftctl probe add --enable 'k:ksys_lseek gone=+0(arg2):u32 if comm == "workload"'
"$work" seek 1
run ftctl stream --no-follow -f json
ftctl probe rm ftctl:ksys_lseek
same "$(events .fields)" '{"gone":null}'

# A uprobe tells at least a null pointer, and says so where that is all.
run ftctl trace -f json "u:$work:lseek"' near=+8(arg2):u32 far=+0(+0(arg2)):u32' -- "$work" offsets 16 0x7000000000
same "$(events '.fields.far')" 'null null'
if kernel_has guards; then
	same "$(events '.fields.near')" 'null null'
	lacks err 'does not mark'
else
	same "$(events '.fields.near')" 'null 0'
	has err 'does not mark a failed read in a uprobe: .* gives 0'
fi
