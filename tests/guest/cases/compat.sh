# The system calls of a 32-bit program pass no tracepoint, and have wrappers of their own.
compat=$PROGRAMS/compat notice='runs a 32-bit program, and the events of system calls do not see'
exec </dev/null
"$compat" || unsupported "this kernel runs no 32-bit programs"

run ftctl run execsnoop -c "$compat"
if kernel_has 'hist triggers'; then
	has out ' true from-32-bits$'
else
	has out ' /bin/true \(this kernel cannot read'
fi
lacks err '32-bit'
run ftctl run synctiming -c "$compat"
has out 'two syncs'

run ftctl trace -f json 'k:__ia32_compat_sys_openat dfd filename' 'k:__ia32_compat_sys_lseek' k:__ia32_sys_dup2 -- "$compat"
same "$(events .fields)" '{"dfd":-100,"filename":"/none"} {"fd":99,"offset":-7,"whence":1} {"oldfd":98,"newfd":97}'
refuses 'wrapper has one argument' ftctl trace 'k:__ia32_compat_sys_openat arg2' -- true
refuses 'use members of arg1' ftctl trace 'k:__ia32_compat_sys_preadv arg2' -- true

for command in trace count 'record -o compat.dat'; do
	# shellcheck disable=SC2086
	run ftctl $command syscall:openat -- sh -c "$compat; true"
	has err "$notice"
done

# One that runs already matters only to a capture that traces it.
mkfifo go
"$compat" <>go &
await grep -qx compat "/proc/$!/comm"
run ftctl count syscall:openat -d 10ms
has err "task $! $notice"
run ftctl count syscall:openat -- true
lacks err '32-bit'
