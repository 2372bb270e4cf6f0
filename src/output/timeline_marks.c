/*
 * Draws the marks of event/marker.h. An E ends its thread's last B, unless it names an earlier one,
 * so those wait on a stack of their own. An S waits under its process, its name and its number.
 *
 * A thread's slices must nest, but each mark is written from within a call:
 *
 *   sys_enter_write   B   sys_exit_write   ...   sys_enter_write   E   sys_exit_write
 *
 * The mark's slice is what the program meant, so a call that crosses one of its ends is two
 * instants.
 */
#include <ctype.h>

#include "ftctl/base/hash.h"
#include "ftctl/base/text.h"
#include "timeline_writer.h"

/* Of the open marks that an E's name is compared with. */
#define NAMED_DEPTH_MAX 64

/* An open mark has its process for a key. Its text is "ARGUMENTS\nVALUE\nNAME". */
struct open_mark {
	struct track place;
	const char *arguments, *value, *name;
	int arguments_length, value_length;
};

static struct open_mark open_mark_of(const struct open_slice *slice, int thread)
{
	struct open_mark mark = { { .process = (int)slice->key, .thread = thread },
				  slice->arguments };

	mark.arguments_length = (int)strcspn(mark.arguments, "\n");
	mark.value = mark.arguments + mark.arguments_length + 1;
	mark.value_length = (int)strcspn(mark.value, "\n");
	mark.name = mark.value + mark.value_length + 1;
	return mark;
}

static void open_close(struct timeline *timeline, struct tracks *tracks, struct track *track)
{
	struct open_mark mark = open_mark_of(track->open, track->open->tid);

	buffer_printf(timeline_entry_start(timeline, &mark.place, 'i', mark.name, track->open->ts),
		      ",\"s\":\"t\",\"args\":{%.*s}}", mark.arguments_length, mark.arguments);
	track_pop(tracks, track);
}

static void open_add(struct timeline *timeline, struct tracks *tracks, struct track *track,
		     const struct marker_mark *mark, const struct event *event)
{
	struct buffer *text = &timeline->scratch;

	text->length = 0;
	timeline_arguments_add(timeline, text, "event", event);
	buffer_printf(text, "\n%s\n%s", mark->value ?: "", mark->name);
	track_push(tracks, track, mark->pid, event, buffer_text(text));
	for (struct track *oldest; (oldest = tracks_excess(tracks)); timeline->given_up++)
		open_close(timeline, tracks, oldest);
}

static struct track *thread_marks(struct timeline *timeline, int thread)
{
	return tracks_find(&timeline->marks, thread, thread);
}

/* Chrome adds arguments after a bar, which may differ at the two ends. */
static bool names_agree(const char *begun, const char *ended)
{
	size_t length = strcspn(ended, "|");

	return length == strcspn(begun, "|") && strncmp(begun, ended, length) == 0;
}

/* The marks within the one that an E names have lost their own. */
static void inner_marks_close(struct timeline *timeline, struct track *marks, const char *name)
{
	const struct open_slice *slice = marks->open;

	for (int depth = 0; slice && depth < NAMED_DEPTH_MAX; depth++, slice = slice->outer) {
		if (!names_agree(open_mark_of(slice, slice->tid).name, name))
			continue;
		while (marks->open != slice)
			open_close(timeline, &timeline->marks, marks);
		return;
	}
}

/* Time goes back where two captures were joined, and nothing ends before it starts. */
static void later_marks_close(struct timeline *timeline, struct tracks *tracks, struct track *track,
			      uint64_t ts)
{
	while (track->open && track->open->ts > ts)
		open_close(timeline, tracks, track);
}

static bool end_take(struct timeline *timeline, const struct marker_mark *end,
		     const struct event *event)
{
	struct track *marks = thread_marks(timeline, event->tid), *calls;
	struct open_mark mark;
	struct buffer *out;

	later_marks_close(timeline, &timeline->marks, marks, event->ts);
	if (*end->name)
		inner_marks_close(timeline, marks, end->name);
	if (!marks->open) {
		timeline->later_orphans += timeline->given_up > 0;
		return false;
	}
	calls = timeline_event_track(timeline, event);
	while (calls->open && calls->open->ts > marks->open->ts)
		timeline_unpaired_close(timeline, calls);
	mark = open_mark_of(marks->open, event->tid);
	out = timeline_entry_start(timeline, &mark.place, 'X', mark.name, marks->open->ts);
	timeline_duration_add(out, marks->open->ts, event->ts);
	buffer_printf(out, ",\"args\":{%.*s}}", mark.arguments_length, mark.arguments);
	track_pop(&timeline->marks, marks);
	return true;
}

/* JSON has no zeros before a number's first digit. */
static void counter_add(struct timeline *timeline, const struct marker_mark *mark,
			const struct event *event)
{
	const struct track place = { .process = mark->pid, .thread = event->tid };
	const char *digits = text_skip(mark->value, "-");

	while (*digits == '0' && isdigit((unsigned char)digits[1]))
		digits++;
	buffer_printf(timeline_entry_start(timeline, &place, 'C', mark->name, event->ts),
		      ",\"args\":{\"value\":%s%s}}", *mark->value == '-' ? "-" : "", digits);
}

/* 64 bits of a hash of its process, its name and its number stand for a track's two ids. */
static struct track *async_track(struct timeline *timeline, const struct marker_mark *mark)
{
	uint64_t hash = hash_mix(mark->pid);

	for (const char *at = mark->name; *at; at++)
		hash = hash_mix(hash ^ (uint8_t)*at);
	hash = hash_mix(hash + strtoull(mark->value, NULL, 10));
	return tracks_find(&timeline->asyncs, (int)(hash >> 32), (int)hash);
}

/* Viewers pair the two ends by their category and their id, which is local to the process. */
static struct buffer *async_end_start(struct timeline *timeline, const struct open_mark *mark,
				      char phase, uint64_t ts)
{
	struct buffer *out = timeline_entry_start(timeline, &mark->place, phase, mark->name, ts);

	json_text_add(out, "cat", mark->name);
	buffer_printf(out, ",\"id2\":{\"local\":\"%.*s\"}", mark->value_length, mark->value);
	return out;
}

static bool finish_take(struct timeline *timeline, const struct marker_mark *end,
			const struct event *event)
{
	struct track *track = async_track(timeline, end);
	struct open_mark mark;

	later_marks_close(timeline, &timeline->asyncs, track, event->ts);
	if (!track->open) {
		timeline->later_orphans += timeline->given_up > 0;
		return false;
	}
	mark = open_mark_of(track->open, track->open->tid);
	buffer_printf(async_end_start(timeline, &mark, 'b', track->open->ts), ",\"args\":{%.*s}}",
		      mark.arguments_length, mark.arguments);
	mark.place.thread = event->tid;
	buffer_add_char(async_end_start(timeline, &mark, 'e', event->ts), '}');
	track_pop(&timeline->asyncs, track);
	return true;
}

bool timeline_mark_take(struct timeline *timeline, const struct event *event)
{
	struct event placed = *event;
	struct marker_mark mark;
	int process;

	if (!marker_mark_read(event, &timeline->mark_text, &mark))
		return false;
	if (mark.kind == 'E')
		return end_take(timeline, &mark, event);
	/* A counter or an async slice may be written on behalf of another process. */
	if (mark.kind == 'B' && mark.pid)
		placed.task = (struct task_facts){ TASK_PID, mark.pid };
	process = timeline_event_track(timeline, &placed)->process;
	mark.pid = mark.pid ?: process;
	if (mark.kind == 'F')
		return finish_take(timeline, &mark, event);
	if (mark.kind == 'C')
		counter_add(timeline, &mark, event);
	else if (mark.kind == 'S')
		open_add(timeline, &timeline->asyncs, async_track(timeline, &mark), &mark, event);
	else
		open_add(timeline, &timeline->marks, thread_marks(timeline, event->tid), &mark,
			 event);
	return true;
}

bool timeline_mark_is_open(struct timeline *timeline, const struct track *track, uint64_t since)
{
	const struct open_slice *mark;

	if (TAILQ_EMPTY(&timeline->marks.busy) || track->process >= CPUS_PROCESS || !track->process)
		return false;
	mark = thread_marks(timeline, track->thread)->open;
	return mark && mark->ts > since;
}

static struct error *all_close(struct timeline *timeline, struct tracks *tracks)
{
	while (!TAILQ_EMPTY(&tracks->busy)) {
		open_close(timeline, tracks, TAILQ_FIRST(&tracks->busy));
		TRY(sink_offer(timeline->printer.sink));
	}
	return NULL;
}

struct error *timeline_marks_close(struct timeline *timeline, const struct track *thread)
{
	if (!thread)
		return all_close(timeline, &timeline->marks)
			       ?: all_close(timeline, &timeline->asyncs);
	if (TAILQ_EMPTY(&timeline->marks.busy))
		return NULL;
	for (struct track *marks = thread_marks(timeline, thread->thread); marks->open;) {
		open_close(timeline, &timeline->marks, marks);
		TRY(sink_offer(timeline->printer.sink));
	}
	return NULL;
}
