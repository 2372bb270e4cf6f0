# ftctl's text against the kernel's own, for one buffer with every event enabled. The differences
# that are allowed are those in the table of docs/output.md.
instance=$TRACING/instances/oracle
mkdir $instance
echo 0 >$instance/tracing_on
echo 1 >$instance/events/enable
echo 20000 >$instance/buffer_size_kb
echo 1 >$instance/tracing_on
(cd /mnt/disk && mkdir d && head -c 100000 /dev/zero >d/f && mv d/f d/g && ln -s g d/l && sync d/g && truncate -s 1 d/g && rm -r d)
"$PROGRAMS/workload" udp 100
exec 3<>/dev/tcp/127.0.0.1/1 2>/dev/null || true
timeout 0.02 sleep 1 || true
sync
echo hello >$instance/trace_marker
echo 0 >$instance/tracing_on
echo 0 >$instance/events/enable
grep -v '^#' $instance/trace >kernel
ftctl stream --no-follow --instance oracle -o ours
rmdir $instance
cp kernel ours /mnt/out/
