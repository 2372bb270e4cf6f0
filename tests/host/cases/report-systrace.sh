# Android's marks as a timeline, the TGID column, and the forms in which atrace and systrace save text.
cp "$TESTS/host/data/marks.txt" marks
drawn() { jq -c "[.traceEvents[] | select(.ph | test(\"[$1]\")) | $2]" out; }

run ftctl report -f chrome marks
cp out wanted
same "$(drawn X '[.name, .pid, .tid, .dur]')" '[["layer id=7|\"top\"",800,812,300],["draw",800,812,2000]]'
same "$(drawn C '[.name, .pid, .args.value]')" '[["queued",800,3],["queued",800,-1.5]]'
same "$(drawn be '[.ph, .name, .pid, .tid, .id2.local, .ts % 1000]')" '[["b","load",800,800,"7",400],["e","load",800,812,"7",700]]'
# What has no partner, or is no mark, is an instant.
same "$(drawn i '[.name, .pid, .tid]')" \
	'[["sched_waking",800,812],["tracing_mark_write",800,800],["tracing_mark_write",800,800],["load",800,800]]'
same "$(drawn M 'select(.pid == 800) | [.name, .tid, .args.name]')" \
	'[["thread_name",812,"RenderThread"],["process_name",800,"app"],["thread_name",800,"app"]]'

# Without the column a mark names its process; and other tools spell the writer in other ways.
for writer in tracing_mark_write: 'print:    tracing_mark_write:' 0xffffffff81234567:; do
	sed -E "s/\\([ 0-9-]+\\) //; s/tracing_mark_write:/$writer/" marks >other
	run ftctl report -f chrome other
	same "$(drawn Xi 'select(.name | test("draw|waking")) | [.pid, .tid, .dur]')" '[[800,812,null],[800,812,2000]]'
done

# No slice spans a loss, and the write that holds a mark does not cross it.
sed '/sched_waking/i CPU:1 [LOST 2 EVENTS]' marks >lossy
run ftctl report -f chrome lossy
same "$(drawn Xi 'select(.name == "draw") | .ph')" '["i"]'
printf 'a-8 [000] 1.00000%s\n' '0: sys_read(fd: 0)' '1: sys_read -> 0x1' '2: sys_write(fd: 3)' '3: tracing_mark_write: B|8|x' \
	'4: sys_write -> 0x5' '5: sys_write(fd: 3)' '6: tracing_mark_write: E' '7: sys_write -> 0x1' >crossed
run ftctl report -f chrome crossed
same "$(drawn X .name) $(drawn i .name | jq length)" '["sys_read","x"] 4'

# A B that is cut takes its own E, and a counter's value may have an exponent.
printf 'a-8 [000] 1.00000%s\n' '0: 0: B|8|outer' '1: 0: B|8' '2: 0: E' '3: 0: C|8|n|2|1e+06' '4: 0: C|8|n|0e0' '9: 0: E' >odd
run ftctl report -f chrome odd
same "$(drawn X '[.name, .dur]') $(drawn C '[.name, .args.value]')" '[["B|8",1],["outer",9]] [["n|2",1000000],["n",0]]'

# The TGID is the task's pid.
run ftctl report -f json marks 'tracing_mark_write if pid == 800 && tid != 800'
same "$(events .tid)" '812 812 812 812 812 812'
run ftctl count -f json --input marks tracing_mark_write --by pid
same "$(events '[.key.pid, .count]')" '[800,10] [null,1]'

reads() {
	run ftctl report -f chrome "$1"
	cmp out wanted || fail "$1 is misread"
	run ftctl report -f chrome - < <(cat "$1")
	cmp out wanted || fail "$1 is misread from a pipe"
}
deflate() { python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.compress(sys.stdin.buffer.read(), int(sys.argv[1])))' "${1:--1}"; }

{ printf 'capturing trace... done\nTRACE:\n' && cat marks; } >atrace
reads atrace
{ printf 'TRACE:\n' && deflate <marks; } >packed
reads packed
# adb shell mixes in what atrace says of files that it cannot open. At level 3 zlib starts with "x^".
for pack in cat deflate 'deflate 3'; do
	{ printf 'error opening /d/tracing/x: No such file or directory (2)\ncapturing trace... done\nTRACE:\n' && $pack <marks; } >noisy
	reads noisy
done
deflate 9 <marks >bare
reads bare
# An old adb shell adds a CR to each LF. At level 0 the compressed text has those, and CRs of its own.
{ printf 'capturing trace... done\nTRACE:\n' && sed 's/$/\r/' marks | deflate 0; } | perl -pe 's/\n/\r\n/' >through-adb
reads through-adb

seq 40000 | sed 's/.*/a-8 [000] 1.000000: e: n=&/' >long
{ printf 'TRACE:\n' && deflate <long; } >packed
run ftctl report packed
same "$(sed 's/.*n=//' out | md5sum)" "$(seq 40000 | md5sum)"
head -c 50000 packed >short
refuses 'short is damaged: its compressed text is cut short after 49993 bytes' ftctl report short
(($(wc -l <out) > 10000)) || fail "only $(wc -l <out) events were read"
same "$(sed 's/.*n=//' out | md5sum)" "$(seq "$(wc -l <out)" | md5sum)"
{ head -c -1 packed && echo -n '?'; } >wrong
refuses 'its compressed text breaks .* may be wrong too' ftctl report wrong
cat packed packed >twice
refuses 'something follows its compressed text' ftctl report twice

viewer() {
	printf '<!DOCTYPE html>\n<html>\n<script>\n'
	head -c 200000 /dev/zero | tr '\0' x
	printf '\nvar line = "a-1 [000] 1.000000: no: event";\n</script>\n'
}
section() { printf '  <script class="trace-data" type="application/text">\n%s\n  </script>\n' "$1"; }
{ viewer && section 'PROCESS DUMP' && section "$(<marks)" && section '{"traceEvents": []}' && echo '</html>'; } >page
reads page
has err '2 sections of other data'
sed 's/$/\r/' page >saved-on-windows
reads saved-on-windows
{ viewer && printf 'var linuxPerfData = "\\\n' && sed 's/$/\\n\\/' marks && printf '\\n";\n</script>\n'; } >old-page
reads old-page
sed '/sched_waking/{s/0$//;q}' page | head -c -1 >short
refuses 'short is damaged: it is cut short in line 23' ftctl report short
same "$(wc -l <out)" 8
sed 's,layer id.*,x</script>,' page >tagged
run ftctl report tagged
same "$(wc -l <out)" 12
sed '/<\/script>$/{/x</q}' tagged | head -c -1 >short
refuses 'short is damaged: it is cut short' ftctl report short
viewer >empty
refuses "is HTML, but has no section with ftrace's text" ftctl report empty
has err 'has no </html> either'

# However the tags are spelt and laid out, no line of a section is lost.
printf '%s\n' '<!-- saved from url=(0014)about:internet -->' '<html><body><script type="application/text" class="trace-data">'"$(sed -n 5p marks)" \
	"$(sed -n 6,8p marks)" "  </script><SCRIPT class='trace-data'>" '#' "$(sed 1,8d marks)" '</script></body></html>' >tight
reads tight
same "$(<err)" ''
{ viewer && section $'CPU:0 [LOST 3 EVENTS]\n</script>-8 [000] 1.000000: e: n=1' && echo '</html>'; } >lossy
run ftctl report lossy
same "$(<err)" 'ftctl: 1 event, 3 lost'
sed '$d' page >short
reads short
has err 'has no </html>, so it may be cut short'

# Two captures: each heading counts its own losses, and nothing ends before it starts.
capture() { printf '# entries-in-buffer/entries-written: 4/%s   #P:2\n' "$1" && printf "a-8 [000] $2.000000: %s\\n" "${@:3}"; }
switch='sched_switch: prev_comm=a prev_pid=8 next_comm=b next_pid'
{
	viewer
	section "$(capture 14 5 '0: B|8|x' '0: S|8|y|1' 'sys_read(fd: 0)' "$switch=9")"
	section "$(capture 9 1 '0: E' '0: F|8|y|1' 'sys_read -> 0x1' "$switch=0")"
	echo '</html>'
} >joined
run ftctl report -f chrome joined
same "$(drawn Xbe .name) $(drawn i .name | jq length) $(<err)" '[] 6 ftctl: 8 events, 15 lost'

# An E that names its slice shows which one has lost its own.
printf 'a-8 [000] 1.00000%s\n' '0: 0: B|8|outer|n=1' '1: 0: B|8|out' '2: 0: B|8|same' '3: 0: E|8|other' '7: 0: E|8|outer' >named
run ftctl report -f chrome named
same "$(drawn X '[.name, .dur]') $(drawn i .name)" '[["same",1],["outer|n=1",7]] ["out"]'
