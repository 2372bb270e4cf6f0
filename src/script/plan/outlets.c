#include "outlets.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "counting.h"
#include "ftctl/base/text.h"
#include "ftctl/plan/trigger.h"
#include "ftctl/probe/probe.h"
#include "pushdown.h"
#include "saved.h"

#define COUNTED_ROWS 16384
#define COUNTED_ROWS_OF_ALL 65536

const char *junction_name(const struct junction *junction, const struct cell *cell)
{
	static const char *const common[] = {
		[CELL_TID] = "common_pid", [CELL_CPU] = "common_cpu", [CELL_COMM] = ANNOTATION_COMM
	};

	return cell->kind <= CELL_COMM ? common[cell->kind] : junction->names[cell->index];
}

struct arming side_arming(struct planner *planner, const char *purpose)
{
	const char *instance = map_get(&planner->side_instances, purpose);

	if (!instance) {
		instance = arena_printf(planner->arena, "%s_%s", planner->plan->instance, purpose);
		map_put(planner->arena, &planner->side_instances, purpose, instance);
		plan_side_instance(planner->plan, instance);
	}
	return (struct arming){ instance, PHASE_ARM };
}

void wish_loads_add(struct arena *arena, struct wish *wish)
{
	size_t sites = wish->target->sites.count;

	vector_each(entry, &wish->hook->cells) {
		const struct cell *cell = *entry;
		struct place *places;

		if (cell->kind != CELL_LOAD ||
		    (cell->parent ? !wish->places[cell->parent->index] : !wish->is_main))
			continue;
		places = wish->places[cell->index] = arena_alloc(arena, sites * sizeof(*places));
		for (size_t i = 0; i < sites; i++) {
			places[i].fetch =
				cell->parent
					? fetch_memory(arena,
						       wish->places[cell->parent->index][i].fetch,
						       cell->offset, false)
					: fetch_memory(arena, fetch_constant(arena, cell->offset),
						       0, false);
			places[i].fetch.cannot_fail = cell->load.is_sure;
		}
	}
}

const char *cell_fetch_type(struct arena *arena, const struct cell *cell)
{
	if (cell->kind == CELL_ROOT)
		return NULL;
	if (cell->load.form == LOAD_NUMBER)
		return arena_printf(arena, "u%u", cell->load.size * 8);
	return cell->load.form == LOAD_TEXT ? "string"
					    : arena_printf(arena, "u8[%u]", cell->load.size);
}

static const char *instance_of(const struct planner *planner, const struct wish *wish)
{
	return wish->is_main && (wish->hook->wants_kstack || wish->hook->wants_ustack)
		       ? planner->stacks_instance
		       : planner->plan->instance;
}

const char *wish_describe(struct planner *planner, const struct wish *wish)
{
	const struct hook *hook = wish->hook;
	const char *names[CELL_LIMIT + 1] = { 0 };
	auto_buffer struct buffer text = { 0 };
	cell_list keys = { 0 };
	bool is_exact;

	vector_each(cell, &hook->cells) {
		const struct place *place = wish->places[(*cell)->index];

		if (!place)
			continue;
		names[(*cell)->index] = cell_label(planner->arena, *cell);
		buffer_printf(&text, "%zu=%s:%d,%u,%d,%d ", (*cell)->index, place->fetch.text,
			      (*cell)->load.form, (*cell)->load.size, (*cell)->is_signed,
			      (*cell)->load.is_sure);
	}
	if (!wish->is_main)
		return arena_strdup(planner->arena, buffer_text(&text));
	vector_each(save, &hook->saves)
		buffer_printf(&text, "%s[%zd]=%zu%+" PRId64 " ", save->map->name,
			      save->key ? (ssize_t)save->key->index : -1, save->pointer->index,
			      save->offset);
	if (planner->script->counts_in_kernel)
		keys = counted_keys(planner->arena, hook);
	vector_each(key, &keys)
		buffer_printf(&text, "by %zu,%d ", (*key)->index, (*key)->kind);
	return arena_printf(planner->arena, "%s in %s if %s", buffer_text(&text),
			    instance_of(planner, wish),
			    predicates_push(planner->arena, hook, names, &is_exact) ?: "");
}

/* Returns the filter of the events that the table cannot take; or NULL if it takes all. */
static const char *table_plan(struct planner *planner, const struct wish *wish,
			      struct outlet *outlet, const struct junction *event,
			      const char *filter)
{
	struct arena *arena = planner->arena;
	cell_list cells = counted_keys(arena, wish->hook);
	size_t rows = MIN(COUNTED_ROWS,
			  COUNTED_ROWS_OF_ALL /
				  (wish->has_hook_field ? 1 : planner->script->hooks.count));
	string_list keys = { 0 };
	const char *odd = NULL;

	if (wish->has_hook_field)
		vector_push(arena, &keys, HOOK_LABEL);
	vector_each(cell, &cells) {
		vector_push(arena, &keys, junction_name(event, *cell));
		outlet->keys[outlet->key_count++] = (*cell)->index;
		if ((*cell)->kind == CELL_COMM) {
			odd = filter_odd_text(arena, ANNOTATION_COMM);
			rows = keys.count == 1 ? MIN(rows, COUNTED_ROWS / 4) : rows;
		}
	}
	plan_trigger(planner->plan, event->where, outlet->event,
		     arena_printf(arena, "hist:keys=%s:size=%zu",
				  keys.count ? text_join(arena, &keys, ",") : "common_cpu",
				  MAX(keys.count ? rows : (size_t)sysconf(_SC_NPROCESSORS_CONF),
				      TABLE_SIZE_MIN)),
		     filter_without(arena, filter, odd));
	outlet->table_path = instance_path(arena, event->where.instance,
					   event_path(arena, outlet->event, "hist"));
	outlet->seen.value_size = sizeof(uint64_t);
	dict_defer(arena, &outlet->seen);
	return odd ? filters_both(arena, filter, odd) : NULL;
}

static struct error *outlet_arm(struct planner *planner, const struct wish *wish,
				struct outlet *outlet, const struct junction *event)
{
	struct plan *plan = planner->plan;
	const char *filter = NULL;
	bool is_exact;

	if (wish->is_main)
		filter = predicates_push(planner->arena, wish->hook, event->names, &is_exact);
	/* With a filter, a tracepoint's record would be written after those that its triggers make.
	 */
	if (wish->target == wish->hook->target && wish->is_main)
		filter = plan_without_self(plan,
					   wish->target->kind == PROBE_EVENT ? wish->target->event
									     : outlet->event,
					   filter);
	if (planner->script->counts_in_kernel) {
		filter = table_plan(planner, wish, outlet, event, filter);
		if (!filter)
			return NULL;
	}
	TRY(wish->is_main ? saves_plan(planner, wish->hook, event) : NULL);
	plan_filter(plan, event->where, outlet->event, filter);
	plan_enable(plan, event->where, outlet->event, true);
	return NULL;
}

/* What a message calls it. */
static const char *cell_describe(struct planner *planner, const struct cell *cell)
{
	return cell->kind == CELL_LOAD && cell->at
		       ? source_path_describe(planner->arena, &planner->script->program.source,
					      cell->at)
		       : cell_label(planner->arena, cell);
}

static struct error *fields_add(struct planner *planner, const struct wish *wish,
				struct probe *probe, struct probe_field **fields)
{
	struct arena *arena = planner->arena;

	if (wish->has_hook_field)
		TRY(probe_places_add(probe, HOOK_LABEL,
				     &(struct place){ fetch_direct("$" HOOK_LABEL) }, "u32", NULL));
	vector_each(entry, &wish->hook->cells) {
		const struct cell *cell = *entry;

		probe->must_define |= cell->kind == CELL_COMM && wish->is_main;
		if (!wish->places[cell->index])
			continue;
		TRY(probe_places_add(probe, cell_label(arena, cell), wish->places[cell->index],
				     cell_fetch_type(arena, cell), &fields[cell->index]));
		fields[cell->index]->label = cell_describe(planner, cell);
		fields[cell->index]->plain =
			wish->target == wish->hook->target ? cell->plain : NULL;
	}
	return NULL;
}

struct error *outlet_plan(struct planner *planner, struct wish *wish, struct outlet **out)
{
	struct probe *probe = probe_new(planner->context, wish->target);
	struct outlet *outlet = *out = arena_make(planner->arena, struct outlet);
	struct probe_field *fields[CELL_LIMIT + 1] = { 0 };
	struct junction junction = { 0 };
	struct probe_event event;

	probe->selects = true;
	TRY(fields_add(planner, wish, probe, fields));
	probe->is_unread = !probe->fields.count && !probe->must_define && !wish->hook->wants_ustack;
	TRY(probe_plan(probe, planner->plan, NULL, &event));
	for (size_t i = 0; i < wish->hook->cells.count; i++)
		junction.names[i] = fields[i] && !(event.is_defined && fields[i]->is_marked)
					    ? probe_field_name(fields[i], &event)
					    : NULL;
	/* The reader finds a field by its cell's label, which all hooks of the outlet share. */
	for (size_t i = 0; i < probe->fields.count; i++)
		event.view->fields.items[i].label = probe->fields.items[i]->name;
	*outlet = (struct outlet){ event.name, .is_main = wish->is_main };
	event.view->lacks_stacks =
		!wish->is_main || (!wish->hook->wants_kstack && !wish->hook->wants_ustack);
	junction.event = event.name;
	junction.where = (struct arming){ instance_of(planner, wish), event.phase };
	TRY(outlet_arm(planner, wish, outlet, &junction));
	vector_push(planner->arena, &planner->plan->events,
		    (struct planned_event){ event.name, event.view });
	vector_push(planner->arena, &planner->script->outlets, outlet);
	return NULL;
}

size_t outlet_serve(struct planner *planner, struct outlet *outlet, const struct wish *wish)
{
	vector_each(cell, &wish->hook->cells)
		if (wish->places[(*cell)->index] && (wish->is_main || !(*cell)->outlet))
			(*cell)->outlet = outlet;
	vector_push(planner->arena, &outlet->hooks, wish->hook);
	return outlet->hooks.count - 1;
}
