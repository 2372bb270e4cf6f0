#include "pairing.h"

#include "ftctl/base/interrupt.h"
#include "ftctl/kernel/hist_file.h"
#include "ftctl/plan/counters.h"

/* A look prints every row. The pause after it is this many times as long, within the limits. */
#define PAUSE_FACTOR 50
#define GROWING_PAUSE_FACTOR 2
#define PAUSE_MIN_NS (40 * NS_PER_MS)
#define PAUSE_MAX_NS (2 * NS_PER_SECOND)

struct look {
	uint64_t hits, drops;
	bool has_grown, is_filling;
};

/* A quarter is in use; or a sixteenth, and at this rate all will be before the longest pause ends.
 */
static bool table_is_filling(const struct start_table *table, uint64_t rows, uint64_t elapsed_ns)
{
	uint64_t size = table->hist->hist.size, growth = rows - MIN(table->rows, rows);

	if (rows > size / 4)
		return true;
	return rows > size / 16 && growth * PAUSE_MAX_NS / MAX(elapsed_ns, 1) > size - rows;
}

static struct error *pairing_look(struct catalog *catalog, struct pairing *pairing,
				  struct look *look)
{
	uint64_t now = clock_now_ns();

	*look = (struct look){ 0 };
	vector_each(table, &pairing->tables) {
		auto_arena struct arena *arena = arena_new();
		const char *text;
		uint64_t rows;

		TRY(planned_hist_read(catalog, table->hist, arena, &text));
		rows = hist_total(text, "Entries");
		look->hits += hist_total(text, "Hits");
		look->drops += hist_total(text, "Dropped");
		look->has_grown |= rows > table->rows;
		look->is_filling |= table_is_filling(table, rows, now - pairing->last_look);
		table->rows = rows;
	}
	pairing->last_look = now;
	return NULL;
}

struct error *pairings_read(struct aggregate *aggregate, bool is_first)
{
	vector_each(entry, &aggregate->pairings) {
		struct pairing *pairing = *entry;
		struct look look;

		TRY(pairing_look(aggregate->catalog, pairing, &look));
		pairing->hits = look.hits;
		pairing->drops = look.drops;
		if (is_first)
			pairing->early_hits = look.hits;
		if (!pairing->is_shared)
			pairing->unshared_drops = look.drops;
	}
	if (is_first && aggregate->pairings.count)
		aggregate->next_look = clock_now_ns() + PAUSE_MIN_NS;
	return NULL;
}

/* In this order, a start that is recorded has its end recorded, and an end its synthetic event. */
static void pairing_share(struct aggregate *aggregate, struct pairing *pairing)
{
	struct event_use uses[] = { pairing->synthetic, pairing->end, pairing->start };

	for (size_t i = 0; i < ARRAY_COUNT(uses); i++) {
		uses[i].where.phase = PHASE_LATE;
		plan_record(aggregate->plan, uses[i]);
	}
	pairing->is_shared = true;
	if (aggregate->request->verbose)
		report_note(
			aggregate->reporter,
			"pairing partly in user space from now on: a table of starts is filling");
	aggregate->printer.consumer.is_patient = false;
}

struct error *pairings_watch(struct aggregate *aggregate)
{
	uint64_t start = clock_now_ns(), factor = PAUSE_FACTOR, pause;
	bool has_looked = false;

	if (!aggregate->next_look || start < aggregate->next_look)
		return NULL;
	vector_each(entry, &aggregate->pairings) {
		struct look look;

		if ((*entry)->is_shared)
			continue;
		has_looked = true;
		TRY(pairing_look(aggregate->catalog, *entry, &look));
		(*entry)->unshared_drops = look.drops;
		if (look.has_grown)
			factor = GROWING_PAUSE_FACTOR;
		if (look.is_filling)
			pairing_share(aggregate, *entry);
	}
	pause = MIN(MAX(factor * (clock_now_ns() - start), PAUSE_MIN_NS), PAUSE_MAX_NS);
	aggregate->next_look = has_looked ? clock_now_ns() + pause : 0;
	return NULL;
}

/* A start that found no row is lost unless the reader has got it. */
void pairings_account(struct aggregate *aggregate, struct losses *losses)
{
	vector_each(entry, &aggregate->pairings) {
		const struct pairing *pairing = *entry;
		uint64_t unread = pairing->drops - MIN(pairing->read_starts, pairing->drops);
		uint64_t lost = MAX(pairing->unshared_drops, unread);

		loss_add(losses, LOSS_TABLE_FULL, lost);
		if (pairing->hits + pairing->drops >= pairing->early_hits + lost)
			aggregate->starts +=
				pairing->hits + pairing->drops - pairing->early_hits - lost;
	}
}

struct held_pair *pairing_held(struct arena *arena, struct pairing *pairing,
			       const struct event *event)
{
	uint64_t key = (uint64_t)event->cpu << 8 | (event->flags & EVENT_FLAGS_OF_INTERRUPTS);
	struct held_pair *held = map_get_number(&pairing->contexts, key);

	if (held)
		return held;
	held = arena_make(arena, struct held_pair);
	buffer_defer(arena, &held->columns);
	map_put_number(arena, &pairing->contexts, key, held);
	vector_push(arena, &pairing->held, held);
	return held;
}
