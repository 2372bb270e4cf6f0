# The recipe of the objtrace patch, line for line, and its later spelling.
typed="objtrace:$(bio_size_offset)(arg1):u32:1 if comm == \"cat\""
values() { awk '/: (bio_add_page|submit_bio|bio_endio) <-/ {print $NF}' out | paste -sd ' '; }
cat /dev/null
uncached_file

ftctl off
ftctl probe add 'p read_pages'
ftctl probe add 'p blk_mq_start_request'
ftctl probe add 'p bio_add_page arg1=$arg1'
ftctl trigger add kprobes:p_read_pages_0 'traceon if comm == "cat"'
ftctl trigger add kprobes:p_blk_mq_start_request_0 'traceoff if comm == "cat"'
ftctl trigger add kprobes:p_bio_add_page_0 "$typed"
cat /mnt/disk/file >/dev/null
run ftctl stream --no-follow
same "$(values)" 'value:0x0 value:0x1000 value:0x2000 value:0x3000'
has out '^ +cat-.*: __bio_add_page <-bio_add_page object:0xffff[0-9a-f]+ value:0x0$'

# The count of one is used up.
uncached_file
cat /mnt/disk/file >/dev/null
run ftctl stream --no-follow
same "$(<out)" ''

run ftctl trigger list -f json 'kprobes:*'
same "$(jq -r 'select(.kind == "objtrace") | .trigger' out)" "$typed"
run ftctl trigger rm kprobes:p_bio_add_page_0 objtrace
same "$(wc -l <"$TRACING"/dynamic_events)" 3
ftctl trigger rm 'kprobes:*'
ftctl probe rm 'kprobes:*'
ftctl on

# Few functions take a filename, whose first member points to the text.
opener=$(grep -Eom 1 '^do_fil[pe]_open$' "$TRACING/available_filter_functions")
event=$(ftctl probe add "p $opener name=\$arg2")
run ftctl trigger add "$event" 'objtrace:add:name,0:x64 if comm == "workload"'
has err 'no end of life is known for struct filename'
"$PROGRAMS/workload" open 1 /dev/null
run ftctl stream --no-follow -f json
same "$(events 'select(.comm == "workload") | .func' | cut -d' ' -f1)" "\"$opener\""
refuses 'no field nonesuch' ftctl trigger add "$event" 'objtrace:8(nonesuch)'
refuses 'cannot make sense' ftctl trigger add "$event" 'objtrace'
refuses 'has a trigger' ftctl probe rm "$event"
ftctl trigger rm "$event"
ftctl probe rm "$event"

[[ $(uname -r) != 6.1.* ]] || refuses 'blk_account_io_start' ftctl probe add 'p blk_account_io_start'
