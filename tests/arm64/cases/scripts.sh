# Scripts: the task's fields, arguments beyond the registers, and a built-in tool.
cp "$PROGRAMS"/{workload,calls-O0} .
run ftctl run -q -c './workload sleepers 2 1' -e 'kprobe:do_nanosleep { @[comm, username, pid == cpid, tid == cpid] = count(); }'
has out '^@\[workload, root, 1, 0\]: 2$'

run ftctl run -q -c ./calls-O0 -e 'uprobe:./calls-O0:many {
	printf("got %s %d %d %d %d %d %d\n", comm, pid == cpid, arg7, arg8, sarg0, (int32)sarg1, reg("r1")); }'
has out '^got calls-O0 1 8 9 9 -1 2$'

run ftctl run opensnoop -c './workload open 2 /nowhere'
same "$(grep -Ec '^ +[0-9]+ workload +-1 +2 /nowhere$' out)" 2
