#include "sums.h"

#include "pushdown.h"
#include "samples.h"

#define ROWS_USUAL 16384
#define ROWS_OF_TEXTS 4096
#define ROWS_OF_ALL 65536
#define ROWS_MIN 512
/* Enough for all of a histogram's buckets. */
#define POWER_ROWS 256
#define STEP_ROWS 1024
/* A filter for the hits that no table takes has all conditions, and this much more for each. */
#define DIVERSION_LENGTH 500
#define FILTERS_LENGTH_MAX 3800

/* The tables of one effect. */
struct builder {
	struct planner *planner;
	const struct main_event *main;
	const struct effect *effect;
	struct event_use use;
	struct filter_number sample;
};

static const struct summing *summing_of(const struct main_event *main)
{
	return (*main->fetcher->hooks.items)->summing;
}

const char *sums_obstacle(struct arena *arena, const struct main_event *main)
{
	const struct trigger_event *event = &main->event;
	const char *lacking = "a trigger cannot name one of its values here", *filter;
	size_t length = strlen(main->failed ?: "") + strlen(main->fetcher->all_hits.filter ?: "");

	if (main->failed && hook_is_paired(*main->fetcher->hooks.items))
		return "it times a span, and reads memory, which can fail";
	vector_each(effect, &summing_of(main)->effects) {
		if (!clauses_push(arena, &effect->clauses, event->names, false, &filter) ||
		    vector_any(key, &effect->keys, !cell_trigger_name(event, *key)) ||
		    (effect->operand && !cell_trigger_name(event, effect->operand)))
			return lacking;
		length += strlen(filter ?: "") +
			  DIVERSION_LENGTH *
				  vector_any(key, &effect->keys, (*key)->load.form == LOAD_TEXT);
	}
	return length > FILTERS_LENGTH_MAX ? "its conditions are too long for a filter" : NULL;
}

struct event_use effect_use(struct arena *arena, const struct main_event *main,
			    const struct effect *effect)
{
	struct event_use use = main->event.use;
	const char *filter;

	clauses_push(arena, &effect->clauses, main->event.names, main->fetcher->is_span, &filter);
	use.filter = filters_both(arena, use.filter, filter);
	return use;
}

struct table *table_add(struct planner *planner, struct table table)
{
	struct table *added = arena_copy(planner->arena, &table, sizeof(table));

	vector_push(planner->arena, &planner->script->tables, added);
	vector_push(planner->arena, &planner->plan->backed_hists, table.sum->hist);
	return added;
}

static sum_key_list keys_make(const struct builder *builder)
{
	struct arena *arena = builder->planner->arena;
	sum_key_list keys = { 0 };

	if (builder->main->fetcher->hooks.count > 1)
		vector_push(arena, &keys, (struct sum_key){ HOOK_LABEL });
	vector_each(cell, &builder->effect->keys)
		vector_push(arena, &keys,
			    (struct sum_key){ cell_trigger_name(&builder->main->event, *cell),
					      (*cell)->load.form == LOAD_TEXT,
					      (*cell)->load.size * 8 });
	return keys;
}

/* A power of two, as the kernel would round it up. Many events share what memory there is. */
static uint64_t rows_choose(const struct builder *builder, const sum_key_list *keys,
			    enum table_form form)
{
	uint64_t rows = vector_any(key, keys, key->is_text) ? ROWS_OF_TEXTS : ROWS_USUAL;

	if (keys->count) {
		while (rows > ROWS_MIN && rows * builder->planner->mains.count > ROWS_OF_ALL)
			rows /= 2;
		return rows;
	}
	if (form == TABLE_GREATEST)
		return hist_size_per_cpu(1);
	return form == TABLE_STEPS ? STEP_ROWS : POWER_ROWS;
}

/* For extreme_flip(), as a hist has no exclusive or. */
static const char *flipped_make(struct arena *arena, const struct script_map *map, const char *name)
{
	return arena_printf(arena, "%" PRIu64 "%c%s", extreme_flip(map),
			    map->value.kind == KIND_MIN ? '-' : '+', name);
}

static struct sum *table_sum_plan(const struct builder *builder, struct event_use use,
				  enum table_form form, sum_key_list keys)
{
	const struct script_map *map = builder->effect->map;
	uint64_t rows = rows_choose(builder, &keys, form);
	struct plan *plan = builder->planner->plan;
	const char *name = builder->sample.name;
	struct arena *arena = plan->arena;

	switch (form) {
	case TABLE_GREATEST:
		vector_push(arena, &keys, (struct sum_key){ "common_cpu" });
		return sum_greatest_plan(plan, use, keys, flipped_make(arena, map, name), rows);
	case TABLE_POWERS:
		/* For 0, the power is 0 or 64. */
		vector_push(arena, &keys,
			    (struct sum_key){ arena_printf(arena, "%s.log2", name), .bits = 6 });
		vector_push(arena, &keys,
			    (struct sum_key){ arena_printf(arena, "%" PRIu64 "/%s*%s/%" PRIu64,
							   TOP_BIT, name, name, TOP_BIT) });
		break;
	case TABLE_STEPS:
		vector_push(arena, &keys,
			    (struct sum_key){
				    arena_printf(arena, "%s.buckets=%" PRId64, name, map->step) });
		break;
	default:
		break;
	}
	return sum_plan(plan, use, keys, form == TABLE_TOTAL ? name : NULL, rows);
}

/* The kernel refuses a second hist with like keys and the same text for its filter. */
static const char *filter_make_unique(struct planner *planner, struct event_use use)
{
	struct arena *arena = planner->arena;
	const char *hist = event_name_text(arena, use.event), *filter = use.filter;

	while (!map_add(arena, &planner->table_names,
			arena_printf(arena, "%s if %s", hist, filter ?: "")))
		filter = arena_printf(arena, "(%s)", filter ?: FILTER_OF_ALL);
	return filter;
}

/* Nothing is planned for samples that cannot occur. */
static void table_plan(const struct builder *builder, enum table_form form, uint64_t from,
		       uint64_t to)
{
	struct fetch_event *fetcher = builder->main->fetcher;
	const struct effect *effect = builder->effect;
	struct arena *arena = builder->planner->arena;
	sum_key_list keys = keys_make(builder);
	struct event_use use = builder->use;
	struct table table = { form,	.effect = effect - summing_of(builder->main)->effects.items,
			       from,	to,
			       fetcher, .can_fill = keys.count > 0 };

	if (from == TOP_BIT) {
		const char *others = filter_range(arena, builder->sample, 0, TOP_BIT);

		if (!others || effect->is_span || effect->operand_limit)
			return;
		use.filter = filter_without(arena, use.filter, others);
	} else if (to) {
		if (from >= to || from > filter_number_max(builder->sample))
			return;
		use.filter = filters_both(arena, use.filter,
					  filter_range(arena, builder->sample, from, to));
	}
	use.filter = filter_make_unique(builder->planner, use);
	table.sum = table_sum_plan(builder, use, form, keys);
	vector_push(arena, &fetcher->tables, table_add(builder->planner, table));
}

static void tables_plan(const struct builder *builder)
{
	const struct script_map *map = builder->effect->map;
	enum kind kind = builder->effect->replay ? map->value.kind : KIND_COUNT;

	if (kind == KIND_HIST) {
		table_plan(builder, TABLE_POWERS, 0, TOP_BIT);
	} else if (kind == KIND_LHIST) {
		if (map->low)
			table_plan(builder, TABLE_BUCKET, 0, map->low);
		table_plan(builder, TABLE_STEPS, map->low, map->high);
		table_plan(builder, TABLE_BUCKET, map->high, TOP_BIT);
	} else {
		table_plan(builder,
			   kind == KIND_MIN || kind == KIND_MAX ? TABLE_GREATEST : TABLE_TOTAL, 0,
			   0);
		return;
	}
	table_plan(builder, TABLE_BUCKET, TOP_BIT, 0);
}

static struct filter_number sample_field(const struct main_event *main, const struct effect *effect)
{
	const struct cell *cell = effect->operand;

	if (!cell)
		return (struct filter_number){ effect->is_span ? SAMPLE_FIELD : NULL, 64 };
	if (main->fetcher->is_span)
		return (struct filter_number){ main->event.names[cell->index], 64 };
	return (struct filter_number){ main->event.names[cell->index], cell->load.size * 8,
				       cell->is_signed };
}

/* The hits that no table can take exactly. effect_is_diverted() tests the same. */
static const char *diversion_make(const struct builder *builder)
{
	const struct effect *effect = builder->effect;
	struct arena *arena = builder->planner->arena;
	const char *filter = NULL;

	if (effect->operand_limit)
		filter = filter_without(
			arena, NULL,
			filter_range(arena, builder->sample, 0, effect->operand_limit));
	vector_each(key, &effect->keys) {
		const char *name = cell_trigger_name(&builder->main->event, *key);
		char marks[LONG_KEY_LENGTH + 1] = "";

		if ((*key)->load.form != LOAD_TEXT)
			continue;
		filter = filters_either(arena, filter, sum_text_filter(arena, name));
		memset(marks, '?', LONG_KEY_LENGTH);
		if ((*key)->kind != CELL_COMM)
			filter = filters_either(arena, filter,
						arena_printf(arena, "%s ~ \"%s*\"", name, marks));
	}
	return filter;
}

void sums_plan(struct planner *planner, const struct main_event *main)
{
	struct fetch_event *fetcher = main->fetcher;
	struct event_use recorded = fetcher->all_hits;
	struct arena *arena = planner->arena;

	fetcher->can_fail = main->failed != NULL;
	recorded.filter = main->failed ? filters_both(arena, recorded.filter, main->failed) : NULL;
	vector_each(effect, &summing_of(main)->effects) {
		struct builder builder = { planner, main, effect };
		const char *diversion;

		if (effect->kind != EFFECT_SAMPLE || effect_is_guarded(effect) != fetcher->is_span)
			continue;
		builder.use = effect_use(arena, main, effect);
		builder.sample = sample_field(main, effect);
		diversion = diversion_make(&builder);
		if (diversion)
			recorded.filter =
				filters_either(arena, recorded.filter,
					       filters_both(arena, builder.use.filter, diversion));
		builder.use.filter = filter_without(arena, builder.use.filter,
						    filters_either(arena, main->failed, diversion));
		tables_plan(&builder);
	}
	if (recorded.filter)
		plan_record(planner->plan, recorded);
}

const char *summing_describe(struct arena *arena, const struct hook *hook)
{
	const char *names[CELL_LIMIT + 1], *filter;
	auto_buffer struct buffer text = { 0 };

	if (!hook_is_summed(hook))
		return "";
	/* One more key tells the hooks of a shared table apart. */
	if (hook_is_paired(hook) || table_keys_most(hook->summing) == HIST_KEY_LIMIT)
		return arena_printf(arena, "%p", hook);
	vector_each(cell, &hook->cells)
		names[(*cell)->index] = cell_label(arena, *cell);
	buffer_add_text(&text, "summed");
	vector_each(effect, &hook->summing->effects) {
		clauses_push(arena, &effect->clauses, names, false, &filter);
		buffer_printf(&text, "; %s of %s below %" PRIu64 " if %s by", effect->map->name,
			      effect->operand ? names[effect->operand->index] : "",
			      effect->operand_limit, filter ?: "");
		vector_each(key, &effect->keys)
			buffer_printf(&text, " %zu,%d", (*key)->index, (*key)->kind);
	}
	return arena_strdup(arena, buffer_text(&text));
}
