# Text stays text. Task names in text, JSON and SVG are in other cases.
echo 'p:theirs/read vfs_read' >>"$TRACING/dynamic_events"
kill_theirs=$'\n-:theirs/read\n'

# Each of these is refused, or does what it says: their probe stays, and the harness checks the rest.
tried() {
	ftctl "$@" >out 2>err || has err '^ftctl: '
	same "$(<"$TRACING/dynamic_events")" 'p:theirs/read vfs_read'
}
tried trace -d 1ms "k:ksys_sync$kill_theirs"
tried trace -d 1ms "p ksys_sync a=\\\"x$kill_theirs\""
tried trace -d 1ms "k:ksys_sync if comm == \"a$kill_theirs\""
tried trace -d 1ms "func:ksys_sync:traceoff"
tried trace -d 1ms "graph:ksys_sync !vfs_read"
tried count -d 1ms sched:sched_switch --by 'comm:onmatch(a.b)'
tried run -d 1ms -e 'kprobe:ksys_sync /comm == "a\n-:theirs/read\n"/ { @ = count() }'
tried probe add --name "a/b ksys_sync$kill_theirs" k:ksys_sync
tried probe add -- '-:theirs/read'
tried trigger add theirs:read "traceoff$kill_theirs"
for name in .. ../.. a/../.. /; do exits 2 ftctl off --instance "$name"; done
for event in ../../events/theirs:read ..:.. theirs:../../../tracing_on; do exits 1 ftctl probe enable "$event"; done
echo '-:theirs/read' >>"$TRACING/dynamic_events"

# Signs that mean something to the kernel or a shell, in a path and in a filter.
odd="a #;'\$(touch x)"
cp "$PROGRAMS/nested" "./$odd"
run ftctl trace -f json "u:\"./$odd\":leaf if comm == \"${odd:0:15}\"" -- "./$odd" 1
same "$(events .event)" '"uprobe:leaf"'
run ftctl trace --dry-run "u:\"./$odd\":leaf if comm == \"${odd:0:15}\""
mv out script
sh -e script
"./$odd" 1
same "$(grep -c leaf "$TRACING"/instances/ftctl_*/trace)" 1
sed -n 's/^#   //p' script | sh -e
[[ ! -e x ]] || fail "the name ran as a command"

odd=$'b\ntouch x\n\e[2J\xff'
cp "$PROGRAMS/nested" "./$odd"
ln -s "./$odd" link
run ftctl latency --dry-run u:./link:leaf --by comm
lacks out '[[:cntrl:]]'
mv out script
sh -e script
has "$TRACING/dynamic_events" ' /proc/self/fd/0:'
sed -n 's/^#   //p' script | sh -e
exits 1 ftctl count --dry-run "k:ksys_sync if comm == \"a$kill_theirs\""

# The command gets the descriptors that ftctl got, and no others.
list='ls /proc/self/fd >descriptors'
sh -c "$list"
wanted=$(<descriptors)
run ftctl record -o - --ustack u:libc:mkdir -c "$list"
same "$(<descriptors)" "$wanted"
run ftctl run --unsafe -o file -e "k:ksys_sync { system(\"$list\") }" -c sync
same "$(<descriptors)" "$wanted"
run ftctl trace -o file k:ksys_sync -c "$list"
same "$(<descriptors) $(stat -c %a file)" "$wanted 600"
