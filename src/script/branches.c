#include "branches.h"


#include "ftctl/base/text.h"
#include "ftctl/plan/relay.h"
#include "ftctl/probe/probe.h"
#include "saved.h"

struct wish *synthetic_wish_new(struct planner *planner, struct hook *hook)
{
	struct target target = target_for_event(planner->arena, (struct event_name){ "", "" });
	struct wish *wish = arena_make(planner->arena, struct wish);

	wish->hook = hook;
	wish->target = arena_copy(planner->arena, &target, sizeof(target));
	return wish;
}

struct place *passed_place(struct arena *arena, const struct cell *cell, const char *name)
{
	struct place place = { fetch_direct(arena_printf(arena, "$%s", name)),
			       type_integer(arena, 8, cell->is_signed) };
	const struct type *text;

	if (cell->load.form == LOAD_TEXT && !error_drop(type_parse(arena, NULL, "char", &text))) {
		place = (struct place){ fetch_memory(arena, place.fetch, 0, false),
					type_array(arena, text, 0) };
		place.fetch.cannot_fail = true;
	}
	return arena_copy(arena, &place, sizeof(place));
}

static struct error *recall_plan(struct planner *planner, struct hook *hook,
				 const struct junction *from, const struct cell *saved)
{
	struct wish *wish = synthetic_wish_new(planner, hook);
	struct outlet *outlet;

	vector_each(other, &hook->cells)
		if ((*other)->map == saved->map && *other != saved)
			return source_error(
				&planner->script->program.source, saved->at,
				"tracefs cannot read through %s by two keys in one probe",
				saved->map->name);
	wish->places[saved->index] = passed_place(planner->arena, saved, "pointer");
	wish_loads_add(planner->arena, wish);
	TRY(synthetic_outlet_plan(planner, wish, recall_fields(planner, saved->map), &outlet));
	outlet_serve(planner, outlet, wish);
	recall_trigger_plan(planner, saved, from, outlet->source);
	return NULL;
}

struct error *base_branches_plan(struct planner *planner, struct hook *hook,
				 const struct junction *base)
{
	vector_each(cell, &hook->cells)
		if ((*cell)->kind == CELL_SAVED)
			TRY(recall_plan(planner, hook, base, *cell));
	return NULL;
}

struct error *synthetic_outlet_plan(struct planner *planner, struct wish *wish, const char *fields,
				    struct outlet **outlet)
{
	struct arena *arena = planner->arena;
	const char *key = arena_printf(arena, "%s: %s", fields, wish_describe(planner, wish));
	struct event_name source;

	*outlet = map_get(&planner->shared, key);
	if (*outlet)
		return NULL;
	source = plan_synthetic(planner->plan, plan_serial_name(planner->plan, "read"), fields);
	*wish->target = target_for_event(arena, source);
	wish->target->title = "read";
	TRY(outlet_plan(planner, wish, outlet));
	(*outlet)->source = source;
	map_put(arena, &planner->shared, key, *outlet);
	return NULL;
}
