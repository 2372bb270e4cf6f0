/*
 * Makes a trace.dat file of the recorder's spool. The pages are decoded once first, to count the
 * events and to learn what the notes must say of their tasks and frames.
 */
#include "ftctl/base/file.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/task_log.h"
#include "recorder.h"

#define TASK_NAMES_ROOM (160 << 10)

static const char *comm_find(struct decoder *decoder, int tid)
{
	struct recorder *recorder = container_of(decoder, struct recorder, decoder);
	const char *name;

	if (!recorder->capture->task_log)
		return "";
	comms_advance(recorder->comms, recorder->replayed_ts);
	name = comms_find(recorder->comms, tid);
	recorded_names_add(&recorder->names, recorder->replayed_ts, tid, name);
	return name;
}

static struct task_facts task_find(struct decoder *decoder, int tid)
{
	struct recorder *recorder = container_of(decoder, struct recorder, decoder);
	struct task_facts facts;

	comms_advance(recorder->comms, recorder->replayed_ts);
	facts = task_log_find(recorder->capture->task_log, tid, recorder->replayed_ts);
	task_noter_add(&recorder->tasks, recorder->replayed_ts, tid, facts);
	return facts;
}

/* Passes the spool to the consumer. `records` counts them all, events or not. */
static struct error *spool_replay(struct recorder *recorder, uint64_t *records)
{
	auto_arena struct arena *arena = arena_new();
	const struct dat_header *header = &recorder->header;
	struct merge *merge = merge_new(arena, spool_source_new(arena, &recorder->spool, header),
					header->rings.count, header->page_size);
	struct record record;

	*records = 0;
	recorded_names_clear(&recorder->names);
	task_noter_start(&recorder->tasks, &recorder->names.notes, recorder->decoder.task_facts);
	comms_refresh(recorder->comms);
	for (merge_refill(merge); merge_next(merge, UINT64_MAX, &record); ++*records) {
		recorder->replayed_ts = record.ts;
		TRY(decoder_pass(&recorder->decoder, &record,
				 header->rings.items[record.ring].cpu));
	}
	return recorder->decoder.consumer->finish(recorder->decoder.consumer,
						  &recorder->capture->losses);
}

static struct error *text_read(struct recorder *recorder, const char *instance, const char *file,
			       const char **text)
{
	return tracefs_read(recorder->capture->tracefs, recorder->arena,
			    instance_path(recorder->arena, instance, file), (char **)text);
}

static struct error *header_start(struct recorder *recorder)
{
	struct dat_header *header = &recorder->header;
	struct arena *arena = recorder->arena;
	const char *instance = *recorder->plan->buffers.items, *size;
	bool needs_symbols = false;

	*header = (struct dat_header){ recorder->rings.page_size, .clock = "[mono]", "", "", "" };
	header->compression = recorder->capture->compresses ? DAT_ZSTD : DAT_PLAIN;
	header->model.word_size = recorder->rings.source.word_size;
	TRY(text_read(recorder, instance, "events/header_page", &header->header_page));
	TRY(text_read(recorder, instance, "events/header_event", &header->header_event));
	TRY(text_read(recorder, instance, "buffer_size_kb", &size));
	recorder->buffer_bytes = (number_after(size, "") << 10) * 9 / 8 + 4 * header->page_size;
	TRY(text_read(recorder, NULL, "printk_formats", &header->constants));
	vector_each(type, &recorder->types) {
		struct event_name event = { (*type)->system, (*type)->name };
		struct dat_format format = { event.system };

		TRY(text_read(recorder, NULL, event_path(arena, event, "format"), &format.text));
		format.text = format_mend(arena, format.text);
		vector_push(arena, &header->formats, format);
		needs_symbols |= (*type)->needs_symbols;
	}
	vector_each(cpu, &recorder->rings.cpus)
		vector_push(arena, &header->rings, (struct dat_ring){ "", *cpu });
	if (needs_symbols)
		TRY(kallsyms_text_read(arena, "/proc/kallsyms", (char **)&header->symbols));
	return NULL;
}

struct error *recorder_room_reserve(struct recorder *recorder)
{
	auto_buffer struct buffer trial = { 0 };

	dat_header_write(recorder->arena, &recorder->header, &trial);
	return spool_reserve(&recorder->spool, trial.length + TASK_NAMES_ROOM);
}

struct error *recorder_file_start(struct recorder *recorder)
{
	struct arena *arena = recorder->arena;

	recorder->decoder = (struct decoder){ recorder->capture->consumer, .comm_find = comm_find };
	recorder->decoder.task_find = task_find;
	recorder->decoder.task_facts = task_log_facts(recorder->capture->task_log);
	decoder_start(arena, &recorder->decoder);
	recorder->comms = comms_new(arena, recorder->capture->tracefs, recorder->capture->task_log);
	dict_defer(arena, &recorder->names.latest);
	dict_defer(arena, &recorder->tasks.latest);
	buffer_defer(arena, &recorder->names.notes);
	vector_each(type, &recorder->types)
		decoder_type_add(&recorder->decoder, *type);
	return header_start(recorder);
}

/* The statistics in a file are about that file: what was lost since the one before. */
static struct error *statistics_take(struct recorder *recorder, uint64_t *lost, uint64_t *produced)
{
	struct dat_header *header = &recorder->header;

	header->statistics.count = 0;
	for (size_t i = 0; i < header->rings.count; i++) {
		struct ring_stats now, *before = &recorder->written[i];
		int cpu = header->rings.items[i].cpu;

		TRY(ring_stats_read(recorder->rings.tracefs, *recorder->plan->buffers.items, cpu,
				    &now));
		if (recorder->sieve)
			sieve_stats_adjust(recorder->sieve, i, &now);
		if (now.read < before->read || now.overwritten < before->overwritten)
			*before = (struct ring_stats){ 0 };
		*lost += now.overwritten + now.dropped - before->overwritten - before->dropped;
		*produced += now.read - before->read + now.entries;
		vector_push(recorder->arena, &header->statistics,
			    arena_printf(recorder->arena,
					 "CPU: %d\noverrun: %" PRIu64 "\ndropped events: %" PRIu64
					 "\nread events: %" PRIu64 "\n",
					 cpu, now.overwritten - before->overwritten,
					 now.dropped - before->dropped, now.read - before->read));
		*before = now;
	}
	return NULL;
}

/* On a full disk, only the room that was reserved is left. */
static struct error *names_take(struct recorder *recorder, struct arena *arena,
				struct buffer *notes)
{
	struct dat_header *header = &recorder->header;
	const struct buffer *earlier = &recorder->names.notes;
	const char *table;
	char *saved;

	header->task_names = "";
	TRY(tracefs_read(recorder->capture->tracefs, arena, "saved_cmdlines", &saved));
	header->task_names = saved;
	table = recorded_names_finish(&recorder->names, arena, saved);
	if (recorder->write_failure && strlen(table) + earlier->length > TASK_NAMES_ROOM) {
		report_note(recorder->capture->reporter, "there is no room for all names of tasks");
		return NULL;
	}
	header->task_names = table;
	if (earlier->length)
		buffer_add(notes, earlier->data, earlier->length);
	return NULL;
}

struct error *recorder_file_write(struct recorder *recorder, bool is_last)
{
	struct capture *capture = recorder->capture;
	struct dat_header *header = &recorder->header;
	struct arena *arena = recorder->arena;
	const char *path = recorder->spool.path;
	auto_buffer struct buffer notes = { 0 };
	auto_arena struct arena *names_arena = arena_new();
	uint64_t saved, shown, lost = 0, produced = 0;
	struct error *error;

	if (recorder->file_count)
		path = arena_printf(arena, "%s.%u", path, recorder->file_count);
	for (size_t i = 0; i < header->rings.count; i++)
		recorder_pages_move(recorder, i, true);
	TRY(recorder_service_round(recorder, clock_now_ns()));
	TRY(spool_replay(recorder, &saved));
	shown = capture->consumer->shown - capture->events;
	if (recorder->file_count && is_last && !saved)
		return NULL;
	/* The pages are worth more than the rest, so the file is written whatever fails here. */
	error = statistics_take(recorder, &lost, &produced);
	if ((is_last || recorder->write_failure) && produced > saved) {
		loss_add(&capture->losses, LOSS_UNWRITTEN, produced - saved);
		strings_printf(arena, &header->statistics,
			       "Not written\ndropped events: %" PRIu64 "\n", produced - saved);
	}
	if (!error && produced < saved) {
		report_note(capture->reporter, EMPTIED_NOTE);
		capture->losses.is_minimum = true;
	}
	error = error_join(error, names_take(recorder, names_arena, &notes));
	vector_each(type, &recorder->types)
		dat_notes_add_type(arena, &notes, *type);
	dat_notes_add_losses(&notes, &capture->losses);
	if (capture->record_notes->length)
		buffer_add(&notes, capture->record_notes->data, capture->record_notes->length);
	header->notes = cursor_over(notes.data, notes.length);
	TRY(error_join(spool_write(&recorder->spool, path, header), error));
	vector_each(ring, &header->rings)
		ring->size = 0;
	header->notes = (struct cursor){ 0 };
	header->task_names = "";
	recorder->file_count++;
	capture->events += shown;
	if (capture->keeps_ring)
		report_note(capture->reporter,
			    "wrote the newest %" PRIu64 " event%s to %s; %" PRIu64
			    " older ones were overwritten",
			    shown, text_plural(shown), path, lost);
	else
		loss_add(&capture->losses, LOSS_OVERRUN, lost);
	return NULL;
}
