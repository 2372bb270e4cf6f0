#include "chain.h"

#include "branches.h"
#include "ftctl/plan/relay.h"
#include "ftctl/plan/trigger.h"
#include "ftctl/probe/probe.h"
#include "task_route.h"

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

bool hook_needs_chain(const struct planner *planner, const struct hook *hook)
{
	return hook_is_timer(hook) || hook_cells_count(hook, CELL_TASK) ||
	       hook_cells_count(hook, CELL_SAVED) || hook_cells_count(hook, CELL_SUM) ||
	       (may_overflow(hook) && !hook->target->sites.items->file &&
		feature_is_present(planner->context->features, FEATURE_HIST));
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

static struct error *base_define(struct planner *planner, struct hook *hook, struct junction *base)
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
	TRY(hook->target->sites.items->file ? pages_touch(planner, hook, probe) : NULL);
	TRY(probe_plan(probe, planner->plan, NULL, &event));
	vector_each(field, &probe->fields)
		if ((*field)->is_marked)
			return error_new(
				"an argument of %s has another type at each site, so it "
				"cannot be used with pid, a saved pointer or a computed address",
				hook->target->label);
	base->event = event.name;
	base->where = (struct arming){ planner->plan->instance, event.phase };
	base->filter = hook_is_timer(hook) ? arena_printf(planner->arena, "pid == %d", hook->signal)
					   : plan_without_self(planner->plan, event.name, NULL);
	return NULL;
}

static struct error *trunk_plan(struct planner *planner, struct hook *hook,
				const struct junction *base)
{
	struct arena *arena = planner->arena;
	struct wish *wish = synthetic_wish_new(planner, hook);
	const char *fields = "u64 " HOOK_LABEL "; u64 task";
	string_list values = { 0 };
	struct outlet *outlet;

	wish->is_main = wish->has_hook_field = true;
	vector_push(arena, &values, NULL);
	vector_push(arena, &values, task_value(planner, hook));
	vector_each(entry, &hook->cells) {
		const struct cell *cell = *entry;
		const char *label = cell_label(arena, cell);
		bool is_text = cell->load.form == LOAD_TEXT;
		struct place *place;

		if (cell->kind == CELL_ROOT && !cell->outlet) {
			wish->places[cell->index] = passed_place(arena, cell, label);
			fields = arena_printf(arena, is_text ? "%s; char %s[]" : "%s; u64 %s",
					      fields, label);
			vector_push(arena, &values,
				    arena_printf(arena, "%s%s", is_text ? "" : "0+",
						 base->names[cell->index]));
		} else if (cell->kind == CELL_TASK) {
			place = wish->places[cell->index] = passed_place(arena, cell, "task");
			place->fetch = task_fetch(planner, place->fetch);
		}
	}
	if (values.count > PASSED_LIMIT + 2)
		return error_new("%s uses over %d of its probe's values together with pid, a "
				 "saved pointer or a computed address",
				 hook->actions.items->name, PASSED_LIMIT);
	wish_loads_add(arena, wish);
	TRY(synthetic_outlet_plan(planner, wish, fields, &outlet));
	if (!outlet->hooks.count && may_overflow(hook)) {
		struct arming where = { planner->plan->instance, PHASE_ARM };

		outlet->sent_path = plan_counter(planner->plan, where, outlet->source, "", NULL);
		outlet->written_path = plan_counter(planner->plan, where, outlet->event, "", NULL);
	}
	if (!outlet->hooks.count)
		TRY(task_entrance_plan(planner, wish, fields, outlet));
	values.items[0] = arena_printf(arena, "%zu", outlet_serve(planner, outlet, wish));
	plan_relay(planner->plan, base->where, base->event, base->filter, &values,
		   outlet->entrance);
	return NULL;
}

struct error *hook_chain_plan(struct planner *planner, struct hook *hook)
{
	struct junction base = { 0 };

	TRY(base_define(planner, hook, &base));
	TRY(base_branches_plan(planner, hook, &base));
	return trunk_plan(planner, hook, &base);
}
