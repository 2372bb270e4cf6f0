# trace-cmd's own files, in each version and compression, with two instances; whole and cut.
for name in one two; do
	mkdir "$TRACING"/instances/$name
	echo 'fd == 4294967295' | tee "$TRACING"/instances/$name/events/syscalls/sys_e*_lseek/filter >/dev/null 2>&1 || true
done
echo 1 >"$TRACING"/instances/one/events/syscalls/sys_enter_lseek/enable
echo 1 >"$TRACING"/instances/two/events/sched/sched_process_exec/enable
"$PROGRAMS/workload" seek 3000
echo 0 | tee "$TRACING"/instances/{one,two}/events/enable >/dev/null
cat "$TRACING"/instances/one/trace >text
run timeout 200 trace-cmd extract -B one -B two -o zstd.dat --compression zstd
rmdir "$TRACING"/instances/{one,two} 2>/dev/null || true
run trace-cmd convert -i zstd.dat -o plain.dat --compression none
run trace-cmd convert -i zstd.dat -o old.dat --file-version 6

for file in zstd.dat plain.dat old.dat; do
	run ftctl report -f json $file sys_enter_lseek
	same "$file $(grep -o '"offset":[0-9]*' out | cut -d: -f2 | md5sum)" "$file $(seq 3000 | md5sum)"
	run ftctl report $file 'sched:*exec if filename ~ "*workload"'
	has out '^two: +workload-.* sched_process_exec: filename='
	head -c -30000 $file >cut.dat
	[[ $file != zstd.dat ]] || head -c -9000 $file >cut.dat
	refuses 'cut.dat is damaged: .*byte [0-9]+' ftctl report cut.dat
	has out ' sys_lseek\(fd: f+, offset: [0-9a-f]+, whence: 0\)$'
done

# The kernel's text of the same buffer reads alike. It keeps its spelling, which in new kernels has 0x.
ftctl report - <text | cut -d[ -f2 | sed 's/: 0x/: /g' >from-text
ftctl report old.dat sys_enter_lseek | cut -d[ -f2 >from-file
same "$(wc -l <from-text)" 3000
cmp from-text from-file
