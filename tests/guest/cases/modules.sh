# The kernel warns if a module goes while one of its events has a trigger.
event=nbd:nbd_send_request
modprobe nbd nbds_max=0
is_held() { ! rmmod nbd 2>/dev/null || fail "nbd could be unloaded"; }
held_during() {
	start ftctl "$@"
	is_held
	finish
}

held_during trace sched:sched_process_exit --start "$event" --stop nbd:nbd_header_sent
if kernel_has 'hist triggers'; then
	held_during count "$event" --by dev_index
	held_during latency --from "$event" --to nbd:nbd_header_received
	held_during run -e "tracepoint:$event { @[args->dev_index] = count(); }"

	# It is held for as long as a dead capture's triggers stay.
	start ftctl count "$event" --by dev_index
	kill_with_guardian
	is_held
	run ftctl clean
fi
if kernel_has eprobes && kernel_has 'hist triggers'; then
	held_during trace "$event x=+0(\$request):u32"
	held_during objtrace --only blk_mq_start_request "t:$event" '((struct request *)request)->tag'
fi

run ftctl trigger add "$event" stacktrace
has err 'remove this trigger before unloading nbd'
run ftctl trigger rm "$event"
run ftctl trigger add net:netif_rx stacktrace:1
lacks err unloading
run ftctl trigger rm net:netif_rx
await rmmod nbd
