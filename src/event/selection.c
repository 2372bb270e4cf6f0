#include "ftctl/event/selection.h"

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"

struct choice {
	const char *text;
	struct event_name name;
	struct filter *filter;
	bool has_matched;
};

/* What was decided about one type. */
struct verdict {
	bool is_chosen;
	struct filter *filter;
};

struct selection_state {
	VECTOR(struct choice) choices;
	struct filter *filter;
	struct map verdicts; /* by the type's address */
	string_list names;   /* of all types, and of the fields of the chosen ones */
	string_list fields;
	struct map bound_operands;
	bool lacks_systems;
};

/* Ftrace's text does not say which system an event is in. */
static bool choice_matches(const struct choice *choice, const struct event_type *type)
{
	bool system_fits = *type->system ? text_matches(choice->name.system, type->system)
					 : !strchr("*?[", *choice->name.name);

	return text_matches(choice->text, type->label) ||
	       (system_fits && text_matches(choice->name.name, type->name)) ||
	       (text_equal(choice->name.system, "*") &&
		text_matches(choice->name.name, type->title));
}

static void selection_prepare(struct consumer *consumer, struct event_type *type)
{
	struct selection *selection = container_of(consumer, struct selection, consumer);
	struct selection_state *state = selection->state;
	struct arena *arena = selection->arena;
	struct verdict *verdict = arena_make(arena, struct verdict);
	bool is_unconditional = !state->choices.count;

	state->lacks_systems = !*type->system;
	verdict->is_chosen = is_unconditional;
	vector_each(choice, &state->choices) {
		struct filter *own;

		if (!choice_matches(choice, type))
			continue;
		choice->has_matched = verdict->is_chosen = true;
		is_unconditional |= !choice->filter;
		own = filter_bind(arena, choice->filter, type, &state->bound_operands);
		verdict->filter =
			verdict->filter && own
				? arena_copy(arena,
					     &(struct filter){ FILTER_OR, verdict->filter, own },
					     sizeof(*own))
				: own;
	}
	map_put_number(arena, &state->verdicts, (uintptr_t)type, verdict);
	if (!text_listed(&state->names, type->title))
		vector_push(arena, &state->names, type->title);
	if (!verdict->is_chosen)
		return;
	verdict->filter =
		filter_and(arena, is_unconditional ? NULL : verdict->filter,
			   filter_bind(arena, state->filter, type, &state->bound_operands));
	vector_each(field, &type->shown)
		if (!text_listed(&state->fields, (*field)->label))
			vector_push(arena, &state->fields, (*field)->label);
	selection->next->prepare(selection->next, type);
}

static struct error *selection_event(struct consumer *consumer, const struct event *event)
{
	struct selection *selection = container_of(consumer, struct selection, consumer);
	const struct verdict *verdict =
		map_get_number(&selection->state->verdicts, (uintptr_t)event->type);
	struct error *error;

	if (!verdict->is_chosen || event->ts < selection->from ||
	    (selection->until && event->ts > selection->until) ||
	    (selection->tids.count && !number_listed(&selection->tids, event->tid)) ||
	    (selection->cpus.count && !number_listed(&selection->cpus, event->cpu)) ||
	    (verdict->filter && !filter_accepts(verdict->filter, event)))
		return NULL;
	error = selection->next->event(selection->next, event);
	consumer->shown = selection->next->shown;
	return error;
}

static struct error *selection_lost(struct consumer *consumer, int cpu, int64_t count)
{
	struct selection *selection = container_of(consumer, struct selection, consumer);

	if (selection->cpus.count && !number_listed(&selection->cpus, cpu))
		return NULL;
	return selection->next->lost(selection->next, cpu, count);
}

static struct error *selection_flush(struct consumer *consumer)
{
	struct consumer *next = container_of(consumer, struct selection, consumer)->next;

	return next->flush(next);
}

static struct error *selection_finish(struct consumer *consumer, struct summary *summary)
{
	struct consumer *next = container_of(consumer, struct selection, consumer)->next;

	return next->finish(next, summary);
}

/* A capture's probes are chosen by their labels, in the short spelling too. */
static const char *label_spelling(struct arena *arena, const char *name)
{
	static const char *const prefixes[][2] = { { "t:", "" },	{ "tracepoint:", "" },
						   { "k:", "kprobe:" }, { "kr:", "kretprobe:" },
						   { "u:", "uprobe:" }, { "ur:", "uretprobe:" } };

	const char *file_end;

	for (size_t i = 0; i < ARRAY_COUNT(prefixes); i++)
		if (text_after(name, prefixes[i][0]))
			name = arena_printf(arena, "%s%s", prefixes[i][1],
					    name + strlen(prefixes[i][0]));
	/* A label has no file, and for USDT always has the provider. */
	file_end = *name == 'u' && strchr(name, '/') ? strchr(strrchr(name, '/'), ':') : NULL;
	if (file_end)
		name = arena_printf(arena, "%.*s%s", (int)strcspn(name, ":"), name, file_end);
	if (text_after(name, "usdt:") && !strchr(name + strlen("usdt:"), ':'))
		name = arena_printf(arena, "usdt:*:%s", name + strlen("usdt:"));
	return name;
}

static struct error *choice_parse(struct arena *arena, const char *text, struct choice *choice)
{
	size_t length = strcspn(text, BLANKS);
	const char *rest = text_skip_blanks(text + length);

	*choice = (struct choice){ label_spelling(arena, arena_strndup(arena, text, length)) };
	if (error_drop(event_name_parse(arena, choice->text, &choice->name)))
		choice->name = (struct event_name){ "*", choice->text };
	if (!*rest)
		return NULL;
	if (!text_after(rest, "if"))
		return error_at(
			error_new("only 'if FILTER' can follow the name of a recorded event"), text,
			rest - text);
	return filter_parse(arena, text, rest + 2 - text, &choice->filter);
}

struct error *selection_start(struct selection *selection, struct consumer **consumer)
{
	struct arena *arena = selection->arena;
	struct selection_state *state = selection->state =
		arena_make(arena, struct selection_state);
	bool selects = selection->events.count || selection->filter || selection->tids.count ||
		       selection->cpus.count || selection->from || selection->until;

	vector_each(text, &selection->events)
		TRY(choice_parse(arena, text_trim(arena, *text),
				 vector_push(arena, &state->choices, (struct choice){ 0 })));
	if (selection->filter)
		TRY(filter_parse(arena, selection->filter, 0, &state->filter));
	selection->consumer = (struct consumer){ selection_prepare, selection_event, selection_lost,
						 selection_flush, selection_finish };
	*consumer = selects ? &selection->consumer : selection->next;
	return NULL;
}

static struct error *operands_check(const struct selection_state *state, const struct filter *node)
{
	if (!node)
		return NULL;
	if (node->kind != FILTER_COMPARE)
		return operands_check(state, node->left) ?: operands_check(state, node->right);
	if (map_get(&state->bound_operands, node->operand))
		return NULL;
	if (text_listed(&state->fields, node->operand))
		return error_new("%s cannot be compared with %s by %s", node->operand,
				 node->literal, comparison_symbol(node->comparison));
	return suggest_among(error_new("no chosen event has a field %s", node->operand),
			     node->operand, &state->fields, "fields");
}

struct error *selection_check(const struct selection *selection)
{
	const struct selection_state *state = selection->state;

	vector_each(choice, &state->choices) {
		if (!choice->has_matched && state->lacks_systems &&
		    !text_equal(choice->name.system, "*") && text_is_glob(choice->name.name))
			return error_hint(
				error_new("text does not say which events are in the system %s",
					  choice->name.system),
				"choose them by name, such as '%s_*'", choice->name.system);
		if (!choice->has_matched)
			return suggest_among(
				error_new("the recording holds no event %s", choice->text),
				choice->name.name, &state->names, "events");
		TRY(operands_check(state, choice->filter));
	}
	return state->names.count ? operands_check(state, state->filter) : NULL;
}
