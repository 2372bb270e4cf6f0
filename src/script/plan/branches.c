#include "branches.h"

#include "ftctl/request/read.h"
#include "pushdown.h"
#include "saved.h"
#include "script/lower/addresses.h"

struct fetches *synthetic_fetches_new(struct planner *planner, struct hook *hook)
{
	return arena_init(planner->arena, struct fetches, hook,
			  read_target(planner->arena, &(struct synthetic){ { "", "" } }, ""));
}

struct place *passed_place(struct arena *arena, const struct cell *cell, const char *name)
{
	struct place place = read_place(arena, name, cell->load.form == LOAD_TEXT, cell->is_signed);

	/* So that it is refused, and not cut, where a word is narrower. */
	if (cell->load.form == LOAD_NUMBER && cell->load.size > place.type->size)
		place.type = type_integer(arena, cell->load.size, cell->is_signed);
	return arena_copy(arena, &place, sizeof(place));
}

static bool is_carried_with(const struct cell *cell, const struct cell *saved)
{
	return cell->kind == CELL_CARRIED && cell->anchor == saved;
}

static struct error *recall_plan(struct planner *planner, struct hook *hook,
				 const struct trigger_event *from, const struct cell *saved)
{
	struct fetches *fetches = synthetic_fetches_new(planner, hook);
	struct relayed passed = recall_start(planner, saved->map);
	struct arena *arena = planner->arena;
	struct fetch_event *fetcher;

	vector_each(other, &hook->cells)
		if ((*other)->kind == CELL_SAVED && (*other)->map == saved->map && *other != saved)
			return source_error(
				&planner->script->program.source, saved->at,
				"tracefs cannot read through %s by two keys in one probe",
				saved->map->name);
	fetches->places[saved->index] = passed_place(arena, saved, "pointer");
	vector_each(cell, &hook->cells) {
		if (!is_carried_with(*cell, saved))
			continue;
		fetches->places[(*cell)->index] =
			passed_place(arena, *cell, cell_label(arena, *cell));
		relayed_add(arena, &passed, cell_label(arena, *cell),
			    cell_trigger_name(from, (*cell)->parent), false);
	}
	fetches_loads_add(arena, fetches);
	TRY(synthetic_event_plan(planner, fetches, passed.fields, &fetcher));
	fetch_event_serve(planner, fetcher, fetches);
	recall_trigger_plan(planner, saved, from, fetcher->source, passed.values);
	return NULL;
}

/* Whether its key, or a value that is added to it, must first be read from memory. */
static bool recall_needs_fork(const struct hook *hook, const struct cell *saved)
{
	return (saved->key && saved->key->kind > CELL_ROOT) ||
	       vector_any(cell, &hook->cells,
			  is_carried_with(*cell, saved) && (*cell)->parent->kind > CELL_ROOT);
}

struct error *base_branches_plan(struct planner *planner, struct hook *hook,
				 const struct trigger_event *base)
{
	vector_each(cell, &hook->cells)
		if ((*cell)->kind == CELL_SAVED && !recall_needs_fork(hook, *cell))
			TRY(recall_plan(planner, hook, base, *cell));
	return NULL;
}

/* Whether a branch for the cell starts from what the event fetches. */
static bool branches_from(const struct fetches *fetches, const struct cell *cell)
{
	const struct cell *operand;

	if (cell->kind == CELL_SAVED)
		return fetches->is_main && recall_needs_fork(fetches->hook, cell);
	if (cell->kind != CELL_SUM)
		return false;
	operand = cell->parent ?: cell->index_term.cell;
	return fetches_lead_to(fetches, operand->anchor ? operand : NULL);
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
			    term->cell->kind == CELL_LOAD ? term->cell->load.size * 8
							  : kernel_word_bits());
}

static struct error *fork_field_add(struct probe *probe, const struct fetches *fetches,
				    const struct cell *cell, struct trigger_event *fork)
{
	struct arena *arena = probe->context->arena;

	if (!cell || !fetches->places[cell->index] || fork->names[cell->index])
		return NULL;
	fork->names[cell->index] = cell_label(arena, cell);
	return probe_places_add(probe, fork->names[cell->index], fetches->places[cell->index],
				cell_fetch_type(arena, cell), NULL);
}

/* A second eprobe on the same event reads what the branches' triggers and their filter need. */
static struct error *fork_define(struct planner *planner, const struct fetches *fetches,
				 const cell_list *branches, struct trigger_event *fork)
{
	struct arena *arena = planner->arena;
	struct probe *probe = probe_new(planner->context, fetches->target);
	struct probe_event event;

	probe->is_unread = probe->must_define = true;
	vector_each(entry, branches) {
		const struct term *term = &(*entry)->index_term;

		TRY(fork_field_add(probe, fetches, (*entry)->key ?: (*entry)->parent, fork));
		vector_each(cell, &fetches->hook->cells)
			if (is_carried_with(*cell, *entry))
				TRY(fork_field_add(probe, fetches, (*cell)->parent, fork));
		if (term->cell && fetches->places[term->cell->index])
			TRY(probe_places_add(probe, term_label(arena, *entry),
					     fetches->places[term->cell->index],
					     term_fetch_type(arena, term), NULL));
	}
	if (fetches->is_main) {
		vector_each(cell, &fetches->hook->cells)
			if ((*cell)->load.form == LOAD_NUMBER &&
			    ((*cell)->kind == CELL_ROOT || (*cell)->load.is_sure))
				TRY(fork_field_add(probe, fetches, *cell, fork));
		fork->use.filter = predicates_push(arena, fetches->hook, fork->names);
	}
	TRY(probe_plan(probe, planner->plan, NULL, &event));
	fork->use.event = event.name;
	fork->use.where = plan_side_instance(
		planner->plan,
		plan_instance_name(planner->plan, fetches->is_main ? "forks" : "subforks"));
	return NULL;
}

static const char *sum_expression(struct arena *arena, const struct trigger_event *fork,
				  const struct cell *sum)
{
	const struct term *term = &sum->index_term;
	const char *index = term_label(arena, sum);
	const char *base = sum->parent ? cell_trigger_name(fork, sum->parent) : NULL;

	if (term->cell->kind < CELL_ROOT)
		index = cell_trigger_name(fork, term->cell);
	return hist_address(arena, (uint64_t)sum->offset, base, index, term->scale);
}

static struct error *sums_plan(struct planner *planner, struct hook *hook,
			       const struct trigger_event *fork, const cell_list *cells)
{
	struct arena *arena = planner->arena;
	struct fetches *fetches = synthetic_fetches_new(planner, hook);
	struct relayed sums = { 0 };
	struct fetch_event *fetcher;

	vector_each(entry, cells) {
		const struct cell *sum = *entry;

		fetches->places[sum->index] = passed_place(arena, sum, cell_label(arena, sum));
		relayed_add(arena, &sums, cell_label(arena, sum), sum_expression(arena, fork, sum),
			    false);
	}
	fetches_loads_add(arena, fetches);
	TRY(synthetic_event_plan(planner, fetches, sums.fields, &fetcher));
	fetch_event_serve(planner, fetcher, fetches);
	plan_relay(planner->plan, fork->use, fetcher->source, sums.values);
	return NULL;
}

/* Sums share a branch, for as long as its trigger and its eprobe have room. */
static struct error *sum_branches_plan(struct planner *planner, struct hook *hook,
				       const struct trigger_event *fork, const cell_list *branches)
{
	cell_list sums = { 0 };
	size_t arguments = 0;

	vector_each(cell, branches) {
		size_t own = anchor_argument_count(hook, *cell);

		if ((*cell)->kind != CELL_SUM)
			continue;
		if (sums.count == HIST_VARIABLE_LIMIT ||
		    (sums.count && arguments + own > CELL_ARGUMENT_LIMIT)) {
			TRY(sums_plan(planner, hook, fork, &sums));
			sums.count = arguments = 0;
		}
		vector_push(planner->arena, &sums, *cell);
		arguments += own;
	}
	return sums.count ? sums_plan(planner, hook, fork, &sums) : NULL;
}

static struct error *fork_plan(struct planner *planner, const struct fetches *fetches,
			       const cell_list *branches)
{
	struct trigger_event fork = { 0 };

	TRY(fork_define(planner, fetches, branches, &fork));
	vector_each(cell, branches)
		if ((*cell)->kind == CELL_SAVED)
			TRY(recall_plan(planner, fetches->hook, &fork, *cell));
	return sum_branches_plan(planner, fetches->hook, &fork, branches);
}

/* Eprobes on one event run in the order in which they were armed, so the fork is planned first. */
struct error *synthetic_event_plan(struct planner *planner, struct fetches *fetches,
				   synthetic_field_list fields, struct fetch_event **fetcher)
{
	struct arena *arena = planner->arena;
	const char *key = arena_printf(arena, "%s: %s", synthetic_fields_render(arena, &fields),
				       fetches_describe(planner, fetches));
	cell_list branches = { 0 };
	const struct synthetic *source;

	vector_each(cell, &fetches->hook->cells)
		if (branches_from(fetches, *cell))
			vector_push(arena, &branches, *cell);
	*fetcher = branches.count ? NULL : map_get(&planner->shared, key);
	if (*fetcher)
		return NULL;
	source = plan_synthetic(planner->plan, plan_serial_name(planner->plan, "read"), fields);
	fetches->target = read_target(arena, source, "read");
	if (branches.count)
		TRY(fork_plan(planner, fetches, &branches));
	TRY(fetch_event_plan(planner, fetches, fetcher));
	(*fetcher)->source = (*fetcher)->entrance = source;
	if (!branches.count)
		map_put(arena, &planner->shared, key, *fetcher);
	return NULL;
}
