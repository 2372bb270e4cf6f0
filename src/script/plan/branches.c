#include "branches.h"

#include <inttypes.h>

#include "ftctl/base/text.h"
#include "ftctl/plan/relay.h"
#include "ftctl/probe/probe.h"
#include "pushdown.h"
#include "saved.h"

/* A trigger has as many variables. */
#define SUM_LIMIT 16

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

static bool key_is_read(const struct cell *saved)
{
	return saved->key && saved->key->kind > CELL_ROOT;
}

struct error *base_branches_plan(struct planner *planner, struct hook *hook,
				 const struct junction *base)
{
	vector_each(cell, &hook->cells)
		if ((*cell)->kind == CELL_SAVED && !key_is_read(*cell))
			TRY(recall_plan(planner, hook, base, *cell));
	return NULL;
}

/* Whether a branch for the cell starts from what the wish reads. */
static bool branches_from(const struct wish *wish, const struct cell *cell)
{
	const struct cell *operand = cell->parent ?: cell->index_term.cell;

	if (cell->kind == CELL_SAVED)
		return wish->is_main && key_is_read(cell);
	return cell->kind == CELL_SUM &&
	       (operand->anchor ? wish->places[operand->index] != NULL : wish->is_main);
}

static const char *term_label(struct arena *arena, const struct cell *sum)
{
	return arena_printf(arena, "i%zu", sum->index);
}

static const char *term_fetch_type(struct arena *arena, const struct term *term)
{
	if (!term->shift && term->bits >= 8 && !(term->bits & (term->bits - 1)))
		return arena_printf(arena, "%c%u", term->is_signed ? 's' : 'u', term->bits);
	return arena_printf(arena, "b%u@%u/%u", term->bits, term->shift,
			    term->cell->kind == CELL_LOAD ? term->cell->load.size * 8 : 64);
}

static struct error *fork_field_add(struct probe *probe, const struct wish *wish,
				    const struct cell *cell, struct junction *fork)
{
	struct arena *arena = probe->context->arena;

	if (!cell || !wish->places[cell->index] || fork->names[cell->index])
		return NULL;
	fork->names[cell->index] = cell_label(arena, cell);
	return probe_places_add(probe, fork->names[cell->index], wish->places[cell->index],
				cell_fetch_type(arena, cell), NULL);
}

/* A second eprobe on the wish's event reads what the branches' triggers and their filter need. */
static struct error *fork_define(struct planner *planner, const struct wish *wish,
				 const cell_list *branches, struct junction *fork)
{
	struct arena *arena = planner->arena;
	struct probe *probe = probe_new(planner->context, wish->target);
	struct probe_event event;
	bool is_exact;

	probe->is_unread = probe->must_define = true;
	vector_each(entry, branches) {
		const struct term *term = &(*entry)->index_term;

		TRY(fork_field_add(probe, wish, (*entry)->key ?: (*entry)->parent, fork));
		if (term->cell && wish->places[term->cell->index])
			TRY(probe_places_add(probe, term_label(arena, *entry),
					     wish->places[term->cell->index],
					     term_fetch_type(arena, term), NULL));
	}
	if (wish->is_main) {
		vector_each(cell, &wish->hook->cells)
			if ((*cell)->load.form == LOAD_NUMBER &&
			    ((*cell)->kind == CELL_ROOT || (*cell)->load.is_sure))
				TRY(fork_field_add(probe, wish, *cell, fork));
		fork->filter = predicates_push(arena, wish->hook, fork->names, &is_exact);
	}
	TRY(probe_plan(probe, planner->plan, NULL, &event));
	fork->event = event.name;
	fork->where = side_arming(planner, wish->is_main ? "forks" : "twigs");
	return NULL;
}

/* A trigger's expression may have three operators. */
static const char *sum_expression(struct arena *arena, const struct junction *fork,
				  const struct cell *sum)
{
	const struct term *term = &sum->index_term;

	return arena_printf(arena, "%" PRIu64 "%s%s+%s*%" PRIu64, (uint64_t)sum->offset,
			    sum->parent ? "+" : "",
			    sum->parent ? junction_name(fork, sum->parent) : "",
			    term->cell->kind < CELL_ROOT ? junction_name(fork, term->cell)
							 : term_label(arena, sum),
			    term->scale);
}

/* All sums share a branch. */
static struct error *sums_plan(struct planner *planner, struct hook *hook,
			       const struct junction *fork, const cell_list *branches)
{
	struct arena *arena = planner->arena;
	struct wish *wish = synthetic_wish_new(planner, hook);
	string_list fields = { 0 }, values = { 0 };
	struct outlet *outlet;

	vector_each(entry, branches) {
		const struct cell *sum = *entry;

		if (sum->kind != CELL_SUM)
			continue;
		if (values.count == SUM_LIMIT)
			return source_error(&planner->script->program.source, sum->at,
					    "tracefs can work out %d addresses in one probe",
					    SUM_LIMIT);
		wish->places[sum->index] = passed_place(arena, sum, cell_label(arena, sum));
		vector_push(arena, &fields, arena_printf(arena, "u64 %s", cell_label(arena, sum)));
		vector_push(arena, &values, sum_expression(arena, fork, sum));
	}
	if (!values.count)
		return NULL;
	wish_loads_add(arena, wish);
	TRY(synthetic_outlet_plan(planner, wish, text_join(arena, &fields, "; "), &outlet));
	outlet_serve(planner, outlet, wish);
	plan_relay(planner->plan, fork->where, fork->event, fork->filter, &values, outlet->source);
	return NULL;
}

static struct error *fork_plan(struct planner *planner, const struct wish *wish,
			       const cell_list *branches)
{
	struct junction fork = { 0 };

	TRY(fork_define(planner, wish, branches, &fork));
	vector_each(cell, branches)
		if ((*cell)->kind == CELL_SAVED)
			TRY(recall_plan(planner, wish->hook, &fork, *cell));
	return sums_plan(planner, wish->hook, &fork, branches);
}

/* Eprobes on one event run in the order in which they were armed, so the fork is planned first. */
struct error *synthetic_outlet_plan(struct planner *planner, struct wish *wish, const char *fields,
				    struct outlet **outlet)
{
	struct arena *arena = planner->arena;
	const char *key = arena_printf(arena, "%s: %s", fields, wish_describe(planner, wish));
	cell_list branches = { 0 };
	struct event_name source;

	vector_each(cell, &wish->hook->cells)
		if (branches_from(wish, *cell))
			vector_push(arena, &branches, *cell);
	*outlet = branches.count ? NULL : map_get(&planner->shared, key);
	if (*outlet)
		return NULL;
	source = plan_synthetic(planner->plan, plan_serial_name(planner->plan, "read"), fields);
	*wish->target = target_for_event(arena, source);
	wish->target->title = "read";
	TRY(branches.count ? fork_plan(planner, wish, &branches) : NULL);
	TRY(outlet_plan(planner, wish, outlet));
	(*outlet)->source = source;
	if (!branches.count)
		map_put(arena, &planner->shared, key, *outlet);
	return NULL;
}
