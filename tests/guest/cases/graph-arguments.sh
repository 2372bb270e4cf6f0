# The arguments in call graphs, and the function tracer's entries with and without them.
work=$PROGRAMS/workload

run ftctl trace graph:vfs_read --depth 2 -- "$work" read /dev/zero 100
if ! kernel_has 'arguments in graphs'; then
	has out '\| vfs_read\(\) \{$'
	lacks out '='
	exit 0
fi
has out '\| vfs_read\(file=0xffff[0-9a-f]+, buf=0x[0-9a-f]+, count=100, pos=0xffff[0-9a-f]+\) \{$'
has out ' us \|   rw_verify_area\(read_write=0, file=0xffff[0-9a-f]+, ppos=0xffff[0-9a-f]+, count=100\);$'
same "$(<"$TRACING/options/funcgraph-args")" 0

# A recording needs no BTF to name them.
run ftctl record -o graph.dat graph:hrtimer_nanosleep --depth 1 -- "$work" sleepers 1 30
export FTCTL_WITHOUT=btf
run ftctl report graph.dat
has out '\| hrtimer_nanosleep\(rqtp=30000000, mode=1\(HRTIMER_MODE_REL\), clockid=[01]\)'
run ftctl report -f json graph.dat
same "$(events 'select(.func == "hrtimer_nanosleep") | [.depth, .fields.rqtp, .fields.mode]')" '[0,30000000,1]'
run ftctl report -f chrome graph.dat
same "$(jq '.traceEvents[] | select(.name == "hrtimer_nanosleep") | .args.event.fields.rqtp' out)" 30000000
unset FTCTL_WITHOUT

run ftctl trace -f json func:vfs_read -n 1 -- "$work" read /dev/zero 100
same "$(events '.fields | keys')" '["ip","parent_ip"]'

instance=$TRACING/instances/args
mkdir "$instance"
echo vfs_read >"$instance/set_ftrace_filter"
echo 1 >"$instance/options/func-args"
echo function >"$instance/current_tracer"
"$work" read /dev/zero 77
echo 0 >"$instance/tracing_on"
cat "$instance/trace" >text
run ftctl stream --no-follow --instance args -f json
echo 0 >"$instance/options/func-args"
rmdir "$instance"
same "$(events 'select(.fields.args[2] == 77) | .fields.ip[:8]' | cut -d ' ' -f 1)" '"vfs_read"'
run ftctl report -f json text
has out '"event":"function","fields":\{"ip":"vfs_read","parent_ip":"ksys_read"\}'
