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
