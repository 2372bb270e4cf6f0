# Awkward kernel functions work or are explained, and a failed read is never a value.
run ftctl trace -f json k:load_elf_phdrs -- "$PROGRAMS/app"
has err '2 functions are named load_elf_phdrs'
same "$(events .event)" '"kprobe:load_elf_phdrs" "kprobe:load_elf_phdrs"'
# Which functions the compiler has copied differs by kernel. The command reaches either.
copy=$(grep -Exm 1 '(finish_task_switch|page_cache_free_page)\.isra\.0' "$TRACING/available_filter_functions")
run ftctl trace -n 1 "k:${copy%%.*}" -c 'echo text >file; rm file'
has err "only as the compiler's copy $copy"
has out "$copy\\+0x0"
refuses 'cannot be probed' ftctl trace k:do_int3

run ftctl trace -f json 'k:__x64_sys_openat dfd filename flags' -- "$PROGRAMS/workload" open 1 /dev/null
same "$(events .fields)" '{"dfd":-100,"filename":"/dev/null","flags":0}'
run ftctl trace -f json 'k:do_sys_openat2 filename' 'syscalls:sys_enter_openat filename' -- "$PROGRAMS/workload" open 1 ''
same "$(events .fields.filename)" '"" ""'

# arg2 is 1, 2, 3: no address. The good reads between them would leave stale bytes.
bad='k:ksys_lseek n=+0(arg2):u32 deep=+0(+8(arg2)):u64 s=+0(arg2):string t=+0(+0(arg2)):string good=+0($stack):x64'
run ftctl trace -f json "$bad" -- "$PROGRAMS/workload" seek 2
same "$(events '.fields | .good |= startswith("0xffff")')" \
	'{"n":null,"deep":null,"s":null,"t":null,"good":true} {"n":null,"deep":null,"s":null,"t":null,"good":true}'
# Nor is it a miss.
same "$(tail -n 1 out)" '{"type":"summary","events":2,"lost":0}'
kernel_has 'exact misses' || has err 'one count for a probe.s failed reads and the hits that it skips'
run ftctl trace "$bad" 'k:ksys_lseek if +0(arg2):u32 == 0 || +0(arg2):u32 != 0' -- "$PROGRAMS/workload" seek 1
has out ' n=\(fault\) deep=\(fault\) s=\(fault\) t=\(fault\) good=0x'
same "$(wc -l <out)" 1

# The same through a probe that stays, read by another process.
ftctl probe add --enable "$bad if comm == \"workload\"" >/dev/null
"$PROGRAMS/workload" seek 1
run ftctl stream --no-follow
has out ' n=\(fault\) deep=\(fault\) s=\(fault\) t=\(fault\) good=0x[0-9a-f]+$'
ftctl probe rm ftctl:ksys_lseek

# More calls are under way than the kernel allows for by default.
run ftctl trace -f json kr:do_nanosleep -c 'for i in $(seq 24); do sleep 2 & done; wait'
same "$(tail -n 1 out)" '{"type":"summary","events":24,"lost":0}'

# Misses that are true are counted, also beside reads that fail.
run ftctl trace -f json 'r1 do_nanosleep' 'k:ksys_lseek n=+0(arg2):u32' -c "$PROGRAMS/workload seek 2; $PROGRAMS/workload sleepers 4 2000"
has out '"lost":0,"missed":3}'
