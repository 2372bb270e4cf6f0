#include "tables.h"

/* The cells that are no keys are 0, so that a load finds its cell by the address that it works out.
 */
static void row_run(struct machine *machine, const struct fetch_event *fetcher,
		    const struct sum_row *row)
{
	const struct value *key = row->keys;
	uint64_t number = fetcher->source ? key++->number : 0;
	const struct hook *hook = fetcher->hooks.items[number % fetcher->hooks.count];

	vector_each(cell, &hook->cells)
		machine->cells[(*cell)->index] = (struct datum){ .is_known = true };
	vector_each(counted, &fetcher->keys) {
		const struct cell *cell = hook->cells.items[(*counted)->index];

		machine->cells[cell->index] =
			(struct datum){ number_extend(key->number, cell->load.size * 8,
						      cell->is_signed),
					key->text, key->length, .is_known = true };
		key++;
	}
	machine->weight = row->count;
	hook_run(machine, hook, false);
	machine->weight = 1;
	machine->printer->consumer.shown += row->count;
}

struct error *tables_take(struct machine *machine, bool counts)
{
	vector_each(fetcher, &machine->script->events) {
		if (!(*fetcher)->sum)
			continue;

		auto_arena struct arena *arena = arena_new();
		sum_row_list rows;

		TRY(sum_read(machine->script->context->catalog, (*fetcher)->sum, arena, &rows));
		machine->is_inexact |= (*fetcher)->sum->was_full;
		for (size_t i = 0; counts && i < rows.count; i++)
			row_run(machine, *fetcher, &rows.items[i]);
	}
	return NULL;
}
