#include "ftctl/plan/counters.h"

#include "ftctl/base/interrupt.h"
#include "ftctl/kernel/hist_file.h"

/* A hit that one of the two has counted reaches the other within this time. */
#define SETTLE_NS (NS_PER_MS / 10)
#define READING_TRIES 8
/* Unless an interrupt, or the host of a virtual CPU, holds it up on the way. */
#define HELD_UP_NS (20 * NS_PER_MS)

/*
 * A filtered record is put together aside, where a few bytes more fit than in the ring, and its
 * triggers fire before the ring refuses it. A hist that uses the time ends that detour. An event
 * that another one fires never takes it, as the first has the room.
 */
void plan_oversize_counters(struct plan *plan, struct event_use written, struct event_use hit,
			    bool is_first)
{
	struct hist counter = { strings_of(plan->arena, "common_type") }, timed = counter;
	struct oversize_counters counters = { 0 };

	if (is_first)
		vector_push(plan->arena, &timed.variables,
			    (struct hist_variable){ "written", "common_timestamp" });
	counters.written = plan_hist(plan, written, timed);
	counters.hit = plan_hist(plan, hit, counter);
	vector_push(plan->arena, &plan->oversize_counters, counters);
}

struct error *planned_hist_read(struct catalog *catalog, const struct planned_hist *planned,
				struct arena *arena, const char **text)
{
	TRY(catalog_table_read(catalog, arena, planned->path, text));
	*text = hist_table_at(arena, *text, planned->index);
	return NULL;
}

struct error *planned_hist_hits(struct catalog *catalog, const struct planned_hist *planned,
				int64_t *hits)
{
	auto_arena struct arena *arena = arena_new();
	const char *text;

	TRY(planned_hist_read(catalog, planned, arena, &text));
	*hits = (int64_t)hist_total(text, "Hits");
	return NULL;
}

/*
 * The least that one counter is ahead of the other. Hits between the two readings hide some of it,
 * so it is read until none has come.
 */
static struct error *lead_measure(struct catalog *catalog, const struct planned_hist *ahead,
				  const struct planned_hist *behind, int64_t *lead, bool *is_exact)
{
	int64_t before, other, after;

	*lead = INT64_MIN;
	*is_exact = false;
	TRY(planned_hist_hits(catalog, ahead, &after));
	for (int try = 0; try < READING_TRIES && !*is_exact; try++) {
		before = after;
		clock_sleep_ns(SETTLE_NS);
		TRY(planned_hist_hits(catalog, behind, &other));
		TRY(planned_hist_hits(catalog, ahead, &after));
		*lead = MAX(*lead, before - other);
		*is_exact = before == after;
	}
	return NULL;
}

struct error *oversize_begin(struct catalog *catalog, struct plan *plan)
{
	vector_each(counters, &plan->oversize_counters)
		TRY(lead_measure(catalog, counters->written, counters->hit, &counters->head_start,
				 &counters->is_exact));
	return NULL;
}

struct error *oversize_count(struct catalog *catalog, const struct plan *plan,
			     struct losses *losses)
{
	vector_each(counters, &plan->oversize_counters) {
		int64_t lead, again;
		bool is_exact;

		TRY(lead_measure(catalog, counters->hit, counters->written, &lead, &is_exact));
		if (lead + counters->head_start <= 0)
			continue;
		clock_sleep_ns(HELD_UP_NS);
		TRY(lead_measure(catalog, counters->hit, counters->written, &again, &is_exact));
		lead = MIN(lead, again);
		if (lead + counters->head_start <= 0)
			continue;
		loss_add(losses, LOSS_OVERSIZED, lead + counters->head_start);
		losses->is_minimum |= !is_exact || !counters->is_exact;
	}
	return NULL;
}

/* A file has the tables of all hists on its event, so it is read for the first. */
struct error *full_tables_count(struct catalog *catalog, const struct plan *plan,
				struct losses *losses)
{
	for (enum phase phase = PHASE_ARM; phase < PHASE_COUNT; phase++) {
		vector_each(step, &plan->steps[phase]) {
			auto_arena struct arena *arena = arena_new();
			const char *text;

			if (!step->hist || step->hist->index)
				continue;
			TRY(catalog_table_read(catalog, arena, step->hist->path, &text));
			loss_add(losses, LOSS_TABLE_FULL, hist_total(text, "Dropped"));
		}
	}
	return NULL;
}
