# With buffer_subbuf_size_kb, records lie across the ends of pages, and can be larger than one.
[[ -e $TRACING/buffer_subbuf_size_kb ]] || unsupported 'its buffers have pages of one size'
printf -v long '/%01499d' 7
printf -v huge '/%03999d' 7

mkdir "$TRACING/instances/large"
for folder in "$TRACING"{,/instances/large}; do echo 16 >"$folder/buffer_subbuf_size_kb"; done
echo 'p:large/open do_sys_openat2 a=+0($arg2):ustring b=+1($arg2):ustring' >>"$TRACING/dynamic_events"
for instance in '' large; do
	folder=$TRACING${instance:+/instances/$instance}
	echo 1 >"$folder/events/large/enable"
	for path in "$long" "$long" "$huge" "$huge" "$long"; do true 2>/dev/null <"$path" || true; done
	echo 0 >"$folder/events/large/enable"
	entries=$(awk '/^entries:/ {sum += $2} END {print sum}' "$folder"/per_cpu/*/stats)
	run ftctl stream --no-follow -f json ${instance:+--instance "$instance"}
	has out "\"events\":$entries,\"lost\":0}"
	sizes=$(events 'select(.fields.a | length > 1000) | [.fields.a, .fields.b | length]')
	# 6.12 has the larger buffers, and yet takes no record of over a page.
	[[ $sizes == '[1500,1499] [1500,1499] [1500,1499]' ]] ||
		same "$sizes" '[1500,1499] [1500,1499] [4000,3999] [4000,3999] [1500,1499]'
done

# A capture's own buffer is read right beside such a top level.
run ftctl record -o seeks.dat syscalls:sys_enter_lseek -- "$PROGRAMS/workload" seek 500
run ftctl report -f json seeks.dat
has out '"summary","events":500,"lost":0}'

rmdir "$TRACING/instances/large"
echo -:large/open >>"$TRACING/dynamic_events"
echo 4 >"$TRACING/buffer_subbuf_size_kb"
