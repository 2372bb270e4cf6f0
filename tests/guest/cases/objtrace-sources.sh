# A block request from issue to completion, and a packet from a tracepoint and a return value.
head -c 65536 /dev/zero >/mnt/disk/direct
sync
run ftctl objtrace --only 'blk_mq_*request*,blk_update_request' 'k:blk_mq_start_request if rq->__data_len == 20480' \
	'rq->__data_len' 'rq->state' -- "$PROGRAMS/workload" direct /mnt/disk/direct 20480
has out ': blk_mq_start_request <-[a-z_.0-9]+ object:0x[0-9a-f]+ __data_len:0x5000 state:0x0\(MQ_RQ_IDLE\)$'
has out '\] ..[hHs].. .*: blk_update_request <-[a-z_]+ object:0x[0-9a-f]+ __data_len:0x5000 state:0x2\(MQ_RQ_COMPLETE\)$'
has out ': __blk_mq_free_request <-.* __data_len:0x0 .*\(end\)$'
same "$(grep -o 'object:[0-9a-fx]*' out | sort -u | wc -l)" 1

# 100 bytes, then 8 for UDP, 20 for IP and 14 for Ethernet.
only='ip_send_skb,loopback_xmit,ip_rcv,udp_rcv,skb_consume_udp'
lengths() { events 'select(.end | not) | [.func, .fields.len]'; }
run ftctl objtrace -f json --only $only t:net:net_dev_queue '((struct sk_buff *)skbaddr)->len' -- "$PROGRAMS/workload" udp 100
same "$(lengths)" '["net_dev_queue",142] ["loopback_xmit",142] ["ip_rcv",128] ["udp_rcv",108] ["skb_consume_udp",100]'
[[ $(events 'select(.end) | .func') == '"'@(consume_skb|napi_skb_cache_put)'"' ]] || fail "it did not end once"
run ftctl objtrace -f json --only $only kr:sock_alloc_send_pskb 'retval->len' -- "$PROGRAMS/workload" udp 100
same "$(lengths | cut -d' ' -f1-3)" '["sock_alloc_send_pskb%return",0] ["ip_send_skb",128] ["loopback_xmit",142]'

# Ctrl-C while some 1,500 probes are being placed.
ftctl objtrace k:ip_rcv >out 2>err &
many_are_defined() { (($(wc -l <"$TRACING/dynamic_events") > 50)); }
await many_are_defined
kill -INT $!
wait $!
lacks err '^Tracing'
