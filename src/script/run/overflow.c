#include "overflow.h"

#include "ftctl/base/interrupt.h"

/* Each prints a full table. In a burst that goes on, none would settle its drops. */
#define DROP_COUNTS_MAX 4

/* One record, whose cells are in the machine. */
struct hit {
	struct tables *tables;
	const struct event *event;
	const struct fetch_event *fetcher;
	const struct hook *hook;
	uint64_t span;
};

static void hits_record(struct script *script, const struct fetch_event *fetcher)
{
	struct event_use use = fetcher->all_hits;

	use.where.phase = PHASE_LATE;
	use.filter = use.filter ?: FILTER_OF_ALL;
	plan_record(script->plan, use);
}

static void effects_record(struct script *script, const struct script_map *map,
			   enum effect_kind kind)
{
	vector_each(entry, &script->events) {
		const struct fetch_event *fetcher = *entry;
		const struct hook *hook = *fetcher->hooks.items;

		if (fetcher->is_main && hook_is_summed(hook) &&
		    vector_any(effect, &hook->summing->effects,
			       effect->kind == kind && effect->map == map))
			hits_record(script, fetcher);
	}
}

static void overflow_start(struct tables *tables, struct table *table)
{
	struct script *script = tables->machine->script;

	tables->overflows = true;
	drops_record(&table->drops, table->sum->drops, table->sum->counted_at);
	/* In this order, a start that is recorded has its end recorded. */
	if (table->timing) {
		effects_record(script, table->timing->map, EFFECT_END);
		effects_record(script, table->timing->map, EFFECT_START);
	} else {
		hits_record(script, table->fetcher);
	}
}

/* Once its hits are recorded, a table is looked at only to learn how many were lost before. */
static bool table_needs_looks(const struct table *table)
{
	return table->can_fill && !drops_are_settled(&table->drops) &&
	       table->drops.counts < DROP_COUNTS_MAX;
}

/* The capture takes the steps of overflow_start() before it calls the script again. */
static void recording_confirm(const struct tables *tables, struct table *table)
{
	const struct script_request *request = tables->machine->script->request;

	if (table->drops.all_recorded_from || tables->has_halted)
		return;
	drops_recording_confirm(&table->drops, clock_now_ns());
	if (request->verbose)
		report_note(request->reporter,
			    "a kernel table is filling, so ftctl reads its events too from now on");
}

static struct error *drops_look(struct tables *tables, struct table *table)
{
	recording_confirm(tables, table);
	if (table->drops.count_ended)
		return NULL;

	TRY(table_refresh(tables, table));
	drops_count(&table->drops, table->sum->drops, table->read_at, table->sum->counted_at);
	return NULL;
}

static void records_pass(struct tables *tables, uint64_t ts)
{
	if (tables->machine->is_exiting || tables->machine->gaps)
		return;
	vector_each(table, &tables->machine->script->tables)
		drops_pass(&(*table)->drops, ts);
}

struct error *overflow_watch(struct tables *tables, uint64_t ts)
{
	struct script *script = tables->machine->script;
	bool has_looked = false, has_grown = false;
	uint64_t start = clock_now_ns();

	records_pass(tables, ts);
	if (!tables->next_look || start < tables->next_look || tables->machine->is_exiting)
		return NULL;
	vector_each(entry, &script->tables) {
		struct table *table = *entry;

		if (!table_needs_looks(table) || (table->drops.counts && tables->machine->gaps))
			continue;
		has_looked = true;
		if (table_overflows(table)) {
			TRY(drops_look(tables, table));
			continue;
		}
		TRY(table_refresh(tables, table));
		/* The capture takes the new steps before the other tables get their turn. */
		if (filling_note(&table->filling, &table->sum->hist->hist, table->sum->entries)) {
			overflow_start(tables, table);
			tables->next_look = clock_now_ns() + NS_PER_MS;
			return NULL;
		}
		has_grown |= table->filling.has_grown;
	}
	tables->next_look = has_looked ? filling_next_look(start, has_grown) : 0;
	return NULL;
}

static uint64_t sample_of(const struct hit *hit, const struct effect *effect)
{
	return effect->operand ? hit->tables->machine->cells[effect->operand->index].number
			       : hit->span;
}

/* The keys that the kernel has made for the hit. */
static void keys_make(const struct hit *hit, const struct table *table, const struct effect *effect,
		      struct value *key)
{
	uint64_t sample = sample_of(hit, effect);

	if (!table->timing && hit->fetcher->hooks.count > 1)
		key++->number = field_number(hit->fetcher->hook_field, hit->event);
	vector_each(cell, &effect->keys) {
		struct datum datum = hit->tables->machine->cells[(*cell)->index];

		*key++ = (struct value){ .number = datum.number,
					 .text = datum.bytes,
					 .length = datum.length };
	}
	if (table->form == TABLE_GREATEST) {
		key->number = (uint64_t)hit->event->cpu;
	} else if (table->form == TABLE_STEPS) {
		key->number = sample - sample % (uint64_t)effect->map->step;
	} else if (table->form == TABLE_POWERS) {
		key[0].number = sample > 1 ? 64 - __builtin_clzll(sample - 1) : 0;
		key[1].number = __builtin_popcountll(sample) == 1;
	}
}

/* As diversion_make() has the kernel test. */
static bool effect_is_diverted(const struct hit *hit, const struct effect *effect)
{
	if (effect->operand_limit && sample_of(hit, effect) >= effect->operand_limit)
		return true;
	vector_each(cell, &effect->keys) {
		struct datum key = hit->tables->machine->cells[(*cell)->index];

		if (key.length >= LONG_KEY_LENGTH ||
		    sum_diverts(
			    (struct value){ VALUE_TEXT, .text = key.bytes, .length = key.length }))
			return true;
	}
	return false;
}

/* Whether it was last read after the hit had run its triggers. */
static bool table_has_seen(const struct table *table, const struct hit *hit)
{
	return hit->event->ts + TRIGGER_DELAY_NS <= table->read_at;
}

static struct error *table_has_dropped(const struct hit *hit, struct table *table,
				       const struct effect *effect, bool *has_dropped)
{
	struct sum *sum = table->sum;
	struct value keys[HIST_KEY_LIMIT] = { 0 };
	const struct sum_row *row;
	bool rechecks;
	bool is_final = hit->tables->has_halted || sum->entries >= sum->hist->hist.size;

	*has_dropped = false;
	if (!table_overflows(table) || hit->event->ts <= table->drops.recorded_from)
		return NULL;
	recording_confirm(hit->tables, table);
	/* A table of starts may have further events, which are switched on one by one. */
	if (!table->timing &&
	    !vector_any(each, &hit->hook->summing->effects, effect_is_diverted(hit, each)))
		drops_recording_confirm(&table->drops, hit->event->ts);
	keys_make(hit, table, effect, keys);
	row = sum_row_find(sum, keys);
	/* A table that filled while it was read is read once more, for whether this hit made its
	 * row. */
	rechecks = row && row->count == 1 && sum->drops && !table->was_rechecked &&
		   !drops_are_settled(&table->drops) && !hit->tables->has_halted;
	if (((!row && !is_final) || rechecks) && !table_has_seen(table, hit)) {
		table->was_rechecked |= rechecks;
		TRY(table_refresh(hit->tables, table));
		row = sum_row_find(sum, keys);
	}
	if (row && row->count == 1 && table_has_seen(table, hit))
		drops_row_note(&table->drops, hit->event->ts);
	/* Once it is full, it is no longer read for this, and its count of drops may be old. */
	*has_dropped = !row && (sum->drops || sum->entries >= sum->hist->hist.size);
	if (*has_dropped)
		drops_rescue(&table->drops, hit->event->ts);
	return NULL;
}

static bool table_takes(const struct table *table, uint64_t sample)
{
	return sample >= table->from && (!table->to || sample < table->to);
}

/* Whether the kernel has left the effect to the reader. */
static struct error *effect_is_left(const struct hit *hit, const struct effect *effect,
				    bool *is_left)
{
	size_t index = effect - hit->hook->summing->effects.items;
	struct table **table;

	if (effect->kind == EFFECT_START)
		return table_has_dropped(hit, effect->map->timing->starts, effect, is_left);
	/* The script's own map has only the starts that the kernel lacks. */
	if (effect_is_guarded(effect) && !hit->fetcher->is_span) {
		*is_left = true;
		return NULL;
	}
	*is_left = effect_is_diverted(hit, effect);
	table = vector_find(each, &hit->fetcher->tables,
			    (*each)->effect == index && table_takes(*each, sample_of(hit, effect)));
	return *is_left || !table ? NULL : table_has_dropped(hit, *table, effect, is_left);
}

static bool clause_holds(struct machine *machine, const struct clause *clause)
{
	return !node_run(machine, clause->test).number == clause->is_negated;
}

static struct error *effects_run(const struct hit *hit)
{
	struct machine *machine = hit->tables->machine;
	bool is_span = hit->fetcher->is_span, is_left;
	const struct effect *end = NULL;

	if (machine->is_exiting)
		return NULL;

	vector_each(effect, &hit->hook->summing->effects) {
		if (is_span && (effect->kind != EFFECT_SAMPLE || !effect_is_guarded(effect)))
			continue;
		if (vector_any(clause, &effect->clauses, !clause_holds(machine, clause)) ||
		    (!is_span && effect->guard.test && !clause_holds(machine, &effect->guard)))
			continue;
		TRY(effect_is_left(hit, effect, &is_left));
		if (effect->kind == EFFECT_END)
			end = effect;
		else if (is_left && is_span && effect->is_span)
			samples_add(machine, effect, hit->span, 1);
		else if (is_left)
			statement_run(machine, effect->statement);
	}
	/* Last, since later effects read the start where the script had it in a variable. */
	if (end)
		statement_run(machine, end->statement);
	return NULL;
}

/* The kernel's filter cannot tell a failed read from an empty text, nor in a task with no name. */
static bool read_may_have_failed(const struct hit *hit)
{
	vector_each(entry, &hit->hook->cells) {
		const struct cell *cell = *entry;
		const struct datum *datum = &hit->tables->machine->cells[cell->index];

		if (cell->field &&
		    (!datum->is_known || (cell->kind == CELL_LOAD && cell->load.form == LOAD_TEXT &&
					  !cell->load.is_sure && !datum->length)))
			return true;
	}
	return !*hit->event->comm;
}

struct error *overflow_hit(struct tables *tables, const struct hook *hook,
			   const struct event *event)
{
	struct hit hit = { tables, event, event->type->output_program, hook };

	if (!hit.fetcher->can_fail || !read_may_have_failed(&hit))
		return effects_run(&hit);
	hook_run(tables->machine, hook);
	return NULL;
}

bool event_is_span(const struct event *event)
{
	const struct fetch_event *fetcher = event->type->output_program;

	return fetcher && fetcher->is_span;
}

struct error *overflow_span(struct tables *tables, const struct event *event)
{
	auto_arena struct arena *arena = arena_new();
	const struct fetch_event *fetcher = event->type->output_program;
	struct hit hit = { tables, event, fetcher, *fetcher->hooks.items };
	struct machine *machine = tables->machine;

	hit.span = field_number(event_field_find(event->type, SAMPLE_FIELD), event);
	cells_clear(machine, hit.hook);
	vector_each(entry, &hit.hook->cells) {
		const struct cell *cell = *entry;
		const struct event_field *field =
			event_field_find(event->type, cell_label(arena, cell));
		struct datum *datum = &machine->cells[cell->index];

		if (cell->kind < CELL_COMM) {
			datum->number =
				(uint64_t)(cell->kind == CELL_TID ? event->tid : event->cpu);
		} else if (field) {
			struct value value = field_value(field, event);

			*datum = (struct datum){ value.number, value.text, value.length,
						 .is_known = true };
		}
	}
	return effects_run(&hit);
}

void overflow_account(struct tables *tables, struct losses *losses)
{
	const struct script *script = tables->machine->script;
	struct bounds lost = { 0 };

	if (!losses_total(losses))
		records_pass(tables, UINT64_MAX);
	vector_each(table, &script->tables) {
		lost.least += table_lost(*table).least;
		lost.most += table_lost(*table).most;
	}
	loss_add(losses, LOSS_TABLE_FULL, lost.least);
	if (lost.least == lost.most)
		return;
	losses->is_minimum = true;
	report_note(script->request->reporter,
		    "a full kernel table has lost between %" PRIu64 " and %" PRIu64
		    " hits: it was still dropping some when it was read",
		    lost.least, lost.most);
}
