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

#include <stdio.h>

#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "ftctl/output/slow_mark.h"
#include "tracks.h"

/* Above any real pid. */
#define CPUS_PROCESS 5000000
#define INTERRUPTS_PROCESS 5000001
#define SLOW_CALL_PROCESS 5000002
#define OPEN_LIMIT 32

enum role {
	ROLE_INSTANT,
	ROLE_ENTRY,
	ROLE_EXIT,
	ROLE_SWITCH,
	ROLE_LAST /* of its thread: what is open then never returns */
};

struct pairing {
	enum role role;
	const char *stem; /* the same string for an entry and its exit; NULL to pair by the site */
	const struct event_field *next_comm, *next_pid;
};

struct timeline {
	struct printer printer;
	struct map stems;
	struct tracks tracks, cpus;
	struct buffer scratch;
	uint64_t last_ts;
	uint64_t given_up,
		later_orphans; /* entries closed to save memory; exits without one since */
	bool has_entries;
};

static struct buffer *entry_start(struct timeline *timeline, const struct track *track, char phase,
				  const char *name, uint64_t ts)
{
	struct buffer *out = &timeline->printer.sink->buffer;

	buffer_add_text(out,
			timeline->has_entries ? ",\n{\"ph\":\"" : "{\"traceEvents\":[\n{\"ph\":\"");
	timeline->has_entries = true;
	buffer_add_char(out, phase);
	buffer_add_text(out, "\",\"name\":");
	escape_json_text(out, name);
	buffer_printf(out, ",\"pid\":%d,\"tid\":%d,\"ts\":%" PRIu64 ".%03" PRIu64, track->process,
		      track->thread, ts / 1000, ts % 1000);
	return out;
}

static void duration_add(struct buffer *out, uint64_t start, uint64_t end)
{
	uint64_t duration = end > start ? end - start : 0;

	buffer_printf(out, ",\"dur\":%" PRIu64 ".%03" PRIu64, duration / 1000, duration % 1000);
}

static void label_add(struct timeline *timeline, const struct track *track, const char *what,
		      const char *name)
{
	struct buffer *out = entry_start(timeline, track, 'M', what, 0);

	buffer_add_text(out, ",\"args\":{\"name\":");
	escape_json_text(out, name);
	buffer_add_text(out, "}}");
}

static struct track *track_find(struct timeline *timeline, int process, int thread)
{
	struct tracks *tracks = process == CPUS_PROCESS ? &timeline->cpus : &timeline->tracks;
	struct track *track = tracks_find(tracks, process, thread);

	if (!track->is_labelled && (process >= CPUS_PROCESS || !process)) {
		const char *group = process == CPUS_PROCESS ? "CPUs" : "Interrupts";
		char name[32];

		snprintf(name, sizeof(name), "CPU %d", process ? thread : thread - 1);
		track->is_labelled = true;
		label_add(timeline, track, "process_name", process ? group : "Idle");
		label_add(timeline, track, "thread_name", name);
	}
	return track;
}

/* The idle tasks all have the id 0, and a hard interrupt belongs to no task. */
static struct track *event_track(struct timeline *timeline, const struct event *event)
{
	struct track *track;

	if (event->flags & EVENT_FLAG_HARDIRQ)
		return track_find(timeline, INTERRUPTS_PROCESS, event->cpu);
	track = track_find(timeline, event->tid, event->tid ?: event->cpu + 1);
	if (event->tid && strncmp(track->name, event->comm, COMM_LENGTH_MAX) != 0) {
		strncpy(track->name, event->comm, COMM_LENGTH_MAX);
		label_add(timeline, track, "process_name", event->comm);
		label_add(timeline, track, "thread_name", event->comm);
	}
	return track;
}

static void arguments_add(struct timeline *timeline, struct buffer *out, const char *key,
			  const struct event *event)
{
	field_list fields = fields_recorded(event);

	buffer_printf(out, "\"%s\":{\"cpu\":%d", key, event->cpu);
	json_fields_add(out, timeline->printer.kallsyms, &fields, event);
	event_stacks_add(out, FORMAT_JSON, event);
	buffer_add_char(out, '}');
}

static void unpaired_close(struct timeline *timeline, struct track *track)
{
	const struct open_slice *slice = track->open;

	buffer_printf(entry_start(timeline, track, 'i', slice->type->title, slice->ts),
		      ",\"s\":\"t\",\"args\":{%s}}", slice->arguments);
	track_pop(&timeline->tracks, track);
}

static struct error *all_unpaired_close(struct timeline *timeline)
{
	while (!TAILQ_EMPTY(&timeline->tracks.busy)) {
		unpaired_close(timeline, TAILQ_FIRST(&timeline->tracks.busy));
		TRY(sink_offer(timeline->printer.sink));
	}
	return NULL;
}

static void entry_take(struct timeline *timeline, struct track *track, uint64_t key,
		       const struct event *event)
{
	if (track->depth == OPEN_LIMIT)
		unpaired_close(timeline, track);
	timeline->scratch.length = 0;
	arguments_add(timeline, &timeline->scratch, "event", event);
	track_push(&timeline->tracks, track, key, event, buffer_text(&timeline->scratch));
	for (struct track *oldest; (oldest = tracks_excess(&timeline->tracks));
	     timeline->given_up++)
		unpaired_close(timeline, oldest);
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
	while (track->open != slice)
		unpaired_close(timeline, track);
	out = entry_start(timeline, track, 'X', name ?: slice->type->title, slice->ts);
	duration_add(out, slice->ts, event->ts);
	buffer_printf(out, ",\"args\":{%s,", slice->arguments);
	arguments_add(timeline, out, "return", event);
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
	out = entry_start(timeline, track, 'X', track->name, track->open->ts);
	duration_add(out, track->open->ts, ts);
	buffer_printf(out, ",\"args\":{\"tid\":%" PRIu64 "}}", track->open->key);
	track_pop(&timeline->cpus, track);
}

static void switch_take(struct timeline *timeline, const struct pairing *pairing,
			const struct event *event)
{
	struct track *track = track_find(timeline, CPUS_PROCESS, event->cpu);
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
	struct buffer *out = entry_start(timeline, track, 'i', event->type->title, event->ts);

	buffer_add_text(out, ",\"s\":\"t\",\"args\":{");
	arguments_add(timeline, out, "event", event);
	buffer_add_text(out, "}}");
}

/* A later thread may get the same id, and must not return from this one's calls. */
static void last_take(struct timeline *timeline, struct track *track, const struct event *event)
{
	while (track->open)
		unpaired_close(timeline, track);
	instant_add(timeline, track, event);
}

static struct error *timeline_event(struct consumer *consumer, const struct event *event)
{
	struct timeline *timeline = container_of(consumer, struct timeline, printer.consumer);
	const struct pairing *pairing = event->type->output_program;
	const struct event_field *site = pairing->stem ? NULL : event->type->site;
	uint64_t key = site ? field_number(site, event) : (uintptr_t)pairing->stem;

	timeline->last_ts = event->ts;
	consumer->shown++;
	if (pairing->role == ROLE_SWITCH)
		switch_take(timeline, pairing, event);
	else if (pairing->role == ROLE_LAST)
		last_take(timeline, event_track(timeline, event), event);
	else if (pairing->role == ROLE_ENTRY)
		entry_take(timeline, event_track(timeline, event), key, event);
	else if (pairing->role == ROLE_INSTANT ||
		 !exit_take(timeline, event_track(timeline, event), pairing->stem, key, event))
		instant_add(timeline, event_track(timeline, event), event);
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
	out = entry_start(timeline, event_track(timeline, &place), 'X', buffer_text(&name), start);
	duration_add(out, start, start + call->duration);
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
	label_add(timeline, &track, "process_name", "The slow call");
	label_add(timeline, &track, "thread_name", call->comm);
	out = entry_start(timeline, &track, 'X', call->label, call->start);
	duration_add(out, call->start, call->end);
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
	else if (type->site && !text_after(type->label, "usdt:"))
		pairing->role = type->return_site ? ROLE_EXIT : ROLE_ENTRY;
	else
		name_classify(timeline, type->title, pairing);
}

/* What was open may have ended among the lost events, so nothing is paired across them. */
static struct error *timeline_lost(struct consumer *consumer, int cpu, int64_t count)
{
	struct timeline *timeline = container_of(consumer, struct timeline, printer.consumer);
	struct track *own = track_find(timeline, CPUS_PROCESS, cpu);
	struct buffer *out;

	if (own->open)
		track_pop(&timeline->cpus, own);
	TRY(all_unpaired_close(timeline));
	out = entry_start(timeline, own, 'i', "lost events", timeline->last_ts);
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
	buffer_defer(arena, &timeline->scratch);
	return &timeline->printer;
}
