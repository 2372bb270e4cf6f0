#include "saved.h"

#define SAVED_ROWS 8192

/*
 * A table never frees a row, so tasks share rows by the remainder of their ids. Where two meet,
 * the pointer is not the one that the script has, and the read counts as failed.
 */
static string_list saved_keys(struct arena *arena, const struct script_map *map, const char *key)
{
	if (map->is_by_task)
		key = arena_printf(arena, "%s-%s/%d*%d", key, key, SAVED_ROWS, SAVED_ROWS);
	return strings_of(arena, map->key.count ? key : "common_pid*0");
}

/* A map with no key has one row. */
static uint64_t saved_rows(const struct script_map *map)
{
	if (!map->key.count)
		return 1;
	return map->is_by_task ? SAVED_ROWS : 2 * SAVED_ROWS;
}

static synthetic_field_list fields_make(struct arena *arena, const char *first, const char *second)
{
	synthetic_field_list fields = { 0 };

	vector_push(arena, &fields, (struct synthetic_field){ first, 64 });
	vector_push(arena, &fields, (struct synthetic_field){ second, 64 });
	return fields;
}

void save_events_plan(struct planner *planner)
{
	struct plan *plan = planner->plan;

	vector_each(entry, &planner->script->maps) {
		struct script_map *map = *entry;

		if (!map->is_followed)
			continue;
		map->save_event = plan_synthetic(plan, plan_serial_name(plan, "save"),
						 fields_make(plan->arena, "key", "pointer"));
		map->saving = pair_make(map->save_event->event, saved_keys(plan->arena, map, "key"),
					saved_rows(map));
		map->saved_pointer = pair_keep(plan, &map->saving, "v", "pointer");
	}
}

/* A hist's expression for what is stored; NULL if the event lacks one of its cells. */
static const char *saved_value(struct arena *arena, const struct trigger_event *event,
			       const struct save *save)
{
	const struct term *term = &save->term;
	const char *pointer = save->pointer ? cell_trigger_name(event, save->pointer) : NULL;
	const char *index = term->cell ? cell_trigger_name(event, term->cell) : NULL;

	if ((save->pointer && !pointer) || (term->cell && !index))
		return NULL;
	if (!term->cell)
		return arena_printf(arena, "%" PRIu64 "+%s", (uint64_t)save->offset, pointer);
	if (!term_is_cut(term))
		return hist_address(arena, (uint64_t)save->offset, pointer, index, term->scale);
	/* A number below 0 is then not the script's, so its read fails. */
	return hist_low_bits(arena, index, term->bits);
}

struct error *saves_plan(struct planner *planner, const struct hook *hook,
			 const struct trigger_event *event)
{
	struct arena *arena = planner->arena;

	vector_each(save, &hook->saves) {
		const char *key = save->key ? cell_trigger_name(event, save->key) : "0";
		const char *pointer = saved_value(arena, event, save);

		if (!key || !pointer)
			return error_new("tracefs cannot keep the pointer in %s, as it or its key "
					 "is no plain integer here",
					 save->map->name);
		plan_relay(planner->plan, event->use, save->map->save_event,
			   strings_of(arena, hist_widen(arena, key), pointer));
	}
	return NULL;
}

/* The second is named after the map, so that two maps never share the event. */
struct relayed recall_start(struct planner *planner, const struct script_map *map)
{
	const char *second = map->save_event->event.name + strlen(planner->plan->group);

	return (struct relayed){ fields_make(planner->arena, "pointer", second),
				 strings_of(planner->arena, map->saved_pointer,
					    map->saved_pointer) };
}

void recall_trigger_plan(struct planner *planner, const struct cell *saved,
			 const struct trigger_event *event, const struct synthetic *target,
			 string_list values)
{
	struct arena *arena = planner->arena;
	const struct script_map *map = saved->map;
	const char *instance = event->use.where.instance;
	const char *table = arena_printf(arena, "%s %s", instance, map->name);
	const char *key = saved->key ? cell_trigger_name(event, saved->key) : NULL;

	/* Each instance that looks a pointer up needs the start. */
	if (map_add(arena, &planner->saved_tables, table))
		pair_start_plan(planner->plan, &map->saving, (struct arming){ instance, PHASE_ARM },
				NULL);
	pair_end_plan(planner->plan, &map->saving, event->use, saved_keys(arena, map, key), target,
		      values);
}
