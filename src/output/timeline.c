/*
 * Each CPU has a track of the tasks that ran, and each task a track of its events. An entry and
 * its return become one slice. They are paired by their function, or by the stem of their names.
 * Whatever finds no partner is an instant:
 *
 *   1.0  sys_enter_read      waits on its task's track, under the stem sys_read
 *   1.2  sched_waking        an instant
 *   1.5  sys_exit_read       the slice sys_read, from 1.0 to 1.5, with the fields of both
 */
#include "ftctl/output/timeline.h"

#include "ftctl/base/text.h"
#include "ftctl/event/clock.h"
#include "ftctl/output/slow_mark.h"
#include "timeline_writer.h"

#define OPEN_LIMIT 32

enum role {
	ROLE_INSTANT,
	ROLE_ENTRY,
	ROLE_EXIT,
	ROLE_SWITCH,
	ROLE_MARK,
	ROLE_LAST /* of its thread: what is open then never returns */
};

struct pairing {
	enum role role;
	const char *stem; /* the same string for an entry and its exit; NULL to pair by the site */
	const struct event_field *next_comm, *next_pid;
};

static struct error *all_unpaired_close(struct timeline *timeline)
{
	while (!TAILQ_EMPTY(&timeline->tracks.busy)) {
		timeline_unpaired_close(timeline, TAILQ_FIRST(&timeline->tracks.busy));
		TRY(sink_offer(timeline->printer.sink));
	}
	return timeline_marks_close(timeline, NULL);
}

static void entry_take(struct timeline *timeline, struct track *track, uint64_t key,
		       const struct event *event)
{
	if (track->depth == OPEN_LIMIT)
		timeline_unpaired_close(timeline, track);
	timeline->scratch.length = 0;
	timeline_arguments_add(timeline, &timeline->scratch, "event", event);
	track_push(&timeline->tracks, track, key, event, buffer_text(&timeline->scratch));
	for (struct track *oldest; (oldest = tracks_excess(&timeline->tracks));
	     timeline->given_up++)
		timeline_unpaired_close(timeline, oldest);
}

static bool exit_take(struct timeline *timeline, struct track *track, const char *name,
		      uint64_t key, const struct event *event)
{
	const struct open_slice *slice = track->open;
	struct buffer *out;

	while (slice && slice->key != key)
		slice = slice->outer;
	if (!slice) {
		timeline->later_orphans += timeline->given_up > 0;
		return false;
	}
	/* Time goes back where two captures were joined. */
	if (slice->ts > event->ts || timeline_mark_is_open(timeline, track, slice->ts)) {
		for (const struct open_slice *outer = slice->outer; track->open != outer;)
			timeline_unpaired_close(timeline, track);
		return false;
	}
	while (track->open != slice)
		timeline_unpaired_close(timeline, track);
	out = timeline_entry_start(timeline, track, 'X', name ?: slice->type->title, slice->ts);
	timeline_duration_add(out, slice->ts, event->ts);
	buffer_printf(out, ",\"args\":{%s,", slice->arguments);
	timeline_arguments_add(timeline, out, "return", event);
	buffer_add_text(out, "}}");
	track_pop(&timeline->tracks, track);
	return true;
}

/* On a CPU's track, the one open slice is the running task. */
static void running_close(struct timeline *timeline, struct track *track, uint64_t ts)
{
	struct buffer *out;

	if (!track->open)
		return;
	if (track->open->ts <= ts) {
		out = timeline_entry_start(timeline, track, 'X', track->name, track->open->ts);
		timeline_duration_add(out, track->open->ts, ts);
		buffer_printf(out, ",\"args\":{\"tid\":%" PRIu64 "}}", track->open->key);
	}
	track_pop(&timeline->cpus, track);
}

static void switch_take(struct timeline *timeline, const struct pairing *pairing,
			const struct event *event)
{
	struct track *track = timeline_track_find(timeline, CPUS_PROCESS, event->cpu);
	struct value name = field_value(pairing->next_comm, event);
	uint64_t next = field_value(pairing->next_pid, event).number;

	running_close(timeline, track, event->ts);
	memset(track->name, 0, sizeof(track->name));
	if (name.kind == VALUE_TEXT)
		memcpy(track->name, name.text, MIN(name.length, COMM_LENGTH_MAX));
	if (next)
		track_push(&timeline->cpus, track, next, event, "");
}

static void instant_add(struct timeline *timeline, const struct track *track,
			const struct event *event)
{
	struct buffer *out =
		timeline_entry_start(timeline, track, 'i', event->type->title, event->ts);

	buffer_add_text(out, ",\"s\":\"t\",\"args\":{");
	timeline_arguments_add(timeline, out, "event", event);
	buffer_add_text(out, "}}");
}

/* A later thread may get the same id, and must not return from this one's calls. */
static struct error *last_take(struct timeline *timeline, struct track *track,
			       const struct event *event)
{
	while (track->open)
		timeline_unpaired_close(timeline, track);
	instant_add(timeline, track, event);
	return timeline_marks_close(timeline, track);
}

/* Returns false for an event that is an instant. */
static bool partner_take(struct timeline *timeline, enum role role, uint64_t key,
			 const struct event *event)
{
	const struct pairing *pairing = event->type->output_program;

	if (role == ROLE_MARK)
		return timeline_mark_take(timeline, event);
	return role == ROLE_EXIT && exit_take(timeline, timeline_event_track(timeline, event),
					      pairing->stem, key, event);
}

static struct error *timeline_event(struct consumer *consumer, const struct event *event)
{
	struct timeline *timeline = container_of(consumer, struct timeline, printer.consumer);
	const struct pairing *pairing = event->type->output_program;
	const struct event_field *site = pairing->stem ? NULL : event->type->site;
	uint64_t key = site ? field_number(site, event) : (uintptr_t)pairing->stem;

	if (event->is_in_ticks)
		return ticks_error("a timeline");
	timeline->last_ts = event->ts;
	consumer->shown++;
	if (pairing->role == ROLE_SWITCH)
		switch_take(timeline, pairing, event);
	else if (pairing->role == ROLE_LAST)
		TRY(last_take(timeline, timeline_event_track(timeline, event), event));
	else if (pairing->role == ROLE_ENTRY)
		entry_take(timeline, timeline_event_track(timeline, event), key, event);
	else if (!partner_take(timeline, pairing->role, key, event))
		instant_add(timeline, timeline_event_track(timeline, event), event);
	return sink_offer(timeline->printer.sink);
}

static void call_details_add(struct printer *printer, struct buffer *out, const struct call *call)
{
	const struct open_call *own = call_own(call);
	struct event arguments = call_arguments(own);
	bool is_unfinished = call->stage == CALL_UNFINISHED;

	if (!own->parameters) {
		buffer_add_if(out, is_unfinished, ",\"args\":{\"unfinished\":true}");
		return;
	}
	buffer_printf(out, ",\"args\":{%s\"event\":{\"cpu\":%d",
		      is_unfinished ? "\"unfinished\":true," : "", own->cpu);
	json_fields_add(out, printer->kallsyms, own->parameters, &arguments);
	buffer_add_text(out, "}}");
}

/* An interrupt's calls stay inside the call that they delayed. */
static void timeline_call(struct printer *printer, const struct call *call)
{
	struct timeline *timeline = container_of(printer, struct timeline, printer);
	uint64_t start = call_own(call)->start;
	auto_buffer struct buffer name = { 0 };
	struct event place = call->event;
	struct buffer *out;

	if (call->stage == CALL_OPENS)
		return;
	place.flags = call->path->flags;
	symbol_add(&name, printer->kallsyms, call_own(call)->function, SYMBOL_NAME);
	out = timeline_entry_start(timeline, timeline_event_track(timeline, &place), 'X',
				   buffer_text(&name), start);
	timeline_duration_add(out, start, start + call->duration);
	call_details_add(printer, out, call);
	buffer_add_char(out, '}');
}

/* It has a track of its own, as it need not nest with the slices of its task. */
static void timeline_mark(struct printer *printer, const struct slow_call *call, bool is_end)
{
	struct timeline *timeline = container_of(printer, struct timeline, printer);
	const struct track track = { .process = SLOW_CALL_PROCESS, .thread = SLOW_CALL_PROCESS };
	struct buffer *out;

	if (!is_end)
		return;
	timeline_label_add(timeline, &track, "process_name", "The slow call");
	timeline_label_add(timeline, &track, "thread_name", call->comm);
	out = timeline_entry_start(timeline, &track, 'X', call->label, call->start);
	timeline_duration_add(out, call->start, call->end);
	buffer_printf(out, ",\"args\":{\"tid\":%d}}", call->tid);
}

/* sys_enter_read has the stem sys_read, and irq_handler_entry has irq_handler. */
static const char *stem_find(struct arena *arena, const char *name, const char *const *words)
{
	const char *stem = NULL;

	for (; *words && !stem; words++) {
		const char *call = text_after(name, arena_printf(arena, "sys%s_", *words));

		stem = call ? arena_printf(arena, "sys_%s", call)
			    : text_before(arena, name, *words);
	}
	return stem;
}

static void name_classify(struct timeline *timeline, const char *name, struct pairing *pairing)
{
	static const char *const entries[] = { "_enter", "_entry", "_begin", NULL };
	static const char *const exits[] = { "_exit", "_end", NULL };
	struct arena *arena = timeline->printer.arena;
	const char *entry = stem_find(arena, name, entries);
	const char *stem = entry ?: stem_find(arena, name, exits);

	if (!stem)
		return;
	map_add(arena, &timeline->stems, stem);
	pairing->stem = map_get(&timeline->stems, stem);
	pairing->role = entry ? ROLE_ENTRY : ROLE_EXIT;
}

static void timeline_prepare(struct consumer *consumer, struct event_type *type)
{
	struct timeline *timeline = container_of(consumer, struct timeline, printer.consumer);
	struct pairing *pairing = type->output_program =
		arena_make(timeline->printer.arena, struct pairing);

	pairing->next_comm = event_field_find(type, "next_comm");
	pairing->next_pid = event_field_find(type, "next_pid");
	if (text_equal(type->title, "sched_switch") && pairing->next_comm && pairing->next_pid)
		pairing->role = ROLE_SWITCH;
	else if (text_equal(type->title, "sched_process_exit"))
		pairing->role = ROLE_LAST;
	else if (marker_type_fits(type))
		pairing->role = ROLE_MARK;
	else if (type->site && !text_after(type->label, "usdt:"))
		pairing->role = type->return_site ? ROLE_EXIT : ROLE_ENTRY;
	else
		name_classify(timeline, type->title, pairing);
}

/* What was open may have ended among the lost events, so nothing is paired across them. */
static struct error *timeline_lost(struct consumer *consumer, int cpu, int64_t count)
{
	struct timeline *timeline = container_of(consumer, struct timeline, printer.consumer);
	struct track *own = timeline_track_find(timeline, CPUS_PROCESS, cpu);
	struct buffer *out;

	if (own->open)
		track_pop(&timeline->cpus, own);
	TRY(all_unpaired_close(timeline));
	out = timeline_entry_start(timeline, own, 'i', "lost events", timeline->last_ts);
	buffer_add_text(out, ",\"s\":\"t\",\"args\":{\"count\":");
	if (count >= 0)
		buffer_add_signed(out, count);
	buffer_add_text(out, count >= 0 ? "}}" : "null}}");
	return sink_offer(timeline->printer.sink);
}

static struct error *timeline_finish(struct consumer *consumer, struct losses *losses)
{
	struct timeline *timeline = container_of(consumer, struct timeline, printer.consumer);

	while (!TAILQ_EMPTY(&timeline->cpus.busy))
		running_close(timeline, TAILQ_FIRST(&timeline->cpus.busy), timeline->last_ts);
	TRY(all_unpaired_close(timeline));
	if (timeline->later_orphans)
		report_note(timeline->printer.reporter,
			    "too many calls were under way at once: the oldest %" PRIu64
			    " are instants, and up to %" PRIu64 " of them should be slices",
			    timeline->given_up, MIN(timeline->given_up, timeline->later_orphans));
	buffer_printf(&timeline->printer.sink->buffer,
		      "%s\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"events\":%" PRIu64
		      ",\"lost\":%" PRIu64 "}}\n",
		      timeline->has_entries ? "" : "{\"traceEvents\":[", consumer->shown,
		      losses_total(losses));
	return sink_flush(timeline->printer.sink);
}

struct printer *timeline_printer_new(struct arena *arena)
{
	struct timeline *timeline = arena_make(arena, struct timeline);
	struct consumer *consumer = &timeline->printer.consumer;

	timeline->printer.arena = arena;
	printer_start(&timeline->printer);
	timeline->printer.call = timeline_call;
	timeline->printer.mark = timeline_mark;
	*consumer = (struct consumer){ timeline_prepare, timeline_event, timeline_lost,
				       consumer->flush, timeline_finish };
	tracks_start(arena, &timeline->tracks);
	tracks_start(arena, &timeline->cpus);
	tracks_start(arena, &timeline->marks);
	tracks_start(arena, &timeline->asyncs);
	buffer_defer(arena, &timeline->scratch);
	buffer_defer(arena, &timeline->mark_text);
	return &timeline->printer;
}
