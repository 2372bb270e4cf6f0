/*
 * The drain that writes a trace.dat file. To keep up with the kernel it decodes nothing while it
 * records, and splice() moves full pages without a copy. For `record -o x.dat`, on each CPU:
 *
 *   each round    trace_pipe_raw -> a pipe -> that CPU's file in the spool
 *   finish        read() takes the pages that are not full
 *                 the spool is decoded once, to count the events and to name user frames
 *                 the header and the spool become x.dat
 *
 * With --ring a round moves nothing, and the kernel overwrites the oldest pages. SIGUSR1, --stop
 * and the end each write a file from what is there: x.dat, x.dat.1 and so on.
 *
 * The plan's service instances are never spooled. Their records go to the consumer in each round.
 */
#include <fcntl.h>
#include <unistd.h>

#include "comms.h"
#include "ftctl/base/file.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/task_log.h"
#include "ftctl/event/decoder.h"
#include "ftctl/tracefile/noted_tasks.h"
#include "ftctl/tracefile/spool.h"
#include "reader.h"
#include "recorded_names.h"
#include "sieve.h"

#define PIPE_SIZE (1 << 20)
#define TASK_NAMES_ROOM (160 << 10)
#define BUSY_ROUND_BYTES (256 << 10)
/* They wait in memory until a file is written, at 40 bytes each. A ring needs fewer. */
#define NAME_CHANGES_LIMIT (1 << 21)
#define RING_NAME_CHANGES_MIN (1 << 15)
#define RING_BYTES_PER_CHANGE 64

struct recorder {
	struct drain drain;
	struct capture *capture;
	const struct plan *plan;
	struct arena *arena;
	struct rings rings;
	struct spool spool;
	struct decoder decoder;
	struct comms *comms;
	struct recorded_names names;
	struct task_noter tasks;
	struct sieve *sieve; /* or NULL, for the kernel's own pages */
	uint64_t replayed_ts;
	bool has_skipped_names;
	struct dat_header header;
	event_type_list types; /* that the file has */
	struct reader service;
	int pipe[2];
	char *page;
	uint64_t buffer_bytes;
	struct error *write_failure; /* after which nothing more is taken from the kernel */
	struct ring_stats *written;  /* each ring's counters when the last file was written */
	unsigned int file_count;
	bool has_stopped;
};

/* The spool's pages, read back from the start. */
struct replay {
	struct page_source source;
	const struct recorder *recorder;
	uint64_t *offsets; /* for each ring */
};

static bool replay_read(struct page_source *self, size_t index, void *page)
{
	struct replay *replay = container_of(self, struct replay, source);
	const struct recorder *recorder = replay->recorder;
	uint64_t size = recorder->header.page_size, offset = replay->offsets[index];

	replay->offsets[index] += size;
	return offset + size <= recorder->header.rings.items[index].size &&
	       pread(recorder->spool.fds.items[index], page, size, (off_t)offset) == (ssize_t)size;
}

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
	struct replay replay = { { replay_read, recorder->rings.source.word_size }, recorder };
	struct merge *merge =
		merge_new(arena, &replay.source, header->rings.count, header->page_size);
	struct record record;

	replay.offsets = arena_alloc(arena, header->rings.count * sizeof(uint64_t));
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
		TRY(file_read(arena, "/proc/kallsyms", (char **)&header->symbols, NULL));
	return NULL;
}

static struct error *room_reserve(struct recorder *recorder)
{
	auto_buffer struct buffer trial = { 0 };

	dat_header_write(recorder->arena, &recorder->header, &trial);
	return spool_reserve(&recorder->spool, trial.length + TASK_NAMES_ROOM);
}

/* Parts the types between that reader and the file. */
static struct error *service_open(struct recorder *recorder, const event_type_list *types)
{
	const struct plan *plan = recorder->plan;

	if (plan->services.count) {
		struct capture *own = arena_copy(recorder->arena, recorder->capture, sizeof(*own));

		/* The names of tasks wait for the events. */
		own->task_log = NULL;
		TRY(reader_open(&recorder->service, recorder->arena, own, plan, &plan->services));
	}
	vector_each(type, types) {
		if ((*type)->view && plan_is_service(plan, (*type)->view->instance))
			decoder_type_add(&recorder->service.decoder, *type);
		else
			vector_push(recorder->arena, &recorder->types, *type);
	}
	return NULL;
}

static struct error *service_round(struct recorder *recorder, uint64_t horizon)
{
	if (!recorder->plan->services.count)
		return NULL;
	TRY(reader_round(&recorder->service, horizon, true));
	recorder->capture->losses.counts[LOSS_COPIES] =
		recorder->service.capture->losses.counts[LOSS_COPIES];
	return NULL;
}

static struct error *recorder_open(struct drain *drain, const event_type_list *types)
{
	struct recorder *recorder = container_of(drain, struct recorder, drain);
	struct arena *arena = recorder->arena;

	TRY(service_open(recorder, types));
	TRY(rings_open(recorder->capture->tracefs, arena,
		       &(string_list){ recorder->plan->buffers.items, 1 }, recorder->rings.cpus,
		       &recorder->rings));
	if (pipe2(recorder->pipe, O_CLOEXEC) != 0)
		return error_errno("cannot make a pipe");

	fcntl(recorder->pipe[0], F_SETPIPE_SZ, PIPE_SIZE);
	recorder->page = arena_alloc(arena, recorder->rings.page_size);
	recorder->decoder = (struct decoder){ recorder->capture->consumer, .comm_find = comm_find };
	recorder->decoder.task_find = task_find;
	recorder->decoder.task_facts = task_log_facts(recorder->capture->task_log);
	decoder_start(arena, &recorder->decoder);
	recorder->comms = comms_new(arena, recorder->capture->tracefs, recorder->capture->task_log);
	dict_defer(arena, &recorder->names.latest);
	dict_defer(arena, &recorder->tasks.latest);
	buffer_defer(arena, &recorder->names.notes);
	if (plan_reader_chooses(recorder->plan))
		TRY(sieve_open(recorder->capture, recorder->plan, &recorder->rings,
			       &recorder->types, &recorder->sieve));
	vector_each(type, &recorder->types)
		decoder_type_add(&recorder->decoder, *type);
	TRY(header_start(recorder));
	return room_reserve(recorder);
}

static void write_fail(struct recorder *recorder, struct dat_ring *ring)
{
	recorder->write_failure =
		error_errno("the recording ends early, as no more could be written in %s",
			    recorder->spool.folder);
	ring->size -= ring->size % recorder->rings.page_size;
	recorder->drain.is_done = true;
}

static void page_write(struct recorder *recorder, size_t index)
{
	struct dat_ring *ring = &recorder->header.rings.items[index];
	size_t page_size = recorder->rings.page_size;

	errno = ENOSPC;
	if (write(recorder->spool.fds.items[index], recorder->page, page_size) ==
	    (ssize_t)page_size)
		ring->size += page_size;
	else
		write_fail(recorder, ring);
}

static void sieved_move(struct recorder *recorder, size_t index, bool takes_tail)
{
	while (!recorder->write_failure &&
	       sieve_take(recorder->sieve, index, takes_tail, recorder->page)) {
		bool has_room = spool_has_room(&recorder->spool, &recorder->header,
					       recorder->rings.page_size);

		errno = ENOSPC;
		if (has_room)
			page_write(recorder, index);
		else
			write_fail(recorder, &recorder->header.rings.items[index]);
	}
}

/* Splice moves only full pages. It stops after one buffer's worth, in case the writers keep up. */
static void ring_move(struct recorder *recorder, size_t index, bool takes_tail)
{
	struct dat_ring *ring = &recorder->header.rings.items[index];
	size_t page_size = recorder->rings.page_size;
	uint64_t limit = ring->size + recorder->buffer_bytes;
	int out = recorder->spool.fds.items[index];
	ssize_t waiting, count;

	if (recorder->sieve) {
		sieved_move(recorder, index, takes_tail);
		return;
	}

	while (!recorder->write_failure && ring->size < limit &&
	       (waiting = splice(recorder->rings.fds.items[index], NULL, recorder->pipe[1], NULL,
				 MAX(PIPE_SIZE, page_size), SPLICE_F_NONBLOCK)) > 0) {
		bool has_room = spool_has_room(&recorder->spool, &recorder->header, waiting);

		errno = ENOSPC;
		for (; has_room && waiting &&
		       (count = TEMP_FAILURE_RETRY(splice(recorder->pipe[0], NULL, out, NULL,
							  waiting, SPLICE_F_MOVE))) > 0;
		     waiting -= count)
			ring->size += count;
		if (waiting)
			write_fail(recorder, ring);
	}
	/* A buffer that still records always has a new page under way, so two are enough. */
	for (int pages = 0;
	     takes_tail && pages < 2 && !recorder->write_failure &&
	     recorder->rings.source.read(&recorder->rings.source, index, recorder->page);
	     pages++)
		page_write(recorder, index);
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

static struct error *file_write(struct recorder *recorder, bool is_last)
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
		ring_move(recorder, i, true);
	TRY(service_round(recorder, clock_now_ns()));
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

static void names_refresh(struct recorder *recorder)
{
	uint64_t limit =
		recorder->buffer_bytes * recorder->rings.cpus.count / RING_BYTES_PER_CHANGE;

	limit = MIN(MAX(limit, RING_NAME_CHANGES_MIN), NAME_CHANGES_LIMIT);
	if (!recorder->capture->keeps_ring)
		limit = NAME_CHANGES_LIMIT;
	if (comms_refresh(recorder->comms) < limit)
		return;
	comms_skip(recorder->comms, limit / 2);
	if (!recorder->has_skipped_names && !recorder->capture->keeps_ring)
		report_note(recorder->capture->reporter,
			    "tasks were started or renamed %d times: the oldest events may lack "
			    "their task's name, or have a later one",
			    NAME_CHANGES_LIMIT);
	recorder->has_skipped_names = true;
}

static struct error *recorder_round(struct drain *drain, uint64_t now, bool has_stopped)
{
	struct recorder *recorder = container_of(drain, struct recorder, drain);
	bool is_due = interrupt_take_sigusr1() || (has_stopped && !recorder->has_stopped);

	recorder->has_stopped = has_stopped;
	drain->rest_ns = TICK_NS;
	if (recorder->sieve)
		TRY(sieve_round(recorder->sieve, is_due, &drain->rest_ns));
	TRY(service_round(recorder, now - SLACK_NS));
	names_refresh(recorder);
	if (recorder->capture->keeps_ring) {
		/* A pipe can carry only one file, so that is the last one. */
		drain->is_done |= is_due && recorder->spool.direct;
		if (!is_due || drain->is_done)
			return NULL;
		TRY(file_write(recorder, false));
		return room_reserve(recorder);
	}

	for (size_t i = 0; i < recorder->header.rings.count; i++) {
		uint64_t before = recorder->header.rings.items[i].size;

		ring_move(recorder, i, false);
		if (recorder->header.rings.items[i].size > before + BUSY_ROUND_BYTES)
			drain->rest_ns = BUSY_TICK_NS;
	}
	return NULL;
}

static struct error *recorder_finish(struct drain *drain)
{
	struct recorder *recorder = container_of(drain, struct recorder, drain);
	struct error *error = recorder->sieve ? sieve_finish(recorder->sieve) : NULL;

	error = error_join(error, file_write(recorder, true));

	comms_advance(recorder->comms, UINT64_MAX);
	recorder->capture->has_totals = !error;
	return error_join(recorder->write_failure, error);
}

/* After a failed write the pipe still holds pages of the instance's buffer. */
static void recorder_close(struct drain *drain)
{
	struct recorder *recorder = container_of(drain, struct recorder, drain);

	guard_close(&recorder->pipe[0]);
	guard_close(&recorder->pipe[1]);
	rings_close(&recorder->rings);
	if (recorder->sieve)
		sieve_close(recorder->sieve);
	rings_close(&recorder->service.rings);
}

struct error *recorder_drain_new(struct capture *capture, const struct plan *plan,
				 struct drain **drain)
{
	struct arena *arena = plan->arena;
	struct drain calls = { recorder_open, recorder_round, recorder_finish, recorder_close };
	struct recorder *recorder =
		arena_init(arena, struct recorder, calls, capture, plan, arena, .pipe = { -1, -1 });

	assert(plan->buffers.count == 1 + plan->services.count && capture->record_notes);
	*drain = &recorder->drain;
	TRY(rings_choose(capture->tracefs, arena, &capture->cpus, &recorder->rings.cpus));
	recorder->written =
		arena_alloc(arena, recorder->rings.cpus.count * sizeof(*recorder->written));
	if (capture->keeps_ring)
		interrupt_catch_sigusr1();
	TRY(spool_open(arena, capture->record_path, recorder->rings.cpus.count, &recorder->spool));
	capture->output = recorder->spool.direct;
	return NULL;
}
