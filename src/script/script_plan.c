/*
 * Plans a script's hooks. Most are one probe, which reads all of the hook's cells. A probe cannot
 * reach the current task or a saved pointer, though. A hook that needs those is a chain: its probe
 * only has a trigger, which passes the roots to a synthetic event, and an eprobe on that reads.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "counting.h"
#include "ftctl/base/text.h"
#include "ftctl/plan/relay.h"
#include "ftctl/plan/trigger.h"
#include "ftctl/probe/arm.h"
#include "ftctl/symbols/process.h"
#include "outlets.h"

/* A trigger has 16 variables, of which the chain itself needs two. */
#define PASSED_LIMIT 14
#define TIMER_EVENT "t:syscalls:sys_enter_getpgid"

/* Where a chain starts, and what the hook's roots are called there. */
struct base {
	struct event_name event;
	struct arming where;
	const char *filter;
	const char *names[CELL_LIMIT + 1];
};

static size_t cells_count(const struct hook *hook, enum cell_kind kind, int form)
{
	size_t count = 0;

	vector_each(cell, &hook->cells)
		count += (*cell)->kind == kind && (form < 0 || (int)(*cell)->load.form == form);
	return count;
}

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

static bool needs_chain(const struct planner *planner, const struct hook *hook)
{
	return hook_is_timer(hook) || cells_count(hook, CELL_TASK, -1) ||
	       cells_count(hook, CELL_SAVED, -1) ||
	       (may_overflow(hook) && !hook->target->sites.items->file &&
		catalog_mentions(planner->context->catalog, "hist trigger"));
}

/* Whether the root is needed in the kernel, and not only by the script. */
static bool root_is_used(const struct hook *hook, const struct cell *root)
{
	vector_each(cell, &hook->cells)
		if ((*cell)->parent == root)
			return true;
	vector_each(save, &hook->saves)
		if (save->key == root || save->pointer == root)
			return true;
	return false;
}

/* Neither an eprobe nor a trigger can copy an array, so the tracepoint's own record is read too. */
static struct error *record_plan(struct planner *planner, struct hook *hook, bool takes_all)
{
	struct wish wish = { hook, hook->target };
	struct outlet *outlet;
	bool is_needed = false;

	vector_each(entry, &hook->cells) {
		const struct cell *cell = *entry;

		if (cell->plain &&
		    (cell->load.form == LOAD_BYTES || (takes_all && !root_is_used(hook, cell))))
			wish.places[cell->index] = cell->places;
		is_needed |= wish.places[cell->index] != NULL;
	}
	if (!is_needed)
		return NULL;
	TRY(outlet_plan(planner, &wish, &outlet));
	outlet_serve(planner, outlet, &wish);
	return NULL;
}

static struct error *direct_plan(struct planner *planner, struct hook *hook)
{
	struct wish wish = { hook, hook->target, .is_main = true };
	struct outlet *outlet;

	if (cells_count(hook, CELL_LOAD, -1) || cells_count(hook, CELL_COMM, -1))
		TRY(record_plan(planner, hook, false));
	vector_each(cell, &hook->cells)
		if ((*cell)->kind == CELL_ROOT && !(*cell)->outlet)
			wish.places[(*cell)->index] = (*cell)->places;
	wish_loads_add(planner->arena, &wish, NULL);
	TRY(outlet_plan(planner, &wish, &outlet));
	outlet_serve(planner, outlet, &wish);
	return NULL;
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

static struct error *base_define(struct planner *planner, struct hook *hook, struct base *base)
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
			return error_new("an argument of %s has another type at each site, so it "
					 "cannot be used with pid or a saved pointer",
					 hook->target->label);
	base->event = event.name;
	base->where = (struct arming){ planner->plan->instance, event.phase };
	base->filter = hook_is_timer(hook) ? arena_printf(planner->arena, "pid == %d", hook->signal)
					   : plan_without_self(planner->plan, event.name, NULL);
	return NULL;
}

/* A synthetic event's field, as an eprobe reads it. */
static struct place *passed_place(struct arena *arena, const struct cell *cell, const char *name)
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

/* Finds an outlet that serves the wish, or plans one on a new synthetic event with those fields. */
static struct error *shared_plan(struct planner *planner, struct wish *wish, const char *fields,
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

static struct wish *chain_wish_new(struct planner *planner, struct hook *hook)
{
	struct target target = target_for_event(planner->arena, (struct event_name){ "", "" });
	struct wish *wish = arena_make(planner->arena, struct wish);

	wish->hook = hook;
	wish->target = arena_copy(planner->arena, &target, sizeof(target));
	return wish;
}

/* The kernel skips this trigger if it has no pointer for the key, so the read is an event of its
 * own. */
static struct error *recall_plan(struct planner *planner, struct hook *hook,
				 const struct base *base, const struct cell *saved)
{
	struct arena *arena = planner->arena;
	struct wish *wish = chain_wish_new(planner, hook);
	const struct script_map *map = saved->map;
	const char *key = !saved->key			 ? NULL
			  : saved->key->kind == CELL_CPU ? "common_cpu"
							 : base->names[saved->key->index];
	struct outlet *outlet;

	vector_each(other, &hook->cells)
		if ((*other)->kind == CELL_SAVED && (*other)->map == map && *other != saved)
			return source_error(
				&planner->script->program.source, saved->at,
				"tracefs cannot read through %s by two keys in one probe",
				map->name);
	wish->places[saved->index] = passed_place(arena, saved, "pointer");
	wish_loads_add(arena, wish, map);
	TRY(shared_plan(planner, wish,
			arena_printf(arena, "u64 pointer; u64 %s",
				     map->save_event.name + strlen(planner->plan->group)),
			&outlet));
	outlet_serve(planner, outlet, wish);
	plan_trigger(planner->plan, base->where, base->event,
		     arena_printf(arena, "%s%s", saved_table(planner, map, key),
				  trigger_emit(arena, map->save_event, outlet->source,
					       arena_printf(arena, "$%s,$%s", map->save_variable,
							    map->save_variable))),
		     base->filter);
	return NULL;
}

/* On x86-64 the task is in a per-CPU variable, whose offset is small enough for a fetch. */
static void route_find(struct planner *planner)
{
	const kernel_symbol_list *all;

	if (planner->has_route || error_drop(kallsyms_all(planner->context->kallsyms, &all)))
		return;
	planner->has_route = true;
	vector_each(symbol, all) {
		if (symbol->is_code)
			continue;
		if (text_equal(symbol->name, "__per_cpu_offset"))
			planner->cpu_offsets = symbol->address;
		else if (symbol->address < INT32_MAX && (text_equal(symbol->name, "current_task") ||
							 text_equal(symbol->name, "pcpu_hot")))
			planner->task_offset = symbol->address;
	}
	if (!planner->task_offset)
		planner->cpu_offsets = 0;
}

/*
 * Elsewhere it takes one more eprobe, which gives the address of the task's name. That runs in an
 * instance of its own, as the kernel allows only so many open events in one buffer.
 */
static struct error *task_detour_plan(struct planner *planner, const struct wish *wish,
				      const char *fields, struct outlet *outlet)
{
	struct arena *arena = planner->arena;
	struct event_name first =
		plan_synthetic(planner->plan, plan_serial_name(planner->plan, "task"), fields);
	struct target target = target_for_event(arena, first);
	struct probe *probe = probe_new(planner->context, &target);
	string_list values = { 0 };
	const struct type *task;
	struct probe_event event;
	struct member name;

	TRY(c_type_find(planner->script->program.types, "struct task_struct", &task)
		    ?: type_member_find(arena, task, "comm", &name));
	if (!planner->tasks_instance)
		plan_side_instance(planner->plan,
				   planner->tasks_instance = arena_printf(arena, "%s_tasks",
									  planner->plan->instance));
	target.title = "task";
	probe->is_unread = true;
	TRY(probe_places_add(probe, HOOK_LABEL, &(struct place){ fetch_direct("$" HOOK_LABEL) },
			     "u64", NULL));
	TRY(probe_places_add(
		probe, "name",
		&(struct place){ fetch_direct("$COMM"), type_integer(arena, 8, false) }, NULL,
		NULL));
	vector_push(arena, &values, "0+" HOOK_LABEL);
	vector_push(arena, &values, arena_printf(arena, "name-%" PRIu64, name.bit_offset / 8));
	vector_each(cell, &wish->hook->cells) {
		if ((*cell)->kind != CELL_ROOT || !wish->places[(*cell)->index])
			continue;
		TRY(probe_places_add(probe, cell_label(arena, *cell), wish->places[(*cell)->index],
				     NULL, NULL));
		vector_push(arena, &values,
			    arena_printf(arena, "%s%s", (*cell)->load.form == LOAD_TEXT ? "" : "0+",
					 cell_label(arena, *cell)));
	}
	TRY(probe_plan(probe, planner->plan, NULL, &event));
	plan_relay(planner->plan, (struct arming){ planner->tasks_instance, PHASE_ARM }, event.name,
		   NULL, &values, outlet->source);
	outlet->entrance = first;
	return NULL;
}

static const char *counter_plan(struct planner *planner, struct event_name event)
{
	struct plan *plan = planner->plan;

	plan_trigger(plan, (struct arming){ plan->instance, PHASE_ARM }, event,
		     arena_printf(plan->arena, "hist:keys=common_type:size=%d", TABLE_SIZE_MIN),
		     NULL);
	return instance_path(plan->arena, plan->instance, event_path(plan->arena, event, "hist"));
}

static struct error *chain_plan(struct planner *planner, struct hook *hook, const struct base *base)
{
	struct arena *arena = planner->arena;
	struct wish *wish = chain_wish_new(planner, hook);
	const char *fields = "u64 " HOOK_LABEL "; u64 task";
	string_list values = { 0 };
	struct outlet *outlet;

	wish->is_main = wish->has_hook_field = true;
	if (hook->task_tid)
		route_find(planner);
	vector_push(arena, &values, NULL);
	vector_push(arena, &values,
		    planner->cpu_offsets
			    ? arena_printf(arena, "%" PRIu64 "+common_cpu*8", planner->cpu_offsets)
			    : "0");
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
			if (planner->cpu_offsets)
				place->fetch = fetch_memory(
					arena, fetch_memory(arena, place->fetch, 0, false),
					(int64_t)planner->task_offset, false);
			place->fetch.cannot_fail = true;
		}
	}
	if (values.count > PASSED_LIMIT + 2)
		return error_new("%s uses over %d of its probe's values together with pid or a "
				 "saved pointer",
				 hook->actions.items->name, PASSED_LIMIT);
	wish_loads_add(arena, wish, NULL);
	TRY(shared_plan(planner, wish, fields, &outlet));
	if (!outlet->hooks.count && may_overflow(hook)) {
		outlet->sent_path = counter_plan(planner, outlet->source);
		outlet->written_path = counter_plan(planner, outlet->event);
	}
	if (!outlet->hooks.count && hook->task_tid && !planner->cpu_offsets)
		TRY(task_detour_plan(planner, wish, fields, outlet));
	values.items[0] = arena_printf(arena, "%zu", outlet_serve(planner, outlet, wish));
	plan_relay(planner->plan, base->where, base->event, base->filter, &values,
		   outlet->entrance.name ? outlet->entrance : outlet->source);
	return NULL;
}

static struct error *hook_plan(struct planner *planner, struct hook *hook)
{
	struct base base = { 0 };
	struct probe_spec spec;

	if (hook_is_timer(hook) && !hook->cells.count)
		return NULL;
	if (hook_is_timer(hook)) {
		TRY(target_resolve_one(planner->context, TIMER_EVENT, &spec, &hook->target));
		hook->signal = (int)(INT32_MAX - arc4random_uniform(INT32_MAX / 2));
	}
	if (!needs_chain(planner, hook))
		return direct_plan(planner, hook);
	TRY(record_plan(planner, hook, cells_count(hook, CELL_ROOT, -1) > PASSED_LIMIT)
		    ?: base_define(planner, hook, &base));
	vector_each(cell, &hook->cells)
		if ((*cell)->kind == CELL_SAVED)
			TRY(recall_plan(planner, hook, &base, *cell));
	return chain_plan(planner, hook, &base);
}

static void saved_tables_plan(struct planner *planner)
{
	vector_each(entry, &planner->script->maps) {
		struct script_map *map = *entry;

		if (!map->is_followed)
			continue;
		map->save_event =
			plan_synthetic(planner->plan, plan_serial_name(planner->plan, "save"),
				       "u64 key; u64 pointer");
		map->save_variable = plan_serial_name(planner->plan, "v");
		plan_trigger(planner->plan, (struct arming){ planner->plan->instance, PHASE_ARM },
			     map->save_event,
			     arena_printf(planner->arena, "%s:%s=pointer",
					  saved_table(planner, map, "key"), map->save_variable),
			     NULL);
	}
}

/* An instance takes stacks for all of its events, so hooks that want none get another. */
static void stacks_choose(struct planner *planner, struct stacks *stacks)
{
	bool some_lack = false;

	vector_each(hook, &planner->script->hooks) {
		stacks->kernel |= (*hook)->wants_kstack;
		stacks->user |= (*hook)->wants_ustack;
		some_lack |=
			!hook_is_timer(*hook) && !(*hook)->wants_kstack && !(*hook)->wants_ustack;
	}
	planner->context->wants_ustack = stacks->user;
	planner->stacks_instance = planner->plan->instance;
	if (some_lack && (stacks->kernel || stacks->user))
		plan_buffer_add(planner->plan,
				planner->stacks_instance = arena_printf(planner->arena, "%s_stacks",
									planner->plan->instance));
	if (planner->script->names_addresses)
		stacks_names_plan(stacks, planner->context, planner->plan, true);
}

struct error *script_plan(struct script *script, struct plan *plan, struct stacks *stacks,
			  const char **stacks_instance)
{
	struct planner planner = { script, script->context, plan, plan->arena };

	script->stacks = stacks;
	script->counts_in_kernel = !script->request->in_user_space && script_only_counts(script) &&
				   catalog_mentions(script->context->catalog, "hist trigger");
	if (script->request->verbose)
		context_note(script->context, script->counts_in_kernel
						      ? "counting in the kernel"
						      : "running the actions in user space");
	if (!process_ids_are_global())
		context_note(script->context,
			     "this is a pid namespace, but the script sees the host's pids");
	stacks_choose(&planner, stacks);
	*stacks_instance = planner.stacks_instance;
	saved_tables_plan(&planner);
	vector_each(hook, &script->hooks) {
		struct error *error = hook_plan(&planner, *hook);

		if (error)
			return error->source ? error
					     : source_blame(&script->program.source,
							    (*hook)->actions.items->at, error);
	}
	return context_limit_check(script->context, plan->probe_count, "narrow the globs");
}
