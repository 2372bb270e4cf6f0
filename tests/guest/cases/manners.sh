# Signals, errors and other people's probes. The harness checks that tracefs is as it was.
echo 'p:theirs/read vfs_read' >>"$TRACING"/dynamic_events
for signal in INT TERM HUP; do
	start ftctl trace -f json k:ksys_lseek --start k:ksys_sync u:libc:mkdir
	finish $signal
	has out '"type":"summary"'
done
ftctl trace sched:sched_switch 2>err | head -n 1 >out
has out ' sched_switch: '
lacks err 'ftctl:'

# A command is ended with its capture.
run ftctl trace -d 100ms sched:sched_process_exit -- sleep 1234
pgrep -f '^sleep 1234' && fail "the command still runs"

refuses 'did you mean vfs_read' ftctl trace k:vfs_raed
refuses 'refused it: .*instruction boundary' ftctl trace k:ksys_lseek k:do_sys_openat2+1
refuses 'refused it: Invalid register name' ftctl trace 'k:vfs_read %zz'
has err '^ +\^$'
refuses 'refused it: Invalid register name' ftctl trace "k:vfs_read $(printf 'field%d=%%di ' {1..20}) %zz"
refuses 'not an ELF' ftctl trace u:/etc/passwd:main
refuses 'no CPU 9' ftctl trace -C 9 k:vfs_read
refuses 'half of the memory' ftctl trace -b 100G k:vfs_read
cp "$(command -v ftctl)" .
refuses 'sudo' setpriv --reuid 65534 ./ftctl trace k:vfs_read
refuses 'mount -t tracefs' unshare -m sh -c "umount $TRACING; ftctl trace k:vfs_read"
refuses 'pid namespace' unshare -pf --mount-proc ftctl trace k:vfs_read -- true

# A name can neither forge a line nor break JSON.
name=$'a\n\e[1m"\xff'
run ftctl trace 'k:do_sys_openat2 filename' -- "$PROGRAMS/workload" name "$name"
same "$(wc -l <out)" 1
has out '^ *a\\n\\x1b\[1m"\\xff-.* filename="a\\n\\x1b\[1m\\"\\xff"$'
run ftctl trace -f json 'k:do_sys_openat2 filename' -- "$PROGRAMS/workload" name "$name"
same "$(events '[.comm, .fields.filename]')" '["a\n\u001b[1m\"�","a\n\u001b[1m\"�"]'

same "$(<"$TRACING"/dynamic_events)" 'p:theirs/read vfs_read'
echo '-:theirs/read' >>"$TRACING"/dynamic_events
