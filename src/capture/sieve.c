#include "sieve.h"

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/task_log.h"
#include "ftctl/event/counter.h"
#include "ftctl/event/page_writer.h"
#include "reader.h"

/* A virtual CPU can be stopped for long between an event and its stack. */
#define STACK_WAIT_NS (100 * NS_PER_MS)

struct sieve {
	struct consumer consumer;
	struct capture *recording;
	struct capture capture; /* as its reader sees it */
	struct plan plan;
	struct drain *drain;
	const int_list *cpus;
	struct page_writer *writers; /* by CPU */

	/* These are for -n. */
	uint64_t *marked; /* by CPU: the losses before the last event */
	uint64_t last_ts; /* of that event */
	bool has_stacks;
	struct map passed_over; /* the contexts that have had an event since */
};

static bool is_stack(const struct event_type *type)
{
	return text_equal(type->system, "ftrace") && text_matches("*_stack", type->name);
}

static bool is_full(const struct sieve *sieve)
{
	return sieve->recording->event_limit &&
	       sieve->consumer.shown >= sieve->recording->event_limit;
}

static struct error *time_pass(struct consumer *consumer, uint64_t ts)
{
	const struct sieve *sieve = container_of(consumer, struct sieve, consumer);

	consumer->is_done |=
		is_full(sieve) && (!sieve->has_stacks || ts > sieve->last_ts + STACK_WAIT_NS);
	return NULL;
}

/* A stack belongs to the last event of its context. */
static bool limit_admits(struct sieve *sieve, const struct event *event)
{
	const struct event_view *view = event->type->view;

	if (is_stack(event->type))
		return !map_get_number(&sieve->passed_over, event_context(event));
	if (is_full(sieve)) {
		map_put_number(sieve->plan.arena, &sieve->passed_over, event_context(event), sieve);
		return false;
	}
	sieve->consumer.shown += !view || !view->is_internal;
	sieve->last_ts = event->ts;
	return true;
}

static struct error *event_pack(struct consumer *consumer, const struct event *event)
{
	struct sieve *sieve = container_of(consumer, struct sieve, consumer);

	if (!sieve->recording->event_limit || limit_admits(sieve, event))
		page_writer_add(&sieve->writers[event->cpu], event->ts, event->data, event->size);
	return time_pass(consumer, event->ts);
}

/* What was lost after the last wanted event does not matter. */
static struct error *loss_pack(struct consumer *consumer, int cpu, int64_t count)
{
	struct sieve *sieve = container_of(consumer, struct sieve, consumer);

	if (is_full(sieve))
		return NULL;
	page_writer_lose(&sieve->writers[cpu], count);
	sieve->marked[cpu] += MAX(count, 0);
	return NULL;
}

struct error *sieve_open(struct capture *capture, const struct plan *plan,
			 const struct rings *rings, const event_type_list *types,
			 struct sieve **out)
{
	const int_list *cpus = &rings->cpus;
	struct sieve *sieve = *out = arena_init(plan->arena, struct sieve, .recording = capture,
						*capture, *plan, .cpus = cpus);
	struct page_writer blank = { rings->page_size, rings->source.word_size };

	if (capture->keeps_ring)
		blank.page_limit = MAX(capture->buffer_bytes / rings->page_size, 2);
	sieve->writers =
		arena_alloc(plan->arena, (cpus->items[cpus->count - 1] + 1) * sizeof(blank));
	sieve->marked =
		arena_alloc(plan->arena, (cpus->items[cpus->count - 1] + 1) * sizeof(uint64_t));
	sieve->has_stacks = vector_any(type, types, is_stack(*type));
	vector_each(cpu, cpus)
		sieve->writers[*cpu] = blank;
	counter_start(&sieve->consumer);
	sieve->consumer.event = event_pack;
	sieve->consumer.lost = loss_pack;
	sieve->consumer.advance = time_pass;
	sieve->capture.event_limit = 0;
	sieve->capture.consumer = &sieve->consumer;
	if (capture->task_log)
		sieve->capture.task_log =
			task_log_branch(capture->task_log, plan->reader.task_facts);
	sieve->plan.buffers.count = 1;
	sieve->drain = reader_drain_new(&sieve->capture, &sieve->plan);
	return sieve->drain->open(sieve->drain, types);
}

struct error *sieve_round(struct sieve *sieve, bool is_whole, uint64_t *rest_ns)
{
	TRY(sieve->drain->round(sieve->drain, clock_now_ns() + (is_whole ? SLACK_NS : 0), false));
	*rest_ns = sieve->drain->rest_ns;
	return NULL;
}

bool sieve_is_done(const struct sieve *sieve)
{
	return sieve->consumer.is_done;
}

struct error *sieve_finish(struct sieve *sieve)
{
	struct losses *own = &sieve->capture.losses, *losses = &sieve->recording->losses;

	TRY(sieve->drain->finish(sieve->drain));
	/* A recorder takes these from the counters, but for a ring it takes them to be meant. */
	if (!sieve->recording->keeps_ring)
		own->counts[LOSS_OVERRUN] = 0;
	/* A file has each CPU apart. */
	own->counts[LOSS_LATE] = 0;
	for (enum loss_cause cause = 0; cause < LOSS_CAUSE_COUNT; cause++)
		loss_add(losses, cause, own->counts[cause]);
	losses->is_minimum |= own->is_minimum;
	return NULL;
}

bool sieve_take(struct sieve *sieve, size_t ring, bool takes_tail, void *page)
{
	return page_writer_take(&sieve->writers[sieve->cpus->items[ring]], takes_tail, page);
}

void sieve_stats_adjust(const struct sieve *sieve, size_t ring, struct ring_stats *stats)
{
	int cpu = sieve->cpus->items[ring];
	const struct page_writer *writer = &sieve->writers[cpu];

	*stats = (struct ring_stats){ writer->waiting, writer->taken, writer->dropped,
				      is_full(sieve) ? sieve->marked[cpu]
						     : stats->overwritten + stats->dropped };
}

void sieve_close(struct sieve *sieve)
{
	sieve->drain->close(sieve->drain);
	vector_each(cpu, sieve->cpus)
		page_writer_release(&sieve->writers[*cpu]);
}
