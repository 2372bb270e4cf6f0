/* Passes on the events of a trace.dat file. */

#include "dat_private.h"
#include "dat_reorder.h"
#include "dat_time.h"
#include "format_sandbox.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/decoder.h"
#include "ftctl/event/filter.h"
#include "ftctl/tracefile/noted_tasks.h"
#include "ftctl/tracefile/recording.h"
#include "players.h"

/* A name that a thread had up to that time. */
struct earlier_name {
	uint64_t until;
	const char *name;
	struct earlier_name *next;
};

struct player {
	struct decoder decoder;
	struct arena *arena;
	const struct dat_header *header;
	struct tep_handle *parser;
	struct format_sandbox *sandbox;
	struct dat_notes notes;
	struct map formats;	  /* by id, until they are first needed */
	struct map names;	  /* by thread */
	struct map earlier_names; /* by thread: the oldest that is not yet past */
	struct map tasks;	  /* see noted_tasks.h */
	uint64_t ts;		  /* of the record in hand */
	bool *counts_ticks;	  /* by ring */
	bool names_instances;
};

static struct event_type *type_find(struct decoder *decoder, unsigned int id)
{
	static const struct dat_format tried = { 0 };
	struct player *player = container_of(decoder, struct player, decoder);
	const struct dat_format *format = map_get_number(&player->formats, id);
	struct event_view *view = map_get_number(&player->notes.views, id);
	const char *recheck = map_get_number(&player->notes.rechecks, id);
	struct event_type *type;
	struct filter *filter;
	bool is_dynamic;

	if (!format || format == &tried)
		return NULL;
	map_put_number(player->arena, &player->formats, id, &tried);
	is_dynamic = format_is_of_probe(format->system, format->text) ||
		     map_get_number(&player->notes.probes, id);
	/* If only its print format is at fault, the fields can still be shown. */
	is_dynamic = is_dynamic || !format_sandbox_survives(player->sandbox, format, false);
	if ((is_dynamic && !format_sandbox_survives(player->sandbox, format, true)) ||
	    error_drop(event_type_parse(player->arena, player->parser, format->system, format->text,
					is_dynamic, view, &type)) ||
	    type->id != id)
		return NULL;
	if (type->model.is_big_endian)
		type_reorder(type);
	if (view && recheck) {
		if (error_drop(filter_text_parse(player->arena, recheck, &filter)))
			return NULL;
		view->recheck = filter_bind(player->arena, filter, type, &(struct map){ 0 });
	}
	return type;
}

static const char *comm_find(struct decoder *decoder, int tid)
{
	struct player *player = container_of(decoder, struct player, decoder);
	struct earlier_name *earlier = map_get_number(&player->earlier_names, tid);

	if (!tid)
		return "<idle>";
	while (earlier && earlier->until < player->ts && earlier->next)
		*earlier = *earlier->next;
	if (earlier && earlier->until >= player->ts)
		return earlier->name;
	return map_get_number(&player->names, tid) ?: "<...>";
}

static struct task_facts task_find(struct decoder *decoder, int tid)
{
	struct player *player = container_of(decoder, struct player, decoder);

	return noted_task_find(&player->tasks, tid, player->ts);
}

static void earlier_names_read(struct player *player)
{
	struct arena *arena = player->arena;
	string_list notes = dat_notes_find(arena, player->header->notes, NOTE_NAMED_UNTIL);

	for (size_t i = notes.count; i-- > 0;) {
		char *rest;
		uint64_t until = strtoull(notes.items[i], &rest, 10),
			 tid = strtoull(rest, &rest, 10);

		if (*rest == ' ')
			map_put_number(arena, &player->earlier_names, tid,
				       arena_init(arena, struct earlier_name, until,
						  arena_strndup(arena, rest + 1,
								strnlen(rest + 1, COMM_LENGTH_MAX)),
						  map_get_number(&player->earlier_names, tid)));
	}
}

static bool has_instances(const struct dat_header *header)
{
	return vector_any(ring, &header->rings,
			  !text_equal(ring->instance, header->rings.items->instance));
}

static void player_start(struct player *player)
{
	struct arena *arena = player->arena;

	decoder_start(arena, &player->decoder);
	player->parser = event_parser_new(arena);
	event_parser_model_set(player->parser, player->header->model);
	player->sandbox = format_sandbox_new(arena);
	dat_notes_read(arena, player->header->notes, &player->notes);
	task_names_parse(arena, arena_strdup(arena, player->header->task_names), &player->names);
	earlier_names_read(player);
	player->tasks = noted_tasks_read(arena, player->header->notes);
	player->decoder.task_facts = noted_facts(arena, player->header->notes);
	player->decoder.task_find = task_find;
	player->names_instances = has_instances(player->header);
	player->counts_ticks = arena_alloc(arena, player->header->rings.count * sizeof(bool));
	for (size_t i = 0; i < player->header->rings.count; i++)
		player->counts_ticks[i] =
			dat_ring_counts_ticks(player->header, &player->header->rings.items[i]);
	vector_each(format, &player->header->formats)
		map_put_number(arena, &player->formats, number_after(format->text, "\nID: "),
			       format);
}

/* The statistics have the exact total, where pages often only mark the place. */
static void loss_total(const struct player *player, uint64_t marked, bool has_uncounted,
		       struct losses *losses)
{
	uint64_t counted = 0;

	vector_each(text, &player->header->statistics)
		if (!decoder_is_done(&player->decoder))
			counted += number_after(*text, "\noverrun:") +
				   number_after(*text, "\ncommit overrun:") +
				   number_after(*text, "\ndropped events:");
	loss_add(losses, LOSS_OVERRUN, MAX(counted, marked));
	loss_add(losses, LOSS_OVERSIZED, player->notes.oversized);
	loss_add(losses, LOSS_MISSED, player->notes.missed);
	loss_add(losses, LOSS_UNKNOWN_TYPE, player->decoder.unreadable);
	loss_add(losses, LOSS_LATE, player->decoder.late);
	losses->is_minimum = has_uncounted && counted <= marked;
}

/* The merge's page is its own, so the record is changed where it lies. */
static void record_reorder(struct decoder *decoder, const struct record *record)
{
	const struct event_type *type;

	if (record->size < EVENT_HEADER_SIZE)
		return;
	record_header_reorder((char *)record->data);
	type = decoder_type_of(decoder, bytes_number(record->data, 2));
	if (type)
		record_fields_reorder(type, (char *)record->data, record->size);
}

/* Whether its records need record_adapt(). Those of most files pass as they are. */
static bool needs_adapting(const struct recording *recording)
{
	const struct dat_header *header = &recording->header;

	return header->model.is_big_endian || header->time.multiplier || header->time.offset ||
	       recording->tick_clock || has_instances(header);
}

static void record_adapt(struct player *player, struct record *record)
{
	const struct dat_header *header = player->header;
	const struct dat_ring *ring = &header->rings.items[record->ring];

	record->ts = dat_time_convert(&header->time, record->ts);
	player->decoder.is_in_ticks = player->counts_ticks[record->ring];
	if (player->names_instances)
		player->decoder.instance = *ring->instance ? ring->instance : NULL;
	if (header->model.is_big_endian)
		record_reorder(&player->decoder, record);
}

static const char *time_text(const struct recording *recording, uint64_t ts)
{
	if (recording->tick_clock)
		return arena_printf(recording->arena, "%" PRIu64, ts);
	return arena_printf(recording->arena, "%" PRIu64 ".%06" PRIu64, ts / NS_PER_SECOND,
			    ts / 1000 % 1000000);
}

struct error *dat_play(struct recording *recording, struct consumer *consumer,
		       struct losses *losses)
{
	const struct dat_header *header = &recording->header;
	struct player player = { { consumer, type_find, comm_find }, recording->arena, header };
	bool adapts = needs_adapting(recording), has_uncounted = false;
	uint64_t marked = 0, unreadable_ts = 0, unreadable;
	struct dat_pages pages;
	struct record record;
	struct merge *merge;

	player_start(&player);
	dat_pages_open(player.arena, recording->fd, header, &pages);
	merge = merge_new(player.arena, &pages.source, header->rings.count, pages.page_size);
	for (merge_refill(merge); !decoder_is_done(&player.decoder) && !interrupt_requested() &&
				  merge_next(merge, UINT64_MAX, &record);) {
		const struct dat_ring *ring = &header->rings.items[record.ring];

		player.ts = record.ts;
		if (adapts)
			record_adapt(&player, &record);
		marked += MAX(record.lost, 0);
		has_uncounted |= record.lost < 0;
		if (!player.decoder.unreadable)
			unreadable_ts = record.ts;
		TRY(decoder_pass(&player.decoder, &record, ring->cpu));
	}
	loss_total(&player, marked, has_uncounted, losses);
	recording->damage = header->damage ?: pages.damage;
	if (header->damage && pages.damage)
		recording->damage =
			arena_printf(player.arena, "%s; %s", header->damage, pages.damage);
	unreadable = player.decoder.unreadable + merge_damaged_pages(merge);
	if (!recording->damage && unreadable)
		recording->damage = arena_printf(
			player.arena,
			"%" PRIu64 " records or pages cannot be read, the first near the time %s",
			unreadable, time_text(recording, unreadable_ts));
	return NULL;
}
