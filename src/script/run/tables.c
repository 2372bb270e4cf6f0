#include "tables.h"

#include "ftctl/base/interrupt.h"

struct table_news {
	sum_row_list rows; /* that have grown */
	uint64_t drops;	   /* of all time */
};

struct table_reading {
	struct table_reading *next;
	struct arena *arena;
	uint64_t due;
	struct table_news *news; /* for each of the script's tables */
};

void cells_clear(struct machine *machine, const struct hook *hook)
{
	vector_each(cell, &hook->cells)
		machine->cells[(*cell)->index] = (struct datum){ .is_known = true };
}

void samples_add(struct machine *machine, const struct effect *effect, uint64_t sample,
		 uint64_t count)
{
	if (effect->replay)
		child_of(effect->replay, 1)->number = sample;
	machine->weight = count;
	statement_run(machine, effect->replay ?: effect->statement);
	machine->weight = 1;
}

/* Returns the keys that follow the effect's own. */
static const struct value *key_cells_set(struct machine *machine, const struct effect *effect,
					 const struct value *key)
{
	vector_each(entry, &effect->keys) {
		const struct cell *cell = *entry;
		struct datum *datum = &machine->cells[cell->index];

		if (cell->load.form == LOAD_TEXT)
			*datum = (struct datum){ 0, key->text, key->length, .is_known = true };
		else
			datum->number =
				number_extend(key->number, cell->load.size * 8, cell->is_signed);
		key++;
	}
	return key;
}

/* A sample of that row of TABLE_POWERS. */
static uint64_t power_sample(uint64_t power, bool is_exact)
{
	return (UINT64_C(1) << power) - !is_exact;
}

static void row_apply(struct machine *machine, const struct table *table, const struct sum_row *row)
{
	const struct fetch_event *fetcher = table->fetcher;
	const struct value *key = row->keys;
	uint64_t number = fetcher->hooks.count > 1 ? key++->number : 0;
	const struct hook *hook = fetcher->hooks.items[number % fetcher->hooks.count];
	const struct effect *effect = &hook->summing->effects.items[table->effect];

	cells_clear(machine, hook);
	key = key_cells_set(machine, effect, key);
	switch (table->form) {
	case TABLE_TOTAL:
		samples_add(machine, effect, row->total, 1);
		if (row->count > 1)
			samples_add(machine, effect, 0, row->count - 1);
		break;
	case TABLE_GREATEST:
		samples_add(machine, effect, row->greatest ^ extreme_flip(effect->map), row->count);
		break;
	case TABLE_POWERS:
		samples_add(machine, effect, power_sample(key[0].number, key[1].number),
			    row->count);
		break;
	default:
		samples_add(machine, effect, table->form == TABLE_STEPS ? key->number : table->from,
			    row->count);
	}
	if (table->effect == (*fetcher->tables.items)->effect)
		machine->printer->consumer.shown += row->count;
}

/* Puts a start that has had no end into its map, as any hook that starts one would. */
static void start_apply(struct machine *machine, const struct timing *timing,
			const struct sum_row *row)
{
	if (!timing->is_shown || row->greatest < machine->start_ts)
		return;
	vector_each(end, &timing->ends) {
		const struct sum_row *ended = sum_row_find(*end, row->keys);

		if (ended && ended->greatest >= row->greatest)
			return;
	}
	cells_clear(machine, timing->starter);
	for (size_t i = 0; i < timing->start->keys.count; i++)
		machine->cells[timing->start->keys.items[i]->index].number = row->keys[i].number;
	machine->ts = row->greatest;
	statement_run(machine, timing->start->statement);
}

static struct error *table_read(struct tables *tables, struct table *table,
				const struct table_reading *reading, struct table_news *news)
{
	struct catalog *catalog = tables->machine->script->context->catalog;
	/* The rows of starts matter only at the two ends of a run. */
	bool needs_rows = table->form != TABLE_STARTS || !reading->due || tables->has_halted;

	if (needs_rows) {
		table->read_at = clock_now_ns();
		TRY(sum_read(catalog, table->sum, reading->arena, &news->rows));
	} else if (table->can_fill && !drops_are_settled(&table->drops)) {
		TRY(table_refresh(tables, table));
	}
	news->drops = table->sum->drops;
	return NULL;
}

struct error *table_refresh(struct tables *tables, struct table *table)
{
	table->read_at = clock_now_ns();
	return sum_refresh(tables->machine->script->context->catalog, table->sum);
}

static struct error *tables_read(struct tables *tables, uint64_t due)
{
	struct script *script = tables->machine->script;
	struct arena *arena = arena_new();
	struct table_reading *reading = arena_init(
		arena, struct table_reading, NULL, arena, due,
		arena_alloc(arena, (script->tables.count + 1) * sizeof(struct table_news)));

	*(tables->oldest ? &tables->newest->next : &tables->oldest) = reading;
	tables->newest = reading;
	tables->read_at = clock_now_ns();
	for (size_t i = 0; i < script->tables.count; i++)
		TRY(table_read(tables, script->tables.items[i], reading, &reading->news[i]));
	return NULL;
}

static void reading_drop(struct tables *tables)
{
	struct arena *arena = tables->oldest->arena;

	tables->oldest = tables->oldest->next;
	guard_arena(&arena);
}

static void readings_drop(void *pointer)
{
	struct tables *tables = pointer;

	while (tables->oldest)
		reading_drop(tables);
}

struct error *tables_begin(struct tables *tables)
{
	struct script *script = tables->machine->script;

	arena_defer(script->program.arena, readings_drop, tables);
	TRY(tables_read(tables, 0));
	readings_drop(tables);
	if (vector_any(table, &script->tables, (*table)->can_fill))
		tables->next_look = clock_now_ns() + FIRST_LOOK_NS;
	return NULL;
}

static uint64_t tick_after(const struct hook *hook, uint64_t ts)
{
	if (hook->due > ts)
		return hook->due;
	return hook->due + ((ts - hook->due) / hook->period_ns + 1) * hook->period_ns;
}

uint64_t tables_due(const struct tables *tables)
{
	const struct script *script = tables->machine->script;
	uint64_t next = 0;

	if (!script->tables.count || tables->has_halted)
		return 0;
	vector_each(entry, &script->hooks) {
		const struct hook *hook = *entry;
		uint64_t due = hook->due;

		if (hook->provider == PROVIDER_SIGNAL && due > tables->read_at)
			next = MIN(next ?: due, due);
		if (hook->provider != PROVIDER_INTERVAL || !hook->period_ns)
			continue;
		due = tick_after(hook, tables->read_at);
		next = MIN(next ?: due, due);
	}
	return next;
}

struct error *tables_advance(struct tables *tables)
{
	uint64_t due = tables_due(tables), now = clock_now_ns();

	if (!due || due > now)
		return NULL;
	vector_each(hook, &tables->machine->script->hooks)
		if ((*hook)->provider == PROVIDER_INTERVAL && (*hook)->period_ns &&
		    !tables->machine->is_exiting)
			tables->missed_ticks +=
				(now - MIN(now, tick_after(*hook, tables->read_at))) /
				(*hook)->period_ns;
	return tables_read(tables, due);
}

static bool table_is_in_doubt(const struct table *table)
{
	return table_overflows(table) && !drops_are_settled(&table->drops);
}

struct error *tables_halt(struct tables *tables, uint64_t now)
{
	struct script *script = tables->machine->script;

	TRY(tables_advance(tables));
	tables->has_halted = true;
	/* If a burst has just ended, the last count is then sure to have all of it. */
	if (!tables->machine->is_exiting &&
	    vector_any(table, &script->tables, table_is_in_doubt(*table)))
		clock_sleep_ns(TRIGGER_DELAY_NS);
	TRY(tables_read(tables, now));
	vector_each(entry, &script->tables) {
		struct table *table = *entry;

		/* The kernel also drops a hit that waits too long for another CPU to make its row.
		 */
		if (table_overflows(table))
			drops_count(&table->drops, table->sum->drops, table->read_at,
				    table->sum->counted_at);
		if (table->timing)
			vector_each(end, &table->timing->ends)
				TRY(sum_refresh(script->context->catalog, *end));
	}
	return NULL;
}

void tables_apply(struct tables *tables, uint64_t ts)
{
	struct machine *machine = tables->machine;

	for (; tables->oldest && tables->oldest->due <= ts; reading_drop(tables)) {
		for (size_t i = 0; i < machine->script->tables.count; i++) {
			struct table *table = machine->script->tables.items[i];

			if (!machine->is_exiting)
				table->applied_drops = tables->oldest->news[i].drops;
			vector_each(row, &tables->oldest->news[i].rows) {
				if (table->timing)
					start_apply(machine, table->timing, row);
				else if (!machine->is_exiting)
					row_apply(machine, table, row);
			}
		}
	}
}
