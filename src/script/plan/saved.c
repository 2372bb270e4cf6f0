#include "saved.h"

#include <inttypes.h>
#include <string.h>

#include "ftctl/plan/relay.h"
#include "ftctl/plan/trigger.h"

#define SAVED_ROWS 8192

/*
 * A table never frees a row, so tasks share rows by the remainder of their ids. Where two meet,
 * the pointer is not the one that the script has, and the read counts as failed.
 */
static const char *saved_table(struct arena *arena, const struct script_map *map, const char *key)
{
	if (map->is_by_task)
		return arena_printf(arena, "hist:keys=%s-%s/%d*%d:size=%d", key, key, SAVED_ROWS,
				    SAVED_ROWS, SAVED_ROWS);
	if (!map->key.count)
		return arena_printf(arena, "hist:keys=common_pid*0:size=%d", TABLE_SIZE_MIN);
	return arena_printf(arena, "hist:keys=%s:size=%d", key, 2 * SAVED_ROWS);
}

void save_events_plan(struct planner *planner)
{
	vector_each(entry, &planner->script->maps) {
		struct script_map *map = *entry;

		if (!map->is_followed)
			continue;
		map->save_event =
			plan_synthetic(planner->plan, plan_serial_name(planner->plan, "save"),
				       "u64 key; u64 pointer");
		map->save_variable = plan_serial_name(planner->plan, "v");
	}
}

/* Every probe that stores the pointer fires one synthetic event, whose table then has it. */
struct error *saves_plan(struct planner *planner, const struct hook *hook,
			 const struct junction *event)
{
	struct arena *arena = planner->arena;

	vector_each(save, &hook->saves) {
		const char *key = save->key ? junction_name(event, save->key) : "0",
			   *pointer = junction_name(event, save->pointer), *values[2];

		if (!key || !pointer)
			return error_new("tracefs cannot keep the pointer in %s, as it or its key "
					 "is no plain integer here",
					 save->map->name);
		values[0] = arena_printf(arena, "0+%s", key);
		values[1] = arena_printf(arena, "%" PRIu64 "+%s", (uint64_t)save->offset, pointer);
		plan_relay(planner->plan, event->where, event->event, NULL,
			   &(string_list){ values, ARRAY_COUNT(values) }, save->map->save_event);
	}
	return NULL;
}

const char *recall_fields(struct planner *planner, const struct script_map *map)
{
	return arena_printf(planner->arena, "u64 pointer; u64 %s",
			    map->save_event.name + strlen(planner->plan->group));
}

/* A trigger sees only the variables of its own instance, so each that looks one up has a table. */
static void table_plan(struct planner *planner, const struct script_map *map, const char *instance)
{
	struct arena *arena = planner->arena;
	const char *name = arena_printf(arena, "%s %s", instance, map->name);

	if (map_get(&planner->saved_tables, name))
		return;
	map_put(arena, &planner->saved_tables, name, name);
	plan_trigger(planner->plan, (struct arming){ instance, PHASE_ARM }, map->save_event,
		     arena_printf(arena, "%s:%s=pointer", saved_table(arena, map, "key"),
				  map->save_variable),
		     NULL);
}

void recall_trigger_plan(struct planner *planner, const struct cell *saved,
			 const struct junction *event, struct event_name target)
{
	struct arena *arena = planner->arena;
	const struct script_map *map = saved->map;
	const char *key = saved->key ? junction_name(event, saved->key) : NULL;
	const char *values = arena_printf(arena, "$%s,$%s", map->save_variable, map->save_variable);

	table_plan(planner, map, event->where.instance);
	plan_trigger(planner->plan, event->where, event->event,
		     arena_printf(arena, "%s%s", saved_table(arena, map, key),
				  trigger_emit(arena, map->save_event, target, values)),
		     event->filter);
}
