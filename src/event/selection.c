#include "ftctl/event/selection.h"

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/event/choice.h"

struct wish {
	struct choice choice;
	struct filter *filter;
	bool has_matched;
};

/* What was decided about one type. */
struct verdict {
	bool is_chosen;
	struct filter *filter;
};

struct selection_state {
	VECTOR(struct wish) wishes;
	struct filter *filter;
	struct map verdicts; /* by the type's address */
	string_list names;   /* of all types, and of the fields of the chosen ones */
	string_list fields;
	struct map has_name, has_field;
	struct map bound_operands;
	bool lacks_systems;
};

static void name_list(struct arena *arena, string_list *list, struct map *listed, const char *name)
{
	if (!map_get(listed, name))
		map_put(arena, listed, name, *vector_push(arena, list, name));
}

static void selection_prepare(struct consumer *consumer, struct event_type *type)
{
	struct selection *selection = container_of(consumer, struct selection, stage.consumer);
	struct selection_state *state = selection->state;
	struct arena *arena = selection->arena;
	struct verdict *verdict = arena_make(arena, struct verdict);
	bool is_unconditional = !state->wishes.count;

	state->lacks_systems = !*type->system;
	verdict->is_chosen = is_unconditional;
	vector_each(wish, &state->wishes) {
		struct filter *own;

		if (!choice_matches(&wish->choice, type))
			continue;
		wish->has_matched = verdict->is_chosen = true;
		is_unconditional |= !wish->filter;
		own = filter_bind(arena, wish->filter, type, &state->bound_operands);
		verdict->filter =
			verdict->filter && own
				? arena_copy(arena,
					     &(struct filter){ FILTER_OR, verdict->filter, own },
					     sizeof(*own))
				: own;
	}
	map_put_number(arena, &state->verdicts, (uintptr_t)type, verdict);
	name_list(arena, &state->names, &state->has_name, type->title);
	if (!verdict->is_chosen)
		return;
	verdict->filter =
		filter_and(arena, is_unconditional ? NULL : verdict->filter,
			   filter_bind(arena, state->filter, type, &state->bound_operands));
	vector_each(field, &type->shown)
		name_list(arena, &state->fields, &state->has_field, (*field)->label);
	stage_prepare(consumer, type);
}

static struct error *selection_event(struct consumer *consumer, const struct event *event)
{
	struct selection *selection = container_of(consumer, struct selection, stage.consumer);
	const struct verdict *verdict =
		map_get_number(&selection->state->verdicts, (uintptr_t)event->type);

	if (!verdict->is_chosen || event->ts < selection->from ||
	    (selection->until && event->ts > selection->until) ||
	    (selection->tids.count && !number_listed(&selection->tids, event->tid)) ||
	    (selection->cpus.count && !number_listed(&selection->cpus, event->cpu)) ||
	    (verdict->filter && !filter_accepts(verdict->filter, event)))
		return NULL;
	return stage_event(consumer, event);
}

static struct error *selection_lost(struct consumer *consumer, int cpu, int64_t count)
{
	struct selection *selection = container_of(consumer, struct selection, stage.consumer);

	if (selection->cpus.count && !number_listed(&selection->cpus, cpu))
		return NULL;
	return stage_lost(consumer, cpu, count);
}

static struct error *wish_parse(struct arena *arena, const char *text, struct wish *wish)
{
	size_t length = strcspn(text, BLANKS);
	const char *rest = text_skip_blanks(text + length);

	wish->choice = choice_make(arena, arena_strndup(arena, text, length));
	if (!*rest)
		return NULL;
	if (!text_after(rest, "if"))
		return error_at(
			error_new("only 'if FILTER' can follow the name of a recorded event"), text,
			rest - text);
	return filter_parse(arena, text, rest + 2 - text, &wish->filter);
}

struct error *selection_start(struct selection *selection, struct consumer **consumer)
{
	struct arena *arena = selection->arena;
	struct selection_state *state = selection->state =
		arena_make(arena, struct selection_state);
	bool selects = selection->events.count || selection->filter || selection->tids.count ||
		       selection->cpus.count || selection->from || selection->until;

	vector_each(text, &selection->events)
		TRY(wish_parse(arena, text_trim(arena, *text),
			       vector_push(arena, &state->wishes, (struct wish){ 0 })));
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

struct error *selection_check(const struct selection *selection)
{
	const struct selection_state *state = selection->state;

	vector_each(wish, &state->wishes) {
		if (!wish->has_matched && state->lacks_systems &&
		    !text_equal(wish->choice.name.system, "*") &&
		    text_is_glob(wish->choice.name.name))
			return error_hint(
				error_new("text does not say which events are in the system %s",
					  wish->choice.name.system),
				"choose them by name, such as '%s_*'", wish->choice.name.system);
		if (!wish->has_matched)
			return suggest_among(
				error_new("the recording holds no event %s", wish->choice.text),
				wish->choice.name.name, &state->names, "events");
		TRY(filter_binding_check(wish->filter, &state->bound_operands, &state->fields));
	}
	return state->names.count
		       ? filter_binding_check(state->filter, &state->bound_operands, &state->fields)
		       : NULL;
}
