#include "pairing.h"

#include "ftctl/base/interrupt.h"
#include "ftctl/kernel/hist_file.h"
#include "ftctl/plan/counters.h"

struct look {
	uint64_t hits, drops;
	bool has_grown, is_filling;
};

static struct error *pairing_look(struct catalog *catalog, struct pairing *pairing,
				  struct look *look)
{
	*look = (struct look){ 0 };
	vector_each(table, &pairing->tables) {
		auto_arena struct arena *arena = arena_new();
		const char *text;

		TRY(planned_hist_read(catalog, table->hist, arena, &text));

		look->hits += hist_total(text, "Hits");
		look->drops += hist_total(text, "Dropped");
		look->is_filling |= filling_note(&table->filling, &table->hist->hist,
						 hist_total(text, "Entries"));
		look->has_grown |= table->filling.has_grown;
	}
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
		aggregate->next_look = clock_now_ns() + FIRST_LOOK_NS;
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
	uint64_t start = clock_now_ns();
	bool has_looked = false, has_grown = false;

	if (!aggregate->next_look || start < aggregate->next_look)
		return NULL;
	vector_each(entry, &aggregate->pairings) {
		struct look look;

		if ((*entry)->is_shared)
			continue;
		has_looked = true;
		TRY(pairing_look(aggregate->catalog, *entry, &look));
		(*entry)->unshared_drops = look.drops;
		has_grown |= look.has_grown;
		if (look.is_filling)
			pairing_share(aggregate, *entry);
	}
	aggregate->next_look = has_looked ? filling_next_look(start, has_grown) : 0;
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
	uint64_t key = event_context(event);
	struct held_pair *held = map_get_number(&pairing->contexts, key);

	if (held)
		return held;
	held = arena_make(arena, struct held_pair);
	buffer_defer(arena, &held->columns);
	map_put_number(arena, &pairing->contexts, key, held);
	vector_push(arena, &pairing->held, held);
	return held;
}
