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
#include "visit.h"

/* A packet that waits this long, as in a socket's queue, is printed as far as it has come. */
#define PATIENCE_NS NS_PER_SECOND

struct cpu_state {
	uint64_t verdict_ts; /* when a chain last said "drop" */
	uint64_t last_skb;   /* see carrying_follow() */
	bool has_lost;	     /* records, and has not been seen to finish a packet since */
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

	uint64_t next_review;
	uint64_t mixed_up, undecided;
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
	if (followed && (cpu_state(follower, visit->event->cpu)->has_lost ||
			 room_rows_are_full(&follower->open.room)))
		packet_gap(&follower->open, followed->packet);
	return followed;
}

/*
 * A place of --at that is not passed a packet gets the last buffer that the CPU had at another
 * place. That may be a stranger, whose work it then is; but not one that was merely freed on the
 * way. The kernel's chain does the same.
 */
static void carrying_follow(struct follower *follower, struct visit *visit)
{
	struct cpu_state *cpu = cpu_state(follower, visit->event->cpu);

	if (follower->packets->has_chain)
		return;
	if (visit->place->role == ROLE_CARRIED)
		visit->skb = cpu->last_skb;
	else if (!roles[visit->place->role].ends)
		cpu->last_skb = visit->skb;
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
	if (roles[visit.place->role].is_signal) {
		signal_take(follower, &visit);
		return NULL;
	}
	if (roles[visit.place->role].ends)
		cpu_state(follower, event->cpu)->has_lost = false;
	carrying_follow(follower, &visit);
	if (!room_admits(&follower->open.room, visit.place->role, visit.skb, visit.other))
		return NULL;
	followed = visit_buffer(follower, &visit);
	if (followed)
		snapshot_read(visit.layout, event, visit.place->layer, &visit.snapshot);
	else
		followed = packet_pick(follower, &visit);
	if (!followed || (visit.place->role == ROLE_CARRIED && followed->tid != event->tid))
		return NULL;
	followed->birth = snapshot_number(visit.layout, event, FIELD_BIRTH);
	followed->tid = event->tid;
	visit.verdict_ts = cpu_state(follower, event->cpu)->verdict_ts;
	visit_take(&follower->open, followed, &visit);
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

static void notes_report(const struct follower *follower, const struct losses *losses)
{
	struct reporter *reporter = follower->printer.reporter;

	if (losses_total(losses))
		report_note(reporter, "the loss is counted in events, not in packets: a packet "
				      "makes one at each place that it passes");
	if (follower->open.given_up)
		report_note(reporter,
			    "stopped following %" PRIu64 " packet%s where events were lost",
			    follower->open.given_up, text_plural(follower->open.given_up));
	if (follower->open.nameless_drops)
		report_note(reporter,
			    "a drop was in code that had no name at the start: if that is a module "
			    "that has been loaded since, run this again to see its steps");
	if (follower->undecided)
		report_note(reporter,
			    "the filter could not be tested %" PRIu64
			    " time%s, as it looked past the bytes that were at hand",
			    follower->undecided, text_plural(follower->undecided));
	if (!follower->open.count && !losses_total(losses))
		report_note(reporter, "no packet %s",
			    follower->packets->filter.program.count ? "passed the filter"
								    : "was seen");
	else if (follower->open.count && !follower->printer.consumer.shown &&
		 follower->packets->request->shows_only_drops)
		report_note(reporter, "followed %" PRIu64 " packet%s, and saw no drop",
			    follower->open.count, text_plural(follower->open.count));
}

static struct error *follower_finish(struct consumer *consumer, struct losses *losses)
{
	struct follower *follower = container_of(consumer, struct follower, printer.consumer);

	view_start(follower);
	open_packets_close(&follower->open, false);
	if (follower->view.finish)
		follower->view.finish(&follower->view);
	/* The kernel counts a buffer without a row only at the places that would add it. */
	losses->is_minimum |= losses->counts[LOSS_TABLE_FULL] > 0;
	loss_add(losses, LOSS_TABLE_FULL, follower->open.room.lost);
	loss_add(losses, LOSS_MIXED_UP, follower->mixed_up);
	notes_report(follower, losses);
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
		.open = { &follower->view,
			  packets,
			  { sizeof(struct followed) },
			  room_make(packets) },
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

	return &follower->printer;
}
