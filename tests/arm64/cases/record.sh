# Leaves a recording, and what arm64 prints of it, for tests/arm64/run to compare.
cp "$PROGRAMS"/{workload,matrix/gcc-O2-bfd-pie} .
run ftctl record -o arm64.dat --kstack 'k:vfs_read count file->f_pos' kr:vfs_read syscalls:sys_enter_lseek \
	sched:sched_switch 'u:./gcc-O2-bfd-pie:handle req->name req->tag' \
	-c './workload read /dev/zero 77; ./workload seek 100; ./gcc-O2-bfd-pie 1 café'
has err ' 0 lost'
cp arm64.dat /mnt/out/
for format in text json; do
	ftctl report -f $format arm64.dat >/mnt/out/arm64.$format
done
same "$(grep -c 'sys_lseek(' /mnt/out/arm64.text)" 100
has /mnt/out/arm64.text 'req->name="café" req->tag="abcd"$'
