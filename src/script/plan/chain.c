#include "chain.h"

#include "branches.h"
#include "ftctl/plan/counters.h"
#include "ftctl/probe/probe.h"

/*
 * The kernel copies a string of up to 4096 bytes whatever part is wanted, and drops a record that
 * is then too large for a page. Only a chain can count those.
 */
static bool may_overflow(const struct hook *hook)
{
	vector_each(cell, &hook->cells)
		if ((*cell)->kind == CELL_LOAD && (*cell)->load.form == LOAD_TEXT &&
		    !(*cell)->load.size)
			return true;
	return false;
}

/* The script runs without that count too, so the features must be known to be there. */
static bool can_count_oversized(struct features *features)
{
	return feature_is_present(features, FEATURE_HIST) &&
	       feature_is_present(features, FEATURE_SYNTHETIC) &&
	       feature_is_present(features, FEATURE_EPROBES);
}

bool hook_needs_chain(const struct script *script, const struct hook *hook)
{
	if (hook_cells_count(hook, CELL_SAVED) || hook_cells_count(hook, CELL_SUM))
		return true;
	if (script->lacks_chain)
		return false;
	return hook_is_timer(hook) || hook_cells_count(hook, CELL_TASK) ||
	       (may_overflow(hook) && !hook->target->sites.items->file &&
		can_count_oversized(script->context->features));
}

/* A uprobe's own read brings a page into memory, and the eprobe's would fail without that. */
static struct error *pages_touch(struct planner *planner, const struct hook *hook,
				 struct probe *probe)
{
	size_t sites = hook->target->sites.count;
	struct place *places = arena_alloc(planner->arena, sites * sizeof(*places));

	vector_each(entry, &hook->cells) {
		const struct cell *cell = *entry;

		if (cell->kind != CELL_LOAD || !cell->parent || cell->parent->kind != CELL_ROOT)
			continue;
		for (size_t i = 0; i < sites; i++)
			places[i].fetch = fetch_memory(
				planner->arena, cell->parent->places[i].fetch, cell->offset, false);
		TRY(probe_places_add(probe, cell_label(planner->arena, cell), places, "u8", NULL));
	}
	return NULL;
}

static struct error *base_define(struct planner *planner, struct hook *hook,
				 struct trigger_event *base)
{
	struct probe *probe = probe_new(planner->context, hook->target);
	struct probe_event event;

	probe->is_unread = true;
	vector_each(cell, &hook->cells) {
		if ((*cell)->kind != CELL_ROOT)
			continue;
		base->names[(*cell)->index] =
			(*cell)->plain ? (*cell)->plain->name : cell_label(planner->arena, *cell);
		if (!(*cell)->plain)
			TRY(probe_places_add(probe, base->names[(*cell)->index], (*cell)->places,
					     NULL, NULL));
	}
	if (hook->target->sites.items->file)
		TRY(pages_touch(planner, hook, probe));
	TRY(probe_plan(probe, planner->plan, NULL, &event));
	vector_each(field, &probe->fields)
		if ((*field)->is_marked)
			return error_new(
				"an argument of %s has another type at each site, so it "
				"cannot be used with pid, a saved pointer or a computed address",
				hook->target->label);
	base->use = (struct event_use){ event.name,
					{ planner->plan->instance, event.phase },
					plan_without_self(planner->plan,
							  hook_event(hook, event.name), NULL) };
	if (hook_is_timer(hook))
		base->use.filter = arena_printf(planner->arena, "pid == %d", hook->signal);
	return NULL;
}

/* What an event needs once, however many hooks it serves. */
static struct error *main_event_complete(struct planner *planner, const struct hook *hook,
					 struct fetch_event *fetcher)
{
	struct arming where = { planner->plan->instance, PHASE_ARM };

	if (may_overflow(hook))
		plan_oversize_counters(planner->plan, (struct event_use){ fetcher->event, where },
				       (struct event_use){ fetcher->source->event, where }, false);
	if (!hook->task_tid)
		return NULL;
	return task_entrance_plan(planner->context, planner->plan, planner->task_route,
				  fetcher->source, &fetcher->entrance);
}

static struct error *main_event_plan(struct planner *planner, struct hook *hook,
				     const struct trigger_event *base)
{
	struct arena *arena = planner->arena;
	struct fetches *fetches = synthetic_fetches_new(planner, hook);
	struct relayed passed = { 0 };
	struct fetch_event *fetcher;
	struct place task;

	task = task_place(arena, planner->task_route);
	fetches->is_main = fetches->has_hook_field = true;
	relayed_add(arena, &passed, HOOK_LABEL, "0", false);
	relayed_add(arena, &passed, TASK_FIELD, task_value(arena, planner->task_route), false);
	vector_each(entry, &hook->cells) {
		const struct cell *cell = *entry;
		const char *label = cell_label(arena, cell);

		if (cell->kind == CELL_TASK)
			fetches->places[cell->index] = arena_copy(arena, &task, sizeof(task));
		if (cell->kind != CELL_ROOT || cell->fetched_by)
			continue;
		fetches->places[cell->index] = passed_place(arena, cell, label);
		relayed_add(arena, &passed, label, base->names[cell->index],
			    cell->load.form == LOAD_TEXT);
	}
	if (passed.values.count > HIST_VARIABLE_LIMIT)
		return error_new("%s uses over %d of its probe's values together with pid, a "
				 "saved pointer or a computed address",
				 hook->actions.items->name, PASSED_LIMIT);
	fetches_loads_add(arena, fetches);
	TRY(synthetic_event_plan(planner, fetches, passed.fields, &fetcher));
	if (!fetcher->hooks.count)
		TRY(main_event_complete(planner, hook, fetcher));
	passed.values.items[0] =
		arena_printf(arena, "%zu", fetch_event_serve(planner, fetcher, fetches));
	plan_relay(planner->plan, base->use, fetcher->entrance, passed.values);
	return NULL;
}

struct error *hook_chain_plan(struct planner *planner, struct hook *hook)
{
	struct trigger_event base = { 0 };

	TRY(base_define(planner, hook, &base));
	TRY(base_branches_plan(planner, hook, &base));
	return main_event_plan(planner, hook, &base);
}
