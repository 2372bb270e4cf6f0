#include "sieve.h"

#include "ftctl/base/interrupt.h"
#include "ftctl/capture/task_log.h"
#include "ftctl/event/counter.h"
#include "ftctl/event/page_writer.h"
#include "reader.h"

struct sieve {
	struct consumer consumer;
	struct capture *recording;
	struct capture capture; /* as its reader sees it */
	struct plan plan;
	struct drain *drain;
	const int_list *cpus;
	struct page_writer *writers; /* by CPU */
};

static struct error *event_pack(struct consumer *consumer, const struct event *event)
{
	struct sieve *sieve = container_of(consumer, struct sieve, consumer);

	page_writer_add(&sieve->writers[event->cpu], event->ts, event->data, event->size);
	return NULL;
}

static struct error *loss_pack(struct consumer *consumer, int cpu, int64_t count)
{
	page_writer_lose(&container_of(consumer, struct sieve, consumer)->writers[cpu], count);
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
	vector_each(cpu, cpus)
		sieve->writers[*cpu] = blank;
	counter_start(&sieve->consumer);
	sieve->consumer.event = event_pack;
	sieve->consumer.lost = loss_pack;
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
	const struct page_writer *writer = &sieve->writers[sieve->cpus->items[ring]];

	*stats = (struct ring_stats){ writer->waiting, writer->taken, writer->dropped,
				      stats->overwritten + stats->dropped };
}

void sieve_close(struct sieve *sieve)
{
	sieve->drain->close(sieve->drain);
	vector_each(cpu, sieve->cpus)
		page_writer_release(&sieve->writers[*cpu]);
}
