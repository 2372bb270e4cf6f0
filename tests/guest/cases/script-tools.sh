# The built-in tools, on workloads with known answers.
cp "$PROGRAMS/workload" .
dd if=/dev/zero of=/mnt/disk/file bs=4k count=3 conv=fsync status=none

run ftctl run disksnoop -c './workload write 3 /mnt/disk/file'
(($(grep -Ec '^ +[0-9]+\.[0-9]{6} W +4096 +[0-9]+\.[0-9]{3}$' out) >= 3)) || fail "writes are missing"
run ftctl run irqcount -c './workload write 3 /mnt/disk/file'
has out '^@interrupts\[[0-9]+, virtio[0-9]-req.[01]\]: [0-9]+$'
run ftctl run synctiming -c 'sync; sync'
same "$(grep -Ec '^At [0-9]+\.[0-9]{3} s: two syncs, [0-9]+ ms apart$' out)" 1
run ftctl run execsnoop -c "./workload seek 1 'two words'; ./workload seek $(printf '%03000d %03000d' 1 1)"
has out '^[0-9:.]{15} +[0-9]+ +[0-9]+ \./workload seek 1 two words$'
has err '[12] (event was|events were) too large for the kernel'
run ftctl run opensnoop -c './workload open 2 /nowhere'
same "$(grep -Ec '^ +[0-9]+ workload +-1 +2 /nowhere$' out)" 2
run ftctl run runqlat -c './workload sleepers 5 1'
has out '^@microseconds: $'
run ftctl run tcpconnect -c './workload tcp 4000'
has out ' workload +127\.0\.0\.1 +[0-9]+ 127\.0\.0\.1 +4000$'
