# A bio, from its first page to the completion interrupt.
sizes() { jq -r "select(.func // \"\" | test(\"^($1)\$\")) | \"\\(.func)=\\(.fields[])\"" out | paste -sd ' '; }

uncached_file
run ftctl objtrace -f json k:bio_add_page 'bio->bi_iter.bi_size' -- dd if=/mnt/disk/file of=/dev/null bs=12k status=none
same "$(sizes 'bio_add_page|submit_bio|bio_endio|mpage_end_io|bio_put' | sed 's/ bio_put=0 bio_put=0$/ bio_put=0/')" \
	'bio_add_page=0 bio_add_page=4096 bio_add_page=8192 submit_bio=12288 bio_endio=0 mpage_end_io=0 bio_put=0'
# The newest kernels put it in a cache.
[[ $(events 'select(.end) | .func') == '"bio_'@(free|put)'"' ]] || fail "it did not end once"
has out '"comm":"dd","func":"submit_bio","caller":"[a-z0-9_.]+","object":"0xffff[0-9a-f]+","id":1,"fields":\{"bi_iter.bi_size":12288\}'
# Arming so many probes is slow, and yet only a terminal is shown its progress.
lacks err '[0-9]%'
# Before module BTF, a kernel's BTF had only the functions that can be traced.
[[ ! -f /sys/kernel/btf/ext4 ]] || has err 'skipped [0-9]+ functions, closed to probes'

at=() last=''
if kernel_has 'hist triggers'; then at=(--at k:blk_mq_start_request) last=' value:0x3000'; fi
uncached_file
run ftctl objtrace -o trace --only 'submit_bio,*bio_add*,bio_endio' --start k:read_pages --stop k:blk_mq_start_request \
	"${at[@]}" k:bio_add_page "$(bio_size_offset)(arg1):u32" -- cat /mnt/disk/file
has trace '^ +cat-.*: bio_add_page <-[a-z0-9_]+ object:0xffff[0-9a-f]+ value:0x0$'
same "$(awk '/: (bio_add_page|submit_bio|blk_mq_start_request|bio_endio) / {print $NF}' trace | paste -sd ' ')" \
	"value:0x0 value:0x1000 value:0x2000 value:0x3000$last"
