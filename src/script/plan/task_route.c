#include "task_route.h"

#include <inttypes.h>

#include "ftctl/base/text.h"
#include "ftctl/plan/relay.h"
#include "ftctl/probe/probe.h"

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

const char *task_value(struct planner *planner, const struct hook *hook)
{
	if (hook->task_tid)
		route_find(planner);
	return planner->cpu_offsets ? arena_printf(planner->arena, "%" PRIu64 "+common_cpu*8",
						   planner->cpu_offsets)
				    : "0";
}

struct fetch task_fetch(const struct planner *planner, struct fetch passed)
{
	struct arena *arena = planner->arena;
	struct fetch task = planner->cpu_offsets
				    ? fetch_memory(arena, fetch_memory(arena, passed, 0, false),
						   (int64_t)planner->task_offset, false)
				    : passed;

	task.cannot_fail = true;
	return task;
}

/* Elsewhere it takes one more eprobe, which gives the address of the task's name. */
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
	plan_relay(planner->plan, side_arming(planner, "tasks"), event.name, NULL, &values,
		   outlet->source);
	outlet->entrance = first;
	return NULL;
}

struct error *task_entrance_plan(struct planner *planner, const struct wish *wish,
				 const char *fields, struct outlet *outlet)
{
	outlet->entrance = outlet->source;
	return wish->hook->task_tid && !planner->cpu_offsets
		       ? task_detour_plan(planner, wish, fields, outlet)
		       : NULL;
}
