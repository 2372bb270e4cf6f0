/*
 * The drain that passes events to a consumer, in order of time. A CPU stamps a record before it
 * writes it, so the newest records of one ring may still be overtaken by another's. Each round
 * therefore stops at a horizon, SLACK_NS in the past:
 *
 *   round at 1.100    horizon 1.050    passes 1.020 and 1.040; 1.090 waits in the merge
 *   round at 1.125    horizon 1.075    passes 1.070, which its CPU has written meanwhile
 *   finish            recording is off, so all the rest
 *
 * Loss is counted twice: pages mark where it was, for the consumer, and at the end the rings'
 * counters give the total.
 */
#include "reader.h"

#include "admission.h"
#include "comms.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/task_log.h"

#define BUSY_ROUND_RECORDS 10000
#define IDLE_TICK_NS (250 * NS_PER_MS)

static const char *comm_find(struct decoder *decoder, int tid)
{
	return comms_find(container_of(decoder, struct reader, decoder)->comms, tid);
}

static struct task_facts task_find(struct decoder *decoder, int tid)
{
	struct reader *reader = container_of(decoder, struct reader, decoder);

	return task_log_find(reader->capture->task_log, tid, reader->ts);
}

static bool event_is_admitted(struct decoder *decoder, const struct event *event)
{
	return admission_passes(container_of(decoder, struct reader, decoder)->admission,
				decoder->buffer, event);
}

static struct error *stats_read(const struct rings *rings, size_t ring, struct ring_stats *stats)
{
	return ring_stats_read(rings->tracefs, rings->instances.items[ring],
			       rings->cpus.items[ring], stats);
}

static bool is_service(const struct plan *plan, const char *instance)
{
	return plan && plan_is_service(plan, instance);
}

static bool has_copies(const struct plan *plan, const char *instance)
{
	return is_service(plan, instance) && text_equal(instance, plan->copy_instance);
}

/* Whatever -C says, a task may map its code on one CPU and run it on another. */
static struct error *reader_rings_open(struct reader *reader, struct arena *arena,
				       const struct plan *plan, const string_list *instances)
{
	const struct capture *capture = reader->capture;
	int_list chosen, all;

	TRY(rings_choose(capture->tracefs, arena, &capture->cpus, &chosen));
	TRY(rings_choose(capture->tracefs, arena, &(int_list){ 0 }, &all));
	TRY(rings_open(capture->tracefs, arena, &(string_list){ 0 }, chosen, &reader->rings));
	vector_each(instance, instances) {
		bool has_mappings = is_service(plan, *instance) && !has_copies(plan, *instance);

		TRY(rings_add(&reader->rings, arena, *instance, has_mappings ? all : chosen));
	}
	return NULL;
}

struct error *reader_open(struct reader *reader, struct arena *arena, struct capture *capture,
			  const struct plan *plan, const string_list *instances)
{
	struct rings *rings = &reader->rings;

	reader->capture = capture;
	reader->decoder.consumer = capture->consumer;
	capture->consumer->limit = capture->event_limit;
	reader->decoder.comm_find = comm_find;
	reader->decoder.task_find = task_find;
	reader->decoder.task_facts = task_log_facts(capture->task_log);
	decoder_start(arena, &reader->decoder);
	reader->comms = comms_new(arena, capture->tracefs, capture->task_log);
	TRY(reader_rings_open(reader, arena, plan, instances));
	reader->merge = merge_new(arena, &rings->source, rings->cpus.count, rings->page_size);
	reader->losses = arena_alloc(arena, rings->cpus.count * sizeof(*reader->losses));
	for (size_t i = 0; i < rings->cpus.count; i++) {
		struct ring_stats stats;

		TRY(stats_read(rings, i, &stats));
		reader->losses[i].is_service = is_service(plan, rings->instances.items[i]);
		reader->losses[i].has_copies = has_copies(plan, rings->instances.items[i]);
		reader->losses[i].taken = stats.read;
		if (stats.read)
			reader->losses[i].earlier = stats.overwritten + stats.dropped;
	}
	return NULL;
}

static bool must_stop(const struct reader *reader)
{
	return interrupt_requested() || reader->capture->must_stop;
}

struct error *reader_round(struct reader *reader, uint64_t horizon, bool is_last)
{
	struct consumer *consumer = reader->capture->consumer;
	struct record record;

	comms_refresh(reader->comms);
	merge_refill(reader->merge);
	for (reader->passed = 0;
	     !decoder_is_done(&reader->decoder) && (is_last || !must_stop(reader)) &&
	     merge_next(reader->merge, horizon, &record);
	     reader->passed++) {
		struct ring_loss *loss = &reader->losses[record.ring];

		if (record.lost && loss->is_service) {
			loss_add(&reader->capture->losses, LOSS_COPIES, loss->has_copies);
			consumer->service_lost(consumer, loss->has_copies);
			record.lost = 0;
		}
		loss->marked += MAX(record.lost, 0);
		loss->has_uncounted |= record.lost < 0;
		loss->taken++;
		if (interrupt_insisted()) {
			loss_add(&reader->capture->losses, LOSS_DISCARDED, !loss->is_service);
			continue;
		}
		comms_advance(reader->comms, record.ts);
		reader->ts = record.ts;
		reader->decoder.buffer = reader->rings.instances.items[record.ring];
		TRY(decoder_pass(&reader->decoder, &record, reader->rings.cpus.items[record.ring]));
	}
	errno = reader->rings.read_errno;
	if (errno)
		return error_errno("cannot read the trace buffer");
	if (is_last || !must_stop(reader))
		comms_advance(reader->comms, horizon);
	if (consumer->advance && horizon != UINT64_MAX && !consumer_is_done(consumer) && !is_last &&
	    !must_stop(reader))
		TRY(consumer->advance(consumer, horizon));
	return consumer->flush(consumer);
}

/* Pages say where events were lost, but not always how many. The counters are exact. */
static struct error *ring_loss_add(struct reader *reader, size_t ring, struct losses *losses)
{
	struct consumer *consumer = reader->capture->consumer;
	const struct ring_loss *loss = &reader->losses[ring];
	int cpu = reader->rings.cpus.items[ring];
	struct ring_stats stats;
	uint64_t total;

	/* What was lost after the last wanted event does not matter. */
	if (decoder_is_done(&reader->decoder)) {
		loss_add(losses, LOSS_OVERRUN, loss->marked);
		losses->is_minimum |= loss->has_uncounted;
		return NULL;
	}
	TRY(stats_read(&reader->rings, ring, &stats));
	total = MAX(stats.overwritten + stats.dropped, loss->earlier + loss->marked) -
		loss->earlier;
	loss_add(losses, LOSS_OVERRUN, total);
	losses->is_minimum |= loss->has_uncounted && (loss->earlier || total == loss->marked);
	if (total > loss->marked && !loss->has_uncounted)
		return consumer->lost(consumer, cpu, (int64_t)(total - loss->marked));
	return NULL;
}

struct error *reader_finish(struct reader *reader)
{
	struct capture *capture = reader->capture;

	for (size_t ring = 0; ring < reader->rings.cpus.count; ring++)
		if (!reader->losses[ring].is_service)
			TRY(ring_loss_add(reader, ring, &capture->losses));
	loss_add(&capture->losses, LOSS_UNKNOWN_TYPE, reader->decoder.unreadable);
	loss_add(&capture->losses, LOSS_LATE, reader->decoder.late);
	TRY(capture->consumer->finish(capture->consumer, &capture->losses));
	capture->events = capture->consumer->shown;
	capture->has_totals = true;
	return NULL;
}

struct reader_drain {
	struct drain drain;
	struct reader reader;
	const struct plan *plan;
};

static struct error *drain_open(struct drain *drain, const event_type_list *types)
{
	struct reader_drain *self = container_of(drain, struct reader_drain, drain);

	TRY(reader_open(&self->reader, self->plan->arena, self->reader.capture, self->plan,
			&self->plan->buffers));
	vector_each(type, types)
		decoder_type_add(&self->reader.decoder, *type);
	self->reader.admission = admission_new(self->reader.capture, self->plan);
	if (self->reader.admission)
		self->reader.decoder.admits = event_is_admitted;
	return NULL;
}

static struct error *drain_round(struct drain *drain, uint64_t now, bool has_stopped)
{
	struct reader *reader = &container_of(drain, struct reader_drain, drain)->reader;
	const struct consumer *consumer = reader->capture->consumer;

	TRY(reader_round(reader, now - SLACK_NS, false));
	if (reader->admission)
		TRY(admission_update(reader->admission, now));
	drain->rest_ns = TICK_NS;
	if (reader->passed > BUSY_ROUND_RECORDS)
		drain->rest_ns = BUSY_TICK_NS;
	else if (consumer->is_patient && !reader->passed)
		drain->rest_ns = IDLE_TICK_NS;
	if (consumer->due > now)
		drain->rest_ns = MIN(drain->rest_ns, consumer->due - now + NS_PER_MS);
	drain->is_done = decoder_is_done(&reader->decoder);
	return NULL;
}

/* The kernel counts what was read, by anyone, and starts again when it empties the buffer. */
static struct error *readers_compare(struct reader *reader)
{
	struct capture *capture = reader->capture;
	bool was_emptied = false;

	for (size_t ring = 0; ring < reader->rings.cpus.count; ring++) {
		uint64_t taken = reader->losses[ring].taken;
		struct ring_stats stats;

		TRY(stats_read(&reader->rings, ring, &stats));
		loss_add(&capture->losses, LOSS_OTHER_READER, MAX(stats.read, taken) - taken);
		was_emptied |= stats.read < taken;
	}
	if (was_emptied)
		report_note(capture->reporter, EMPTIED_NOTE);
	capture->losses.is_minimum |= was_emptied;
	return NULL;
}

static struct error *drain_finish(struct drain *drain)
{
	struct reader *reader = &container_of(drain, struct reader_drain, drain)->reader;

	TRY(reader_round(reader, clock_now_ns(), true));
	drain->is_done = decoder_is_done(&reader->decoder);
	if (!drain->is_done)
		TRY(readers_compare(reader));
	return reader_finish(reader);
}

static void drain_close(struct drain *drain)
{
	rings_close(&container_of(drain, struct reader_drain, drain)->reader.rings);
}

struct drain *reader_drain_new(struct capture *capture, const struct plan *plan)
{
	struct drain calls = { drain_open, drain_round, drain_finish, drain_close };

	return &arena_init(plan->arena, struct reader_drain, calls, { capture }, plan)->drain;
}
