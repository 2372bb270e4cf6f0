#include "spans.h"

#include "pushdown.h"
#include "sums.h"

#define START_ROWS 16384

/* One map's pair. */
struct builder {
	struct planner *planner;
	struct timing *timing;
	struct pair pair;
	const char *since; /* what the pair keeps */
	enum phase phase;  /* in which that is armed */
};

static const struct hook *hook_of(const struct main_event *main)
{
	return *main->fetcher->hooks.items;
}

/* The keys of two hists must have the same types. */
static string_list keys_make(struct arena *arena, const struct main_event *main,
			     const struct effect *effect)
{
	string_list keys = { 0 };

	vector_each(cell, &effect->keys)
		vector_push(arena, &keys,
			    hist_widen(arena, cell_trigger_name(&main->event, *cell)));
	return keys;
}

static void start_table_plan(struct builder *builder, struct event_use use, string_list keys)
{
	struct planner *planner = builder->planner;
	struct table table = { TABLE_STARTS, .timing = builder->timing, .can_fill = true };

	builder->pair = pair_make(use.event, keys, START_ROWS);
	builder->since = pair_keep(planner->plan, &builder->pair, "v", "common_timestamp");
	builder->phase = use.where.phase;
	if (builder->timing->is_shown)
		builder->pair.kept.greatest = builder->since;
	table.sum = sum_over(planner->arena,
			     pair_start_plan(planner->plan, &builder->pair, use.where, use.filter));
	builder->timing->starts = table_add(planner, table);
}

/* A variable belongs to one event, so the starts of several fire a synthetic one that has it. */
static const struct synthetic *common_start_plan(struct builder *builder, size_t key_count)
{
	struct plan *plan = builder->planner->plan;
	const struct synthetic *synthetic;
	struct relayed relayed = { 0 };

	for (size_t i = 0; i < key_count; i++) {
		const char *name = arena_printf(plan->arena, "k%zu", i);

		relayed_add(plan->arena, &relayed, name, name, false);
	}
	synthetic = plan_synthetic(plan, plan_serial_name(plan, "start"), relayed.fields);
	start_table_plan(builder,
			 (struct event_use){ synthetic->event, { plan->instance, PHASE_ARM } },
			 relayed.values);
	return synthetic;
}

static bool starts_span(const struct builder *builder, const struct effect *effect)
{
	return effect->kind == EFFECT_START && effect->map == builder->timing->map;
}

static void starts_plan(struct builder *builder)
{
	struct planner *planner = builder->planner;
	const struct synthetic *common = NULL;
	size_t count = 0;

	vector_each(main, &planner->mains)
		vector_each(effect, &hook_of(*main)->summing->effects)
			count += starts_span(builder, effect);
	vector_each(main, &planner->mains) {
		vector_each(effect, &hook_of(*main)->summing->effects) {
			struct event_use use;
			string_list keys;

			if (!starts_span(builder, effect))
				continue;
			builder->timing->start = effect;
			builder->timing->starter = hook_of(*main);
			use = effect_use(planner->arena, *main, effect);
			keys = keys_make(planner->arena, *main, effect);
			if (count == 1) {
				start_table_plan(builder, use, keys);
				return;
			}
			common = common ?: common_start_plan(builder, keys.count);
			plan_relay(planner->plan, use, common, keys);
		}
	}
}

/* Defines the synthetic event and its tables. Adds the end's cells to the values that fire it. */
static const struct synthetic *span_event_plan(struct planner *planner,
					       const struct main_event *end, struct relayed *passed)
{
	struct fetch_event *fetcher = arena_init(planner->arena, struct fetch_event,
						 .hooks = end->fetcher->hooks, .is_span = true);
	struct main_event span = { fetcher };
	struct plan *plan = planner->plan;
	const struct synthetic *synthetic;

	vector_each(entry, &hook_of(end)->cells) {
		const struct cell *cell = *entry;
		const char *name = cell_trigger_name(&end->event, cell);

		if (!name || cell->kind < CELL_COMM)
			continue;
		span.event.names[cell->index] = cell_label(plan->arena, cell);
		relayed_add(plan->arena, passed, span.event.names[cell->index], name,
			    cell->load.form == LOAD_TEXT);
	}
	synthetic = plan_synthetic(plan, plan_serial_name(plan, "span"), passed->fields);
	fetcher->event = synthetic->event;
	fetcher->all_hits = span.event.use =
		(struct event_use){ synthetic->event, { plan->instance, PHASE_ARM } };
	sums_plan(planner, &span);
	vector_push(plan->arena, &plan->events, (struct planned_event){ synthetic->event });
	vector_push(plan->arena, &planner->script->events, fetcher);
	return synthetic;
}

static void end_plan(struct builder *builder, const struct main_event *main)
{
	const struct summing *summing = hook_of(main)->summing;
	struct plan *plan = builder->planner->plan;
	struct arena *arena = plan->arena;
	struct event_use use = effect_use(arena, main, summing->end);
	struct pair end = pair_make(use.event, keys_make(arena, main, summing->end), START_ROWS);
	const char *took = pair_keep(plan, &end, "v",
				     arena_printf(arena, "common_timestamp-%s", builder->since));
	const struct synthetic *span = NULL;
	struct relayed passed = { 0 };
	bool divides = summing->divisor > 1;
	const struct planned_hist *hist;

	use.where.phase = MAX(use.where.phase, builder->phase);
	relayed_add(arena, &passed, SAMPLE_FIELD,
		    divides ? hist_quotient(arena, took, summing->divisor) : took, false);
	if (vector_any(effect, &summing->effects,
		       effect->kind == EFFECT_SAMPLE && effect_is_guarded(effect)))
		span = span_event_plan(builder->planner, main, &passed);
	if (builder->timing->is_shown)
		end.kept.greatest = pair_keep(plan, &end, "v", "common_timestamp");
	if (span && !divides) {
		end.kept.on_match = builder->pair.start;
		hist_fire(plan, &end.kept, span, passed.values);
	}
	hist = pair_start_plan(plan, &end, use.where, use.filter);
	/* An end gets a row only for a key that has one among the starts. */
	vector_push(arena, &plan->backed_hists, hist);
	if (builder->timing->is_shown)
		vector_push(arena, &builder->timing->ends, sum_over(arena, hist));
	if (span && divides)
		vector_push(arena, &plan->backed_hists,
			    pair_end_plan(plan, &end, use, end.kept.keys, span, passed.values));
}

static bool names_map(const struct node *node, const struct script_map *map)
{
	return (node->kind == NODE_MAP && node->map == map) ||
	       vector_any(child, &node->children, names_map(*child, map));
}

/* Whether END, or the last output, gets what is left in it. */
static bool map_is_shown(const struct script *script, const struct script_map *map)
{
	struct hook **end = vector_find(hook, &script->hooks, (*hook)->provider == PROVIDER_END);

	if (!end)
		return script->config.prints_maps;
	if ((*end)->actions.count > 1 || (*end)->actions.items->predicate)
		return true;
	/* Only calls are sure not to leave END before its clear(). */
	vector_each(statement, &(*end)->actions.items->body->children) {
		if (names_map(*statement, map))
			return !node_is_call(*statement, "clear");
		if ((*statement)->kind != NODE_CALL || node_is_call(*statement, "exit"))
			return true;
	}
	return script->config.prints_maps;
}

static void timing_plan(struct planner *planner, struct script_map *map)
{
	struct builder builder = { planner };

	builder.timing = map->timing = arena_init(planner->arena, struct timing, map,
						  .is_shown = map_is_shown(planner->script, map));
	starts_plan(&builder);
	vector_each(main, &planner->mains) {
		const struct effect *end = hook_of(*main)->summing->end;

		if (end && end->map == map)
			end_plan(&builder, *main);
	}
}

void spans_plan(struct planner *planner)
{
	struct plan *plan = planner->plan;

	/* The events of a buffer that is off get their time from another clock. */
	if (vector_any(main, &planner->mains, hook_of(*main)->summing->end))
		plan_set(plan, PHASE_INSTANCE, plan->instance, "tracing_on", "1");
	vector_each(main, &planner->mains) {
		const struct effect *end = hook_of(*main)->summing->end;

		if (end && !end->map->timing)
			timing_plan(planner, end->map);
	}
}
