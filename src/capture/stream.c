/*
 * Reads a buffer that others fill. A record has only its type's id, and tracefs has no table from
 * ids to names: each of some 2,000 events has its own file. So an id is looked up when it first
 * comes: among the probes and the tracer's events, then by bisecting available_events, and only
 * then in every file.
 */

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/run.h"
#include "ftctl/event/clock.h"
#include "reader.h"

struct stream {
	struct reader reader;
	const char *instance;
	char *definitions; /* the text of dynamic_events when `names` was filled */
	struct arena *names_arena;
	struct map names; /* from an id to a struct event_name */
	event_name_list listed;
	bool has_all_names; /* and still an id was unknown */
};

/* Returns the event's id, or 0. */
static uint64_t name_add(struct stream *stream, struct event_name event)
{
	struct arena *arena = stream->names_arena;
	bool is_tracers = text_equal(event.system, "ftrace");
	const char *text = tracefs_peek(stream->reader.capture->tracefs, arena, NULL,
					event_path(arena, event, is_tracers ? "format" : "id"));
	uint64_t id = number_after(text, is_tracers ? "\nID: " : "");

	if (!*text)
		return 0;
	map_put_number(arena, &stream->names, id, arena_copy(arena, &event, sizeof(event)));
	return id;
}

/* The kernel lists its events nearly in the order of their ids, upwards or downwards. */
static void listed_bisect(struct stream *stream, unsigned int wanted)
{
	const event_name_list *all = &stream->listed;
	size_t low = 0, high = all->count;
	bool ascends = high && name_add(stream, all->items[high / 4]) <
				       name_add(stream, all->items[high / 2]);

	while (low < high && !map_get_number(&stream->names, wanted)) {
		size_t middle = low + (high - low) / 2;

		if ((name_add(stream, all->items[middle]) < wanted) == ascends)
			low = middle + 1;
		else
			high = middle;
	}
}

/* Reading every event's id is slow, so that comes last. */
static void names_extend(struct stream *stream, unsigned int wanted)
{
	struct capture *capture = stream->reader.capture;
	struct arena *arena = stream->names_arena;
	definition_list definitions = { 0 };
	string_list names = { 0 };

	if (!stream->names.count) {
		error_drop(catalog_definitions(capture->catalog, arena, &definitions));
		error_drop(tracefs_list(capture->tracefs, arena, "events/ftrace", &names));
	}
	vector_each(definition, &definitions)
		name_add(stream, definition->event);
	vector_each(name, &names)
		name_add(stream, (struct event_name){ "ftrace", *name });
	if (map_get_number(&stream->names, wanted) || stream->has_all_names)
		return;
	if (!stream->listed.count)
		error_drop(catalog_events(capture->catalog, arena, &stream->listed));
	listed_bisect(stream, wanted);
	if (map_get_number(&stream->names, wanted))
		return;
	/* A module may have brought new events. */
	error_drop(catalog_events(capture->catalog, arena, &stream->listed));
	vector_each(event, &stream->listed)
		name_add(stream, *event);
	stream->has_all_names = !map_get_number(&stream->names, wanted);
}

static struct event_type *type_find(struct decoder *decoder, unsigned int id)
{
	struct stream *stream = container_of(decoder, struct stream, reader.decoder);
	const struct event_name *name;
	struct event_type *type = NULL;

	if (!map_get_number(&stream->names, id))
		names_extend(stream, id);
	name = map_get_number(&stream->names, id);
	if (name)
		error_drop(catalog_type(stream->reader.capture->catalog, *name, NULL, &type));
	return type;
}

/* A new probe may get the id of one that was removed. */
static void definitions_check(struct stream *stream)
{
	auto_arena struct arena *arena = arena_new();
	struct event_type **types = stream->reader.decoder.types;
	char *text = tracefs_peek(stream->reader.capture->tracefs, arena, NULL, "dynamic_events");

	if (stream->definitions && text_equal(text, stream->definitions))
		return;
	for (size_t id = 0; stream->definitions && id < EVENT_ID_COUNT; id++)
		if (types[id] && types[id]->is_dynamic)
			types[id] = NULL;
	arena_free(stream->names_arena);
	stream->names_arena = arena_new();
	stream->definitions = arena_strdup(stream->names_arena, text);
	stream->names = (struct map){ 0 };
	stream->listed = (event_name_list){ 0 };
	stream->has_all_names = false;
}

/* The buffer may have any clock, so the time comes from it too, cut to microseconds. */
static struct error *buffer_now(const struct stream *stream, uint64_t *now)
{
	const struct rings *rings = &stream->reader.rings;
	struct ring_stats stats;

	TRY(ring_stats_read(rings->tracefs, stream->instance, rings->cpus.items[0], &stats));
	*now = stats.now + 1000;
	return NULL;
}

static struct error *stream_follow(struct stream *stream)
{
	struct capture *capture = stream->reader.capture;
	uint64_t deadline =
		capture->duration_ns ? clock_now_ns() + capture->duration_ns : UINT64_MAX;
	uint64_t horizons[SLACK_NS / TICK_NS] = { 0 };

	capture->reporter->armed(capture->reporter, 0);
	for (size_t round = 0; clock_now_ns() < deadline && !interrupt_requested() &&
			       !decoder_is_done(&stream->reader.decoder);
	     round++) {
		uint64_t *horizon = &horizons[round % ARRAY_COUNT(horizons)], now;

		TRY(buffer_now(stream, &now));
		definitions_check(stream);
		TRY(reader_round(&stream->reader, *horizon, false));
		*horizon = now;
		TRY(sink_check(capture->output));
		clock_sleep_ns(TICK_NS);
	}
	return NULL;
}

static void clock_learn(struct stream *stream)
{
	const struct capture *capture = stream->reader.capture;
	struct arena *arena = capture->catalog->arena;
	const char *clock = clock_chosen(
		arena, tracefs_peek(capture->tracefs, arena, stream->instance, "trace_clock"));

	stream->reader.decoder.is_in_ticks = clock_counts_ticks(clock);
	if (clock_counts_ticks(clock))
		report_note(capture->reporter, "the buffer's clock is %s: times are its ticks",
			    clock);
}

static struct error *stream_read(struct stream *stream, bool follows)
{
	struct reader *reader = &stream->reader;
	struct record record;
	uint64_t now, unshown = 0;

	clock_learn(stream);
	if (follows)
		TRY(stream_follow(stream));
	TRY(buffer_now(stream, &now));
	definitions_check(stream);
	TRY(reader_round(reader, now, follows));
	/* The pages in hand are gone from the kernel, so their later events are shown too. */
	reader->rings.is_sealed = true;
	TRY(reader_round(reader, UINT64_MAX, true));
	while (merge_next(reader->merge, UINT64_MAX, &record))
		unshown++;
	if (unshown)
		report_note(reader->capture->reporter,
			    "%" PRIu64
			    " more event%s left the buffer unseen, as it is read by the page",
			    unshown, text_plural(unshown));
	return reader_finish(reader);
}

struct error *stream_run(struct capture *capture, const char *instance, bool follows)
{
	struct stream stream = { .reader.decoder.type_find = type_find, .instance = instance };
	struct error *error = reader_open(&stream.reader, capture->catalog->arena, capture, NULL,
					  &(string_list){ &instance, 1 });

	if (!error)
		error = stream_read(&stream, follows);
	rings_close(&stream.reader.rings);
	arena_free(stream.names_arena);
	return error;
}
