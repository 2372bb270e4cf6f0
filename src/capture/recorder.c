/*
 * The drain that writes a trace.dat file. To keep up with the kernel it decodes nothing while it
 * records, and splice() moves full pages without a copy. For `record -o x.dat`, on each CPU:
 *
 *   each round    trace_pipe_raw -> a pipe -> that CPU's file in the spool
 *   finish        read() takes the pages that are not full
 *                 the spool is decoded once, to count the events and to name user frames
 *                 the header and the spool become x.dat
 *
 * With --compress the pages are read from the pipe, and compressed on their way to the spool.
 * With --ring a round moves nothing, and the kernel overwrites the oldest pages. SIGUSR1, --stop
 * and the end each write a file from what is there: x.dat, x.dat.1 and so on.
 *
 * The plan's service instances are never spooled. Their records go to the consumer in each round.
 */
#include "recorder.h"

#include <fcntl.h>
#include <unistd.h>

#include "ftctl/base/interrupt.h"

#define BUSY_ROUND_BYTES (256 << 10)
/* They wait in memory until a file is written, at 40 bytes each. A ring needs fewer. */
#define NAME_CHANGES_LIMIT (1 << 21)
#define RING_NAME_CHANGES_MIN (1 << 15)
#define RING_BYTES_PER_CHANGE 64

/* Parts the types between that reader and the file. */
static struct error *service_open(struct recorder *recorder, const event_type_list *types)
{
	const struct plan *plan = recorder->plan;

	if (plan->services.count) {
		struct capture *own = arena_copy(recorder->arena, recorder->capture, sizeof(*own));

		/* The names of tasks wait for the events. */
		own->task_log = NULL;
		own->event_limit = 0;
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

struct error *recorder_service_round(struct recorder *recorder, uint64_t horizon)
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
	if (plan_reader_chooses(recorder->plan) || recorder->capture->event_limit)
		TRY(sieve_open(recorder->capture, recorder->plan, &recorder->rings,
			       &recorder->types, &recorder->sieve));
	TRY(recorder_file_start(recorder));
	return recorder_room_reserve(recorder);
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
	if (recorder->sieve) {
		TRY(sieve_round(recorder->sieve, is_due, &drain->rest_ns));
		drain->is_done |= sieve_is_done(recorder->sieve);
	}
	TRY(recorder_service_round(recorder, now - SLACK_NS));
	names_refresh(recorder);
	if (recorder->capture->keeps_ring) {
		/* A pipe can carry only one file, so that is the last one. */
		drain->is_done |= is_due && recorder->spool.direct;
		if (!is_due || drain->is_done)
			return NULL;
		TRY(recorder_file_write(recorder, false));
		return recorder_room_reserve(recorder);
	}

	for (size_t i = 0; i < recorder->header.rings.count; i++)
		if (recorder_pages_move(recorder, i, false) > BUSY_ROUND_BYTES)
			drain->rest_ns = BUSY_TICK_NS;
	return NULL;
}

static struct error *recorder_finish(struct drain *drain)
{
	struct recorder *recorder = container_of(drain, struct recorder, drain);
	struct error *error = recorder->sieve ? sieve_finish(recorder->sieve) : NULL;

	drain->is_done |= recorder->sieve && sieve_is_done(recorder->sieve);
	error = error_join(error, recorder_file_write(recorder, true));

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
