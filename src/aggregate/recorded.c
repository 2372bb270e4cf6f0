#include "recorded.h"

#include <string.h>

#include "ends.h"
#include "ftctl/aggregate/aggregate.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"

static struct error *wanted_add(struct aggregate *aggregate, const struct probe_spec *spec,
				enum role role, bool nests)
{
	struct arena *arena = aggregate->arena;
	struct feed *feed = arena_make(arena, struct feed);

	if (spec->kind >= PROBE_FUNCTION || spec->head)
		return error_new("name a recorded event, as `ftctl report -f json` shows it: %s",
				 spec->source);
	*feed = (struct feed){
		role, .nests = nests, .filter = spec->filter, .details = spec_details(spec),
		.choice = choice_make(arena, arena_printf(arena, "%s%s",
							  prefix_label(spec->kind, spec->is_return),
							  spec->name))
	};
	aggregate->filters_ends |= role == ROLE_END && spec->filter;
	vector_push(arena, &aggregate->feeds, feed);
	return probe_spec_fields(arena, spec, &feed->aliases);
}

/* A label has no file, and the grammar of probes wants one. */
static const char *file_supply(struct arena *arena, const char *text)
{
	const char *rest;
	const struct prefix *prefix = prefix_find(text_skip_blanks(text), &rest);

	if (prefix_names_file(prefix) &&
	    !memchr(rest, prefix->kind == PROBE_USER ? ':' : '/', strcspn(rest, BLANKS)))
		return arena_printf(arena, "%s/:%s", prefix->full, rest);
	return text;
}

/* Ends come first, for an event that is both. */
struct error *aggregate_choose_recorded(struct aggregate *aggregate)
{
	const struct aggregate_request *request = aggregate->request;
	struct arena *arena = aggregate->arena;
	struct pair_specs pair = { 0 };

	aggregate->is_recorded = true;
	if (request->from) {
		TRY(probe_spec_parse(arena, file_supply(arena, request->to), &pair.end));
		TRY(probe_spec_parse(arena, file_supply(arena, request->from), &pair.start));
		TRY(wanted_add(aggregate, &pair.end, ROLE_END, false));
		return wanted_add(aggregate, &pair.start, ROLE_START, false);
	}
	vector_each(text, &request->probes) {
		if (request->kind != AGGREGATE_LATENCY) {
			TRY(probe_spec_parse(arena, file_supply(arena, *text), &pair.start));
			TRY(wanted_add(aggregate, &pair.start, ROLE_SAMPLE, false));
			continue;
		}
		TRY(pair_specs_derive(arena, file_supply(arena, *text), &pair));
		TRY(wanted_add(aggregate, &pair.end, ROLE_END, pair.is_function));
		TRY(wanted_add(aggregate, &pair.start, ROLE_START, pair.is_function));
	}
	return NULL;
}

static uint64_t pair_number(struct aggregate *aggregate, const struct feed *wanted,
			    const struct event_type *type)
{
	const char *stem = "";

	if (!aggregate->request->from)
		stem = pair_stem(aggregate->arena, type->title, wanted->nests);
	if (!map_get(&aggregate->stems, stem))
		map_put(aggregate->arena, &aggregate->stems, stem, stem);
	return (uintptr_t)map_get(&aggregate->stems, stem);
}

struct feed *recorded_feed_make(struct aggregate *aggregate, struct feed *wanted,
				const struct event_type *type)
{
	struct arena *arena = aggregate->arena;
	struct feed *feed;

	if (!text_listed(&aggregate->seen_events, type->title))
		vector_push(arena, &aggregate->seen_events, type->title);
	if (!choice_matches(&wanted->choice, type))
		return NULL;
	wanted->has_matched = true;
	vector_each(field, &type->shown)
		if (!text_listed(&aggregate->seen_fields, (*field)->label))
			vector_push(arena, &aggregate->seen_fields, (*field)->label);
	feed = arena_copy(arena, wanted, sizeof(*wanted));
	feed->label = type->label;
	feed->pair = pair_number(aggregate, wanted, type);
	feed->filter = filter_bind(arena, wanted->filter, type, &aggregate->bound_operands);
	return feed;
}

static struct error *column_check(const struct aggregate *aggregate, const struct column *column,
				  unsigned int roles, const char *side)
{
	if (!column->label || column->found_in & roles)
		return NULL;
	if (column == &aggregate->value && text_listed(&aggregate->seen_fields, column->label))
		return error_new("%s is no integer, so it cannot be summed or drawn",
				 column->label);
	return suggest_among(error_new("there is no field %s in %s", column->label, side),
			     column->label, &aggregate->seen_fields, "fields");
}

struct error *recorded_check(const struct aggregate *aggregate)
{
	vector_each(feed, &aggregate->feeds) {
		if (!(*feed)->has_matched)
			return suggest_among(
				error_new("the recording holds no event %s", (*feed)->choice.text),
				(*feed)->choice.name.name, &aggregate->seen_events, "events");
		TRY(filter_binding_check((*feed)->filter, &aggregate->bound_operands,
					 &aggregate->seen_fields));
	}
	vector_each(column, &aggregate->columns)
		TRY(column_check(aggregate, column, ~0U, "the recorded events"));
	vector_each(key, &aggregate->keys) {
		TRY(column_check(aggregate, key, 1U << ROLE_START, "--from"));
		TRY(column_check(aggregate, key, 1U << ROLE_END, "--to"));
	}
	return column_check(aggregate, &aggregate->value, ~0U, "the recorded events");
}
