#include "events.h"

#include "ftctl/base/text.h"
#include "ftctl/probe/oversize.h"
#include "ftctl/probe/probe.h"
#include "pushdown.h"
#include "saved.h"

#include "sums.h"

#define SIGNAL_LABEL "signal"

bool fetches_lead_to(const struct fetches *fetches, const struct cell *start)
{
	return start ? fetches->places[start->index] != NULL : fetches->is_main;
}

void fetches_loads_add(struct arena *arena, struct fetches *fetches)
{
	size_t sites = fetches->target->sites.count;

	vector_each(entry, &fetches->hook->cells) {
		const struct cell *cell = *entry;
		struct place *places;

		if (cell->kind != CELL_LOAD || !fetches_lead_to(fetches, cell->parent))
			continue;
		places = fetches->places[cell->index] = arena_alloc(arena, sites * sizeof(*places));
		for (size_t i = 0; i < sites; i++) {
			if (cell->parent)
				places[i].fetch = fetch_memory(
					arena, fetches->places[cell->parent->index][i].fetch,
					cell->offset, false);
			else
				places[i].fetch = fetch_memory(
					arena, fetch_constant(arena, cell->offset), 0, false);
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
	if (cell->load.form == LOAD_TEXT)
		return "string";
	/* The kernel copies each element by itself. */
	if (cell->load.size > 64 && cell->load.size % 8 == 0)
		return arena_printf(arena, "u64[%u]", cell->load.size / 8);
	return arena_printf(arena, "u8[%u]", cell->load.size);
}

static bool wants_stacks(const struct fetches *fetches)
{
	return fetches->is_main && (fetches->hook->wants_kstack || fetches->hook->wants_ustack);
}

static const char *instance_of(const struct planner *planner, const struct fetches *fetches)
{
	return wants_stacks(fetches) ? planner->stacks_instance : planner->plan->instance;
}

static ssize_t cell_number(const struct cell *cell)
{
	return cell ? (ssize_t)cell->index : -1;
}

const char *fetches_describe(struct planner *planner, const struct fetches *fetches)
{
	const struct hook *hook = fetches->hook;
	const char *names[CELL_LIMIT + 1] = { 0 };
	auto_buffer struct buffer text = { 0 };

	vector_each(cell, &hook->cells) {
		const struct place *place = fetches->places[(*cell)->index];

		if (!place)
			continue;
		names[(*cell)->index] = cell_label(planner->arena, *cell);
		buffer_printf(&text, "%zu=%s:%d,%u,%d,%d ", (*cell)->index, place->fetch.text,
			      (*cell)->load.form, (*cell)->load.size, (*cell)->is_signed,
			      (*cell)->load.is_sure);
	}
	if (!fetches->is_main)
		return arena_strdup(planner->arena, buffer_text(&text));
	vector_each(save, &hook->saves)
		buffer_printf(&text, "%s[%zd]=%zd%+" PRId64 "+%zd:%u*%" PRIu64 " ", save->map->name,
			      cell_number(save->key), cell_number(save->pointer), save->offset,
			      cell_number(save->term.cell), save->term.bits, save->term.scale);
	return arena_printf(planner->arena, "%s in %s if %s %s", buffer_text(&text),
			    instance_of(planner, fetches),
			    predicates_push(planner->arena, hook, names) ?: "",
			    summing_describe(planner->arena, hook));
}

static void main_event_add(struct planner *planner, const struct probe *probe,
			   struct main_event main)
{
	main.obstacle = probe_kernel_limit(probe, &main.planned, &main.failed);
	/* A task with no name hides whether a read has failed. */
	if (main.failed)
		main.failed = filters_either(planner->arena, main.failed, "COMM == \"\"");
	vector_push(planner->arena, &planner->mains,
		    arena_copy(planner->arena, &main, sizeof(main)));
}

/* Without a chain, a timer's record is that of its system call. */
static bool is_own_timer(const struct fetches *fetches)
{
	return hook_is_timer(fetches->hook) && fetches->target == fetches->hook->target;
}

/* Only the main event has a filter: a tracepoint's record would then be written after those that
 * its triggers make. */
static struct error *fetch_event_arm(struct planner *planner, const struct fetches *fetches,
				     const struct probe *probe, struct main_event main)
{
	const struct target *target = fetches->target;
	const struct probe_event *planned = &main.planned;
	struct event_name named = target->kind->is_event ? target->event : main.event.use.event;
	struct event_use use = main.event.use;

	if (fetches->is_main) {
		TRY(saves_plan(planner, fetches->hook, &main.event));
		use.filter = predicates_push(planner->arena, fetches->hook, main.event.names);
		if (is_own_timer(fetches)) {
			use.filter = arena_printf(planner->arena, SIGNAL_LABEL " == %d",
						  fetches->hook->signal);
		} else if (target == fetches->hook->target) {
			use.filter = plan_without_self(planner->plan, named, use.filter);
			main.event.use.filter = plan_without_self(planner->plan, named, NULL);
		}
	}
	main.fetcher->all_hits = use;
	if (fetches->is_main && hook_is_summed(fetches->hook))
		main_event_add(planner, probe, main);
	else
		probe_event_record(planner->plan, planned, use.where, use.filter);
	twin_arm(planner->plan, use.where.instance, planned);
	return NULL;
}

/* What a message calls it. */
static const char *cell_describe(struct planner *planner, const struct cell *cell)
{
	if (cell->kind != CELL_LOAD || !cell->at)
		return cell_label(planner->arena, cell);
	return source_path_describe(planner->arena, &planner->script->program.source, cell->at);
}

static struct error *fields_add(struct planner *planner, const struct fetches *fetches,
				struct probe *probe, struct probe_field **fields)
{
	struct arena *arena = planner->arena;

	probe->must_define |= fetches->is_main && hook_cells_count(fetches->hook, CELL_COMM);
	if (fetches->has_hook_field)
		TRY(probe_places_add(probe, HOOK_LABEL,
				     &(struct place){ fetch_direct("$" HOOK_LABEL) }, "u32", NULL));
	if (is_own_timer(fetches)) {
		TRY(target_event_type(planner->context, fetches->target));
		TRY(probe_places_add(probe, SIGNAL_LABEL, &(struct place){ fetch_direct("$pid") },
				     "s32", NULL));
	}
	if (fetches->hook->task_tid && planner->script->lacks_chain)
		TRY(task_probe_prepare(probe, planner->task_route));
	vector_each(entry, &fetches->hook->cells) {
		const struct cell *cell = *entry;

		if (!fetches->places[cell->index])
			continue;
		TRY(probe_places_add(probe, cell_label(arena, cell), fetches->places[cell->index],
				     cell_fetch_type(arena, cell), &fields[cell->index]));
		fields[cell->index]->label = cell_describe(planner, cell);
		fields[cell->index]->plain =
			fetches->target == fetches->hook->target ? cell->plain : NULL;
	}
	return NULL;
}

/* Without a chain, such a cell has a field for each CPU, so a filter cannot name it. */
static bool cell_is_of_task(const struct cell *cell)
{
	return cell->kind == CELL_TASK || (cell->parent && cell_is_of_task(cell->parent));
}

struct error *fetch_event_plan(struct planner *planner, struct fetches *fetches,
			       struct fetch_event **out)
{
	struct probe *probe = probe_new(planner->context, fetches->target);
	struct fetch_event *fetcher = *out = arena_make(planner->arena, struct fetch_event);
	struct probe_field *fields[CELL_LIMIT + 1] = { 0 };
	struct trigger_event triggered = { 0 };
	struct probe_event event;

	probe->selects = true;
	/* The table of threads has that tracepoint as it is. */
	probe->must_define =
		planner->script->threads && text_equal(fetches->target->label, "task:task_newtask");
	probe->wants_twin = planner->script->lacks_chain;
	TRY(fields_add(planner, fetches, probe, fields));
	probe->is_unread =
		!probe->fields.count && !probe->must_define && !fetches->hook->wants_ustack;
	TRY(probe_plan(probe, planner->plan, NULL, &event));
	for (size_t i = 0; i < fetches->hook->cells.count; i++)
		if (fields[i] && !(event.is_defined && fields[i]->is_marked) &&
		    !(probe->task_offset && cell_is_of_task(fetches->hook->cells.items[i])))
			triggered.names[i] = probe_field_name(fields[i], &event);
	/* The reader finds a field by its cell's label, which all hooks of the event share. */
	for (size_t i = 0; i < probe->fields.count; i++)
		event.view->fields.items[i].label = probe->fields.items[i]->name;
	*fetcher = (struct fetch_event){ event.name, .is_main = fetches->is_main };
	event.view->lacks_stacks = !wants_stacks(fetches);
	triggered.use =
		(struct event_use){ event.name, { instance_of(planner, fetches), event.phase } };
	TRY(fetch_event_arm(planner, fetches, probe,
			    (struct main_event){ fetcher, triggered, event }));
	vector_push(planner->arena, &planner->plan->events,
		    (struct planned_event){ event.name, event.view });
	vector_push(planner->arena, &planner->script->events, fetcher);
	return NULL;
}

size_t fetch_event_serve(struct planner *planner, struct fetch_event *fetcher,
			 const struct fetches *fetches)
{
	vector_each(cell, &fetches->hook->cells)
		if (fetches->places[(*cell)->index] && (fetches->is_main || !(*cell)->fetched_by))
			(*cell)->fetched_by = fetcher;
	vector_push(planner->arena, &fetcher->hooks, fetches->hook);
	return fetcher->hooks.count - 1;
}
