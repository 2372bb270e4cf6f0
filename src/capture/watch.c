#include "watch.h"

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/tracefs/rings.h"
#include "watch_files.h"

#define CHECK_INTERVAL_NS NS_PER_SECOND
#define NAMES_SHOWN 5

/* set_event lists the events that are enabled or have a trigger. */
struct armed {
	const char *instance;
	const char *set_event;
};

struct watch {
	struct capture *capture;
	const struct plan *plan;
	struct file_watch *files;
	VECTOR(struct armed) instances;
	uint64_t next_check;
	uint64_t top_total; /* of the events that the top level had got at the start */
	bool is_enabled_at_top;
};

static uint64_t total_of(struct ring_stats stats)
{
	return stats.entries + stats.read + stats.overwritten;
}

struct watch *watch_new(struct capture *capture, const struct plan *plan)
{
	struct arena *arena = plan->arena;
	struct watch *watch = arena_init(arena, struct watch, capture, plan);

	watch->files = file_watch_new(capture, plan);
	watch->next_check = clock_now_ns() + CHECK_INTERVAL_NS;
	vector_each(step, &plan->steps[PHASE_INSTANCE]) {
		struct armed armed = { step->instance };

		if (step->action != STEP_MKDIR)
			continue;
		armed.set_event =
			tracefs_peek(capture->tracefs, arena, step->instance, "set_event");
		vector_push(arena, &watch->instances, armed);
	}
	if (plan->probe_count)
		watch->top_total = total_of(buffer_stats(capture->tracefs, NULL));
	return watch;
}

/* The lines of `text` that `other` lacks. */
static string_list lines_subtract(struct arena *arena, const char *text, const char *other)
{
	string_list lines = text_split(arena, text, "\n"), others = text_split(arena, other, "\n");
	string_list rest = { 0 };
	struct map known = { 0 };

	vector_each(line, &others)
		map_put(arena, &known, *line, *line);
	vector_each(line, &lines)
		if (!map_get(&known, *line))
			vector_push(arena, &rest, *line);
	return rest;
}

/* Returns whether events went. */
static bool armed_check(struct watch *watch, struct arena *arena, struct armed *armed)
{
	const char *path = instance_path(arena, armed->instance, "set_event");
	string_list gone, added;
	char *now;

	/* A failed read, as when descriptors run out, says nothing about the events. */
	if (error_drop(tracefs_read(watch->capture->tracefs, arena, path, &now)) ||
	    text_equal(now, armed->set_event))
		return false;
	gone = lines_subtract(arena, armed->set_event, now);
	added = lines_subtract(arena, now, armed->set_event);
	armed->set_event = arena_strdup(watch->plan->arena, now);
	if (gone.count)
		report_note(watch->capture->reporter,
			    "disabled by another program, or gone with a module: %s",
			    text_join_some(arena, &gone, NAMES_SHOWN));
	if (added.count)
		report_note(watch->capture->reporter,
			    "another program enabled in this capture's buffer: %s",
			    text_join_some(arena, &added, NAMES_SHOWN));
	return gone.count > 0;
}

static bool recording_was_stopped(const struct watch *watch, struct arena *arena)
{
	const struct plan *plan = watch->plan;

	if (plan->starts_closed || plan->has_stop)
		return false;
	vector_each(buffer, &plan->buffers)
		if (*tracefs_peek(watch->capture->tracefs, arena, *buffer, "tracing_on") == '0')
			return true;
	return false;
}

static void top_level_check(struct watch *watch, struct arena *arena)
{
	if (watch->is_enabled_at_top ||
	    !strstr(tracefs_peek(watch->capture->tracefs, arena, NULL, "set_event"),
		    watch->plan->instance))
		return;
	watch->is_enabled_at_top = true;
	report_note(watch->capture->reporter,
		    "another program enabled this capture's probes at the top level: they cannot "
		    "be removed until it disables them");
}

struct error *watch_check(struct watch *watch, uint64_t now, bool is_last)
{
	if (now < watch->next_check && !is_last)
		return NULL;

	auto_arena struct arena *arena = arena_new();
	bool has_lost = false, has_left = watch->plan->traces_functions;
	bool was_stopped = recording_was_stopped(watch, arena);

	watch->next_check = now + CHECK_INTERVAL_NS;
	top_level_check(watch, arena);
	vector_each(armed, &watch->instances) {
		has_lost |= armed_check(watch, arena, armed);
		has_left |= *armed->set_event != '\0';
	}
	watch->capture->losses.is_minimum |= has_lost || was_stopped;
	if (was_stopped)
		return error_new("the capture ends, as another program switched its recording off");
	if (has_lost && !has_left)
		return error_new("the capture ends, as none of its events is left");
	return file_watch_check(watch->files);
}

/*
 * The kernel does not show where an event was once enabled. A top-level buffer that has filled
 * while nothing is seen to feed it may have had all events on between two checks.
 */
static bool top_level_is_suspect(const struct watch *watch, struct ring_stats stats)
{
	auto_arena struct arena *arena = arena_new();
	const struct tracefs *tracefs = watch->capture->tracefs;
	uint64_t total = total_of(stats);
	/* The counters start again when the buffer is emptied. */
	uint64_t added = total >= watch->top_total ? total - watch->top_total : total;

	return added && !*tracefs_peek(tracefs, arena, NULL, "set_event") &&
	       text_after(tracefs_peek(tracefs, arena, NULL, "current_tracer"), "nop") &&
	       !top_level_has_only_markers(tracefs, stats.entries - MIN(stats.entries, added));
}

void watch_removal_warn(const struct watch *watch)
{
	const struct plan *plan = watch->plan;
	struct ring_stats stats;

	if (!plan->probe_count && !watch->is_enabled_at_top)
		return;
	vector_each(buffer, &plan->buffers)
		if (!*buffer)
			return;
	stats = buffer_stats(watch->capture->tracefs, NULL);
	if (stats.entries && (watch->is_enabled_at_top || top_level_is_suspect(watch, stats)))
		report_note(watch->capture->reporter,
			    "the top-level buffer holds %" PRIu64
			    " event%s, and removing this capture's probes empties it%s",
			    stats.entries, text_plural(stats.entries),
			    watch->is_enabled_at_top ? "" : " if somebody has enabled them there");
}
