/*
 * Tells which packet a record is about. It keeps the buffers that are followed, by address:
 *
 *   0xa0 at __ip_local_out, passes the filter    packet 1 starts, in 0xa0
 *   0xa0 copied to 0xb0                          0xb0 is packet 1 too, as its copy 1
 *   0xa0 freed                                   the address is forgotten
 *   0xa0 at ip_rcv, fails the filter             a stranger
 *   0xb0 dropped                                 packet 1 has no buffer left, and is printed
 */

#include "ftctl/base/text.h"
#include "ftctl/capture/task_log.h"
#include "ftctl/event/value.h"
#include "open_packets.h"

/* A packet that waits this long, as in a socket's queue, is printed as far as it has come. */
#define PATIENCE_NS NS_PER_SECOND
/* GRO makes no larger packet, unless a device is set up for that. */
#define GRO_SIZE_MAX 65536

struct cpu_state {
	uint64_t verdict_ts; /* when a chain last said "drop" */
	bool has_lost;	     /* records, and has not been seen to finish a packet since */
};

struct task_key {
	int tid, cpu;
};

struct follower {
	struct printer printer;
	struct packet_view view;
	const struct packet_plan *packets;
	struct error *(*lost)(struct consumer *consumer, int cpu, int64_t count);
	const struct capture *capture;
	bool has_started;
	bool is_closed;	    /* by --start and --stop */
	struct map layouts; /* by event type */
	struct map cpus;    /* by number */
	struct open_packets open;
	struct dict carried; /* by task: the address of its last buffer */

	uint64_t next_review;
	uint64_t mixed_up, undecided;
};

/* One record. */
struct visit {
	const struct event *event;
	const struct snapshot_layout *layout;
	const struct packet_place *place;
	uint64_t skb, other, number;
	struct snapshot snapshot;
};

static struct cpu_state *cpu_state(struct follower *follower, int cpu)
{
	struct arena *arena = follower->printer.arena;

	if (!map_get_number(&follower->cpus, cpu))
		map_put_number(arena, &follower->cpus, cpu, arena_make(arena, struct cpu_state));
	return map_get_number(&follower->cpus, cpu);
}

static void view_start(struct follower *follower)
{
	struct packet_view *view = &follower->view;

	if (follower->has_started)
		return;
	follower->has_started = true;
	if (follower->packets->request->counts_paths)
		packet_paths_start(view);
	else if (follower->printer.format == FORMAT_JSON)
		packet_json_start(view);
	else if (follower->printer.format == FORMAT_PCAPNG)
		packet_pcapng_start(view);
	else
		packet_text_start(view);
	view->groups |= follower->packets->request->shows_only_drops;
	if (view->start)
		view->start(view);
}

static struct state state_make(const struct snapshot *snapshot)
{
	struct state state = { frame_parse(&snapshot->frame), .namespace = snapshot->namespace };

	if (snapshot->frame.captured)
		state.length = snapshot->frame.length - ETH_HLEN;
	memcpy(state.device, snapshot->device_name, sizeof(state.device));
	return state;
}

static bool passes_filter(struct follower *follower, const struct visit *visit)
{
	const struct packet_filter *filter = &follower->packets->filter;
	const struct frame_bytes *frame = &visit->snapshot.frame;
	enum filter_result result;

	if (!frame->captured || (filter->reads_link && !frame->has_link) ||
	    (filter->program.count && !visit->snapshot.starts_at_layer))
		return false;
	result = packet_filter_run(filter, frame);
	follower->undecided += result == FILTER_UNDECIDED;
	return result == FILTER_PASSES;
}

static bool task_is_chosen(const struct follower *follower, const struct event *event)
{
	const int_list *cpus = &follower->packets->request->cpus;
	const struct capture *capture = follower->capture;

	if (cpus->count && !number_listed(cpus, event->cpu))
		return false;
	return !capture_limits_tasks(capture) || task_log_follows(capture->task_log, event->tid);
}

/* NULL if the buffer is a stranger. */
static struct followed *packet_pick(struct follower *follower, struct visit *visit)
{
	uint64_t limit = follower->printer.consumer.limit;
	struct followed *followed;

	/* Steps that are printed as they come cannot be taken back. */
	if (!layer_picks(&follower->packets->filter, visit->place->layer) ||
	    (!follower->view.groups && limit && follower->open.count >= limit) ||
	    follower->is_closed || !task_is_chosen(follower, visit->event))
		return NULL;
	snapshot_read(visit->layout, visit->event, visit->place->layer, &visit->snapshot);
	if (!passes_filter(follower, visit))
		return NULL;
	followed = packet_open(&follower->open, visit->skb, visit->event->ts,
			       state_make(&visit->snapshot));
	if (followed && cpu_state(follower, visit->event->cpu)->has_lost)
		packet_gap(&follower->open, followed->packet);
	return followed;
}

static void chain_enter(struct followed *followed, const struct visit *visit)
{
	struct netfilter_place *place = &followed->netfilter;

	snapshot_text(visit->layout, visit->event, FIELD_TABLE, place->table, NFT_NAME_SIZE);
	snapshot_text(visit->layout, visit->event, FIELD_CHAIN, place->chain, NFT_NAME_SIZE);
	followed->chain_ts = visit->event->ts;
}

/* The step's texts are kept in `function` and `reason`. */
static void drop_describe(struct follower *follower, struct followed *followed,
			  const struct visit *visit, struct packet_step *step,
			  struct buffer *function, struct buffer *reason)
{
	const struct event_field *field = follower->packets->reason;
	bool has_verdict = cpu_state(follower, visit->event->cpu)->verdict_ts >= followed->chain_ts;

	/* A call at the very end of a function returns into the next one. */
	symbol_add(function, follower->printer.kallsyms, visit->other - 1, SYMBOL_NAME);
	/* Without the compiler's ".constprop.0" and the like. */
	function->length = strcspn(buffer_text(function), ".");
	step->function = buffer_text(function);
	/* A buffer in another's list of fragments goes this way, also when all went well. */
	if (text_equal(step->function, "skb_release_data"))
		return;
	step->drop = step->function;
	if (field) {
		struct value value = field_value_of(field, visit->number);

		value_name_add(reason, &value);
		if (!reason->length)
			buffer_add_hex(reason, visit->number);
		step->drop = buffer_text(reason);
	}
	if (netfilter_blame(&followed->netfilter, has_verdict, step))
		step->netfilter = &followed->netfilter;
	drop_note(followed->packet, step);
}

/* While a buffer is queued, the room of its device can hold a pointer to anything. */
static void device_check(struct followed *followed, struct visit *visit)
{
	struct snapshot *snapshot = &visit->snapshot;
	enum role role = visit->place->role;

	if ((role_is_end(role) || role == ROLE_COPY || role == ROLE_COALESCE) &&
	    snapshot->device != followed->device) {
		*snapshot->device_name = '\0';
		snapshot->namespace = snapshot->socket_namespace;
	} else if (role != ROLE_CARRIED) {
		followed->device = snapshot->device;
	}
}

static void visit_take(struct follower *follower, struct followed *followed, struct visit *visit)
{
	const struct packet_place *place = visit->place;
	auto_buffer struct buffer function = { 0 }, reason = { 0 };
	struct packet_step step = { visit->event,	    followed->packet,
				    followed->copy,	    place->name,
				    &visit->snapshot.frame, .is_end = role_is_end(place->role) };
	struct state state;

	device_check(followed, visit);
	state = state_make(&visit->snapshot);
	step.state = &state;
	if (place->layer != LAYER_UNKNOWN)
		*followed->netfilter.hook = *followed->netfilter.table =
			*followed->netfilter.chain = '\0';
	switch (place->role) {
	case ROLE_HOOK:
		netfilter_hook_enter(&followed->netfilter, visit->other, visit->number);
		step.netfilter = &followed->netfilter;
		break;
	case ROLE_CHAIN:
		chain_enter(followed, visit);
		step.netfilter = &followed->netfilter;
		break;
	case ROLE_COPY:
		followed_copy(&follower->open, followed, visit->other);
		return;
	case ROLE_COALESCE:
		followed->merge_target = visit->other;
		return;
	case ROLE_COALESCED:
		if (followed->merge_target)
			step.merged_into =
				followed_merge(&follower->open, followed, followed->merge_target);
		break;
	case ROLE_GRO:
		if (visit->number + state.length >= GRO_SIZE_MAX)
			return;
		step.merged_into = followed_merge(&follower->open, followed, visit->other);
		step.is_end = true;
		break;
	case ROLE_DROP:
		drop_describe(follower, followed, visit, &step, &function, &reason);
		break;
	default:
		break;
	}
	if (place->is_shown || step.is_end)
		followed_step_show(&follower->open, followed, &step);
	if (step.is_end)
		followed_end(&follower->open, followed,
			     step.merged_into ? OUTCOME_MERGED : OUTCOME_FREED);
}

/* Where the kernel does not carry a task's last buffer to the places of --at, this does. */
static void carrying_follow(struct follower *follower, struct visit *visit)
{
	struct task_key key = { visit->event->tid, visit->event->cpu };
	const uint64_t *held;

	if (visit->layout->fields[FIELD_ASKED] || !follower->packets->request->at.count)
		return;
	if (visit->place->role != ROLE_CARRIED) {
		*(uint64_t *)dict_add(&follower->carried, &key, sizeof(key)) = visit->skb;
		return;
	}
	held = dict_find(&follower->carried, &key, sizeof(key));
	visit->skb = held ? *held : 0;
}

/* False if it is no record of a place. */
static bool visit_read(struct follower *follower, const struct event *event, struct visit *visit)
{
	const struct snapshot_layout *layout =
		map_get_number(&follower->layouts, (uintptr_t)event->type);
	uint64_t index;

	if (!layout)
		return false;
	index = snapshot_number(layout, event, FIELD_PLACE) / PLACE_STRIDE;
	visit->event = event;
	visit->layout = layout;
	visit->skb = snapshot_number(layout, event, FIELD_SKB);
	visit->other = snapshot_number(layout, event, FIELD_OTHER);
	visit->number = snapshot_number(layout, event, FIELD_NUMBER);
	if (index >= follower->packets->places.count ||
	    (layout->fields[FIELD_ASKED] &&
	     snapshot_number(layout, event, FIELD_ASKED) != visit->skb)) {
		follower->mixed_up++;
		return false;
	}
	visit->place = &follower->packets->places.items[index];
	return true;
}

/* NULL for a stranger. The kernel's set can have seen an end whose record was never made. */
static struct followed *visit_buffer(struct follower *follower, const struct visit *visit)
{
	struct followed *followed = followed_find(&follower->open, visit->skb);

	if (!followed || !followed->birth ||
	    followed->birth == snapshot_number(visit->layout, visit->event, FIELD_BIRTH))
		return followed;
	packet_gap(&follower->open, followed->packet);
	followed_end(&follower->open, followed, OUTCOME_OPEN);
	return NULL;
}

static void signal_take(struct follower *follower, const struct visit *visit)
{
	if (visit->place->role == ROLE_VERDICT) {
		cpu_state(follower, visit->event->cpu)->verdict_ts = visit->event->ts;
	} else if (task_is_chosen(follower, visit->event)) {
		follower->is_closed = visit->place->role == ROLE_STOP;
		follower->printer.consumer.is_done |= follower->packets->request->ends_at_stop;
	}
}

static struct error *follower_event(struct consumer *consumer, const struct event *event)
{
	struct follower *follower = container_of(consumer, struct follower, printer.consumer);
	struct followed *followed;
	struct visit visit;

	view_start(follower);
	if (!visit_read(follower, event, &visit))
		return NULL;
	if (role_is_signal(visit.place->role)) {
		signal_take(follower, &visit);

		return NULL;
	}
	if (role_is_end(visit.place->role))
		cpu_state(follower, event->cpu)->has_lost = false;
	if (visit.place->role == ROLE_CARRIED)
		carrying_follow(follower, &visit);
	followed = visit_buffer(follower, &visit);
	if (followed)
		snapshot_read(visit.layout, event, visit.place->layer, &visit.snapshot);
	else
		followed = packet_pick(follower, &visit);
	if (!followed)
		return NULL;
	followed->birth = snapshot_number(visit.layout, event, FIELD_BIRTH);
	carrying_follow(follower, &visit);
	visit_take(follower, followed, &visit);
	return sink_offer(follower->printer.sink);
}

static void follower_prepare(struct consumer *consumer, struct event_type *type)
{
	struct follower *follower = container_of(consumer, struct follower, printer.consumer);
	struct arena *arena = follower->printer.arena;
	struct snapshot_layout *layout = arena_make(arena, struct snapshot_layout);

	snapshot_layout_find(type, layout);
	if (layout->fields[FIELD_PLACE])
		map_put_number(arena, &follower->layouts, (uintptr_t)type, layout);
}

static struct error *follower_begin(struct consumer *consumer, uint64_t now)
{
	view_start(container_of(consumer, struct follower, printer.consumer));
	return NULL;
}

static struct error *follower_advance(struct consumer *consumer, uint64_t ts)
{
	struct follower *follower = container_of(consumer, struct follower, printer.consumer);

	if (ts < follower->next_review || follower->view.needs_whole)
		return NULL;
	follower->next_review = ts + PATIENCE_NS / 4;
	for (struct packet *packet = follower->open.oldest; packet; packet = packet->next)
		if (packet->last_ts + PATIENCE_NS < ts)
			packet_print(&follower->open, packet, true);
	return sink_flush(follower->printer.sink);
}

/* An end may be among the lost records, and the next packet at that address would pass for this. */
static struct error *follower_lost(struct consumer *consumer, int cpu, int64_t count)
{
	struct follower *follower = container_of(consumer, struct follower, printer.consumer);

	view_start(follower);
	open_packets_close(&follower->open, true);
	cpu_state(follower, cpu)->has_lost = true;
	if (follower->printer.format == FORMAT_PCAPNG || follower->view.needs_whole)
		return sink_offer(follower->printer.sink);
	return follower->lost(consumer, cpu, count);
}

static struct error *follower_finish(struct consumer *consumer, struct losses *losses)
{
	struct follower *follower = container_of(consumer, struct follower, printer.consumer);
	struct reporter *reporter = follower->printer.reporter;

	view_start(follower);
	open_packets_close(&follower->open, false);
	if (follower->view.finish)
		follower->view.finish(&follower->view);
	loss_add(losses, LOSS_TABLE_FULL, follower->open.untracked);
	loss_add(losses, LOSS_MIXED_UP, follower->mixed_up);
	if (follower->open.given_up)
		report_note(reporter,
			    "stopped following %" PRIu64 " packet%s where events were lost",
			    follower->open.given_up, text_plural(follower->open.given_up));
	if (follower->undecided)
		report_note(reporter,
			    "the filter could not be tested %" PRIu64
			    " time%s, as it looked past the bytes that were at hand",
			    follower->undecided, text_plural(follower->undecided));
	if (!follower->open.count)
		report_note(reporter, "no packet %s",
			    follower->packets->filter.program.count ? "passed the filter"
								    : "was seen");
	else if (!consumer->shown && follower->packets->request->shows_only_drops)
		report_note(reporter, "followed %" PRIu64 " packet%s, and saw no drop",
			    follower->open.count, text_plural(follower->open.count));
	return printer_finish(consumer, losses);
}

struct printer *packet_printer_new(struct arena *arena, const struct packet_plan *packets,
				   const struct capture *capture)
{
	struct follower *follower = arena_make(arena, struct follower);
	struct consumer *consumer = &follower->printer.consumer;

	*follower = (struct follower){
		.printer.arena = arena,
		.view.printer = &follower->printer,
		.packets = packets,
		.capture = capture,
		.is_closed = packets->request->start != NULL,
		.open = { &follower->view, packets->request, { sizeof(struct followed) } },
		.carried.value_size = sizeof(uint64_t)
	};
	printer_start(&follower->printer);
	follower->lost = consumer->lost;
	consumer->prepare = follower_prepare;
	consumer->event = follower_event;
	consumer->lost = follower_lost;
	consumer->finish = follower_finish;
	consumer->begin = follower_begin;
	consumer->advance = follower_advance;
	arena_defer(arena, open_packets_release, &follower->open);
	dict_defer(arena, &follower->carried);
	return &follower->printer;
}
