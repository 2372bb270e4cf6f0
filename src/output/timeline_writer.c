#include "timeline_writer.h"

#include <stdio.h>

#include "ftctl/base/escape.h"
#include "ftctl/event/interrupts.h"

static void microseconds_add(struct buffer *out, uint64_t ns)
{
	buffer_add_unsigned(out, ns / 1000);
	buffer_add_char(out, '.');
	buffer_add_padded(out, ns % 1000, 3, '0');
}

struct buffer *timeline_entry_start(struct timeline *timeline, const struct track *track,
				    char phase, const char *name, uint64_t ts)
{
	struct buffer *out = &timeline->printer.sink->buffer;

	buffer_add_text(out,
			timeline->has_entries ? ",\n{\"ph\":\"" : "{\"traceEvents\":[\n{\"ph\":\"");
	timeline->has_entries = true;
	buffer_add_char(out, phase);
	buffer_add_text(out, "\",\"name\":");
	escape_json_text(out, name);
	buffer_add_text(out, ",\"pid\":");
	buffer_add_signed(out, track->process);
	buffer_add_text(out, ",\"tid\":");
	buffer_add_signed(out, track->thread);
	buffer_add_text(out, ",\"ts\":");
	microseconds_add(out, ts);
	return out;
}

void timeline_duration_add(struct buffer *out, uint64_t start, uint64_t end)
{
	buffer_add_text(out, ",\"dur\":");
	microseconds_add(out, end > start ? end - start : 0);
}

void timeline_label_add(struct timeline *timeline, const struct track *track, const char *what,
			const char *name)
{
	struct buffer *out = timeline_entry_start(timeline, track, 'M', what, 0);

	buffer_add_text(out, ",\"args\":{\"name\":");
	escape_json_text(out, name);
	buffer_add_text(out, "}}");
}

struct track *timeline_track_find(struct timeline *timeline, int process, int thread)
{
	struct tracks *tracks = process == CPUS_PROCESS ? &timeline->cpus : &timeline->tracks;
	struct track *track = tracks_find(tracks, process, thread);

	if (!track->is_labelled && (process >= CPUS_PROCESS || !process)) {
		const char *group = process == CPUS_PROCESS ? "CPUs" : "Interrupts";
		char name[32];

		snprintf(name, sizeof(name), "CPU %d", process ? thread : thread - 1);
		track->is_labelled = true;
		timeline_label_add(timeline, track, "process_name", process ? group : "Idle");
		timeline_label_add(timeline, track, "thread_name", name);
	}
	return track;
}

/*
 * The idle tasks all have the id 0, and a hard interrupt belongs to no task. A thread is a process
 * of its own, until an event says which one it is in.
 */
struct track *timeline_event_track(struct timeline *timeline, const struct event *event)
{
	struct track *track;
	int process;

	if (event_is_in_hard_interrupt(event))
		return timeline_track_find(timeline, INTERRUPTS_PROCESS, event->cpu);
	track = timeline_track_find(timeline, event->tid, event->tid ?: event->cpu + 1);
	process =
		event->task.known & TASK_PID && event->task.pid ? event->task.pid : track->process;
	if (event->tid && (process != track->process ||
			   strncmp(track->name, event->comm, COMM_LENGTH_MAX) != 0)) {
		track->process = process;
		strncpy(track->name, event->comm, COMM_LENGTH_MAX);
		if (process == event->tid)
			timeline_label_add(timeline, track, "process_name", event->comm);
		timeline_label_add(timeline, track, "thread_name", event->comm);
	}
	return track;
}

void timeline_arguments_add(struct timeline *timeline, struct buffer *out, const char *key,
			    const struct event *event)
{
	field_list fields = fields_recorded(event);

	buffer_printf(out, "\"%s\":{\"cpu\":%d", key, event->cpu);
	json_fields_add(out, timeline->printer.kallsyms, &fields, event);
	event_stacks_add(out, FORMAT_JSON, event);
	buffer_add_char(out, '}');
}

void timeline_unpaired_close(struct timeline *timeline, struct track *track)
{
	const struct open_slice *slice = track->open;

	buffer_printf(timeline_entry_start(timeline, track, 'i', slice->type->title, slice->ts),
		      ",\"s\":\"t\",\"args\":{%s}}", slice->arguments);
	track_pop(&timeline->tracks, track);
}
