#include "tables.h"

#include <string.h>
#include <sys/param.h>

#include "ftctl/event/hist_file.h"

/* A load finds its cell by the address, so the cells on the way to a key get the one that it will
 * work out. */
static void row_run(struct machine *machine, const struct outlet *outlet,
		    const struct hist_row *row, uint64_t growth)
{
	const uint64_t *number = row->numbers;
	uint64_t index = outlet->source.name ? *number++ : 0;
	const struct hook *hook = outlet->hooks.items[index % outlet->hooks.count];

	vector_each(cell, &hook->cells)
		machine->cells[(*cell)->index] = (struct datum){ .is_known = true };
	for (size_t i = 0; i < outlet->key_count; i++) {
		const struct cell *cell = hook->cells.items[outlet->keys[i]];

		if (cell->kind == CELL_COMM)
			machine->cells[cell->index] =
				(struct datum){ 0, row->text.at, row->text.left, .is_known = true };
		else
			machine->cells[cell->index].number =
				number_extend(*number++, cell->load.size * 8, cell->is_signed);
	}
	machine->weight = growth;
	hook_run(machine, hook, false);
	machine->weight = 1;
	machine->printer->consumer.shown += growth;
}

static struct error *table_take(struct machine *machine, struct outlet *outlet, bool counts)
{
	auto_arena struct arena *arena = arena_new();
	bool has_text =
		outlet->key_count &&
		outlet->hooks.items[0]->cells.items[outlet->keys[outlet->key_count - 1]]->kind ==
			CELL_COMM;
	struct hist_layout layout = { outlet->key_count - has_text + (outlet->source.name != NULL),
				      has_text };
	const char *text;

	TRY(catalog_table_read(machine->script->context->catalog, arena, outlet->table_path,
			       &text));
	machine->is_inexact |= hist_total(text, "Dropped") > 0;
	for (const char *at = text; (at = hist_row_find(at));) {
		const char *start = at;
		struct hist_row row;
		uint64_t *seen;

		if (!hist_row_parse(&at, layout, &row))
			return error_new("cannot understand a row in %s", outlet->table_path);
		seen = dict_add(&outlet->seen, start, strcspn(start, "}"));
		if (counts && row.count > *seen)
			row_run(machine, outlet, &row, row.count - *seen);
		*seen = row.count;
	}
	return NULL;
}

struct error *tables_take(struct machine *machine, bool counts)
{
	vector_each(outlet, &machine->script->outlets)
		if ((*outlet)->table_path)
			TRY(table_take(machine, *outlet, counts));
	return NULL;
}

/* The second counter is read later, so an event under way is not taken for a lost one. */
struct error *oversized_count(const struct script *script, uint64_t *count)
{
	auto_arena struct arena *arena = arena_new();
	const char *sent, *written;

	*count = 0;
	vector_each(outlet, &script->outlets) {
		if (!(*outlet)->sent_path)
			continue;
		TRY(catalog_table_read(script->context->catalog, arena, (*outlet)->sent_path, &sent)
			    ?: catalog_table_read(script->context->catalog, arena,
						  (*outlet)->written_path, &written));
		*count += hist_total(sent, "Hits") -
			  MIN(hist_total(sent, "Hits"), hist_total(written, "Hits"));
	}
	return NULL;
}
