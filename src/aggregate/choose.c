/* Turns the probes that an aggregation names into choices of a recording's events. */
#include "ends.h"
#include "ftctl/aggregate/aggregate.h"
#include "ftctl/base/text.h"
#include "model.h"

static struct error *wanted_add(struct aggregate *aggregate, const struct probe_spec *spec,
				enum role role, bool nests)
{
	struct arena *arena = aggregate->arena;
	struct feed *feed = arena_make(arena, struct feed);
	const char *name =
		arena_printf(arena, "%s%s", prefix_label(spec->kind, spec->is_return), spec->name);

	if (spec->kind->tracer || spec->head)
		return error_new("name a recorded event, as `ftctl report -f json` shows it: %s",
				 spec->source);
	*feed = (struct feed){ role, .nests = nests, .filter = spec->filter,
			       .details = spec_details(spec),
			       .choice = choice_make(arena, prefix_recorded_label(arena, name)) };
	aggregate->filters_ends |= role == ROLE_END && spec->filter;
	vector_push(arena, &aggregate->feeds, feed);
	return probe_spec_fields(arena, spec, &feed->aliases);
}

/* A label has no file, and the grammar of probes wants one. */
static const char *file_supply(struct arena *arena, const char *text)
{
	const char *rest;
	const struct prefix *prefix = prefix_find(text_skip_blanks(text), &rest);

	if (prefix && prefix->kind->is_user &&
	    !memchr(rest, prefix->kind->names_function ? ':' : '/', strcspn(rest, BLANKS)))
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
