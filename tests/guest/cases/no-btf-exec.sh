# Where mappings cannot be followed, no frame is named from the program before or after an exec().
[[ ! -e /usr/lib/debug/boot/vmlinux-$(uname -r) ]] || unsupported "the debug package gives the types"
export FTCTL_WITHOUT=${FTCTL_WITHOUT:+$FTCTL_WITHOUT,}btf
# The two have the C library at addresses that overlap.
mkdir second
cp "$(command -v bash)" first
cp "$(command -v sleep)" second/first
mkfifo go

# One process changes its folder as a shell, and then sleeps as another program.
start ftctl trace -f json --ustack syscalls:sys_enter_{chdir,clock_nanosleep}' if comm == "first" || comm == "other"'
# Without eprobes, only a new name shows an exec().
next=$PWD/second/first
if grep -q 'keeps the task' err; then
	next=$PWD/second/other
	mv second/first "$next"
fi
sleeps() { (($(grep -c sys_enter_clock_nanosleep out || true) >= $1)); }

# The exec() comes after the first event is read,
./first -c "cd /; read -r <$PWD/go; exec $next 100" &
await grep -q sys_enter_chdir out
echo >go
await sleeps 1
kill $!
# and before.
./first -c "cd /; exec $next 100" &
await sleeps 2
kill $!
finish
mapfile -t tops < <(jq -r 'select(.ustack) | .ustack[0]' out)
[[ ${tops[*]} =~ ^_*chdir\ [a-z_]*clock_nanosleep\ (_*chdir|0x[0-9a-f]+)\ [a-z_]*clock_nanosleep$ ]] || fail "the stacks start at ${tops[*]}"

# A command starts as a copy of ftctl.
ftctl trace -f json -a --ustack 'syscalls:sys_enter_clock_nanosleep if comm != "ftctl"' -- "$next" 1.5 >out 2>err
has out '"ustack":\["[a-z_]*clock_nanosleep"'
