# --at '*' shows the value at every function that the task calls, where fprobe events exist.
uncached_file
command=(ftctl objtrace -f json -o trace --at '*' --only submit_bio --start k:read_pages --stop k:blk_mq_start_request
	k:bio_add_page 'bio->bi_iter.bi_size' -- cat /mnt/disk/file)
if ! kernel_has fprobes; then
	refuses 'needs fprobes' "${command[@]}"
	has err "--at 'k:"
	exit 0
fi
run "${command[@]}"
mv trace out
same "$(jq '.fields // empty | .[]' out | uniq | paste -sd ' ')" '0 4096 8192 12288'
same "$(events 'select(.func == "blk_finish_plug" or .func == "submit_bio") | .fields[]' | cut -d' ' -f-2)" '12288 12288'
lacks out 'nofault|kprobe|fprobe'

# Globs stand for these functions, and the strangers that they match are left out.
run ftctl objtrace --count 1 --only 'ip_*,udp_*' k:ip_send_skb 'skb->len' -- "$PROGRAMS/sender" 127.0.0.1 7001
has err '^Tracing with [0-9]{1,2} probes'
has out ': ip_local_deliver <-[a-z_]+ object:0xffff[0-9a-f]+ value:0x29$'
has out ': udp_rcv <-[a-z_]+ object:0xffff[0-9a-f]+ value:0x15$'
same "$(grep -Evc ': (ip|udp)_|\(end\)' out)" 0
