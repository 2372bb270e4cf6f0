#include "ftctl/event/selection.h"

#include "ftctl/base/cgroup.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/event/choice.h"
#include "ftctl/event/clock.h"

/* One "[SYSTEM:]NAME [if FILTER]". */
struct selector {
	struct choice choice;
	struct filter *filter;
	bool has_matched;
};

/* What was decided about one type. */
struct decision {
	bool is_chosen;
	struct filter *filter;
};

struct selection_state {
	VECTOR(struct selector) selectors;
	struct filter *filter;
	struct map decisions; /* by the type's address */
	string_list names;    /* of all types, and of the fields of the chosen ones */
	string_list fields;
	struct map has_name, has_field;
	struct map bound_operands;
	bool lacks_systems;
	string_list cgroups; /* of all events */
	struct map has_cgroup;
};

static void name_list(struct arena *arena, string_list *list, struct map *listed, const char *name)
{
	if (map_add(arena, listed, name))
		vector_push(arena, list, name);
}

static void selection_prepare(struct consumer *consumer, struct event_type *type)
{
	struct selection *selection = container_of(consumer, struct selection, stage.consumer);
	struct selection_state *state = selection->state;
	struct arena *arena = selection->arena;
	struct decision *decision = arena_make(arena, struct decision);
	bool is_unconditional = !state->selectors.count;

	state->lacks_systems = !*type->system;
	decision->is_chosen = is_unconditional;
	vector_each(selector, &state->selectors) {
		struct filter *own;

		if (!choice_matches(&selector->choice, type))
			continue;
		selector->has_matched = decision->is_chosen = true;
		is_unconditional |= !selector->filter;
		own = filter_bind(arena, selector->filter, type, &state->bound_operands);
		if (decision->filter && own)
			own = arena_init(arena, struct filter, FILTER_OR, decision->filter, own);
		decision->filter = own;
	}
	map_put_number(arena, &state->decisions, (uintptr_t)type, decision);
	name_list(arena, &state->names, &state->has_name, type->title);
	if (!decision->is_chosen)
		return;
	decision->filter =
		filter_and(arena, is_unconditional ? NULL : decision->filter,
			   filter_bind(arena, state->filter, type, &state->bound_operands));
	vector_each(field, &type->shown)
		name_list(arena, &state->fields, &state->has_field, (*field)->label);
	stage_prepare(consumer, type);
}

static bool cgroup_passes(struct selection *selection, const struct event *event)
{
	struct selection_state *state = selection->state;

	if (!(event->task.known & TASK_CGROUP))
		return false;
	name_list(selection->arena, &state->cgroups, &state->has_cgroup, event->task.cgroup);
	return cgroup_is_within(event->task.cgroup, &selection->cgroups);
}

static struct error *selection_event(struct consumer *consumer, const struct event *event)
{
	struct selection *selection = container_of(consumer, struct selection, stage.consumer);
	const struct decision *decision =
		map_get_number(&selection->state->decisions, (uintptr_t)event->type);
	const struct time_range *range = event->is_in_ticks ? &selection->ticks : &selection->times;

	if (selection->cgroups.count && !cgroup_passes(selection, event))
		return NULL;
	if (!decision->is_chosen ||
	    (selection->tids.count && !number_listed(&selection->tids, event->tid)) ||
	    (selection->cpus.count && !number_listed(&selection->cpus, event->cpu)) ||
	    (decision->filter && !filter_accepts(decision->filter, event)))
		return NULL;
	if (range->problem)
		return error_usage("%s", range->problem);
	if (event->ts < range->from || (range->until && event->ts > range->until))
		return NULL;
	if (event->is_in_ticks && selection->needs_times)
		return ticks_error(selection->needs_times);
	return stage_event(consumer, event);
}

static struct error *selection_lost(struct consumer *consumer, int cpu, int64_t count)
{
	struct selection *selection = container_of(consumer, struct selection, stage.consumer);

	if (selection->cpus.count && !number_listed(&selection->cpus, cpu))
		return NULL;
	return stage_lost(consumer, cpu, count);
}

static struct error *selector_parse(const struct selection *selection, const char *text,
				    struct selector *selector)
{
	struct arena *arena = selection->arena;
	size_t length = strcspn(text, BLANKS);
	const char *rest = text_skip_blanks(text + length);

	selector->choice =
		choice_make(arena, selection->label_of(arena, arena_strndup(arena, text, length)));
	if (!*rest)
		return NULL;
	if (!text_after(rest, "if"))
		return error_at(
			error_new("only 'if FILTER' can follow the name of a recorded event"), text,
			rest - text);
	return filter_parse(arena, text, rest + 2 - text, &selector->filter);
}

static bool range_is_set(const struct time_range *range)
{
	return range->from || range->until || range->problem;
}

struct error *selection_start(struct selection *selection, struct consumer **consumer)
{
	struct arena *arena = selection->arena;
	struct selection_state *state = selection->state =
		arena_make(arena, struct selection_state);
	bool selects = selection->events.count || selection->filter || selection->tids.count ||
		       selection->cpus.count || selection->cgroups.count ||
		       selection->needs_times || range_is_set(&selection->times) ||
		       range_is_set(&selection->ticks);

	vector_each(text, &selection->events)
		TRY(selector_parse(selection, text_trim(arena, *text),
				   vector_push(arena, &state->selectors, (struct selector){ 0 })));
	if (selection->filter)
		TRY(filter_parse(arena, selection->filter, 0, &state->filter));
	stage_start(&selection->stage, *consumer);
	selection->stage.consumer.prepare = selection_prepare;
	selection->stage.consumer.event = selection_event;
	selection->stage.consumer.lost = selection_lost;
	if (selects)
		*consumer = &selection->stage.consumer;
	return NULL;
}

static struct error *cgroups_seen_check(const struct selection *selection)
{
	const string_list *seen = &selection->state->cgroups;

	vector_each(top, &selection->cgroups)
		if (!vector_any(path, seen, cgroup_is_within(*path, &(string_list){ top, 1 })))
			return cgroup_suggest(
				error_new("the recording holds no event of the cgroup %s", *top),
				*top, seen);
	return NULL;
}

struct error *selection_check(const struct selection *selection)
{
	const struct selection_state *state = selection->state;

	TRY(cgroups_seen_check(selection));

	vector_each(selector, &state->selectors) {
		if (!selector->has_matched && state->lacks_systems &&
		    !text_equal(selector->choice.name.system, "*") &&
		    text_is_glob(selector->choice.name.name))
			return error_hint(
				error_new("text does not say which events are in the system %s",
					  selector->choice.name.system),
				"choose them by name, such as '%s_*'",
				selector->choice.name.system);
		if (!selector->has_matched)
			return suggest_among(
				error_new("the recording holds no event %s", selector->choice.text),
				selector->choice.name.name, &state->names, "events");
		TRY(filter_binding_check(selector->filter, &state->bound_operands, &state->fields));
	}
	if (!state->names.count)
		return NULL;
	return filter_binding_check(state->filter, &state->bound_operands, &state->fields);
}
