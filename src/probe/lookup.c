#include "ftctl/probe/lookup.h"

#include "ftctl/base/text.h"
#include "ftctl/types/abi.h"
#include "words.h"

struct error *targets_resolve(struct probe_context *context, const struct probe_spec *spec,
			      target_list *targets)
{
	struct lookup lookup = { context->arena, context, spec };

	*targets = lookup.targets;
	if (spec->is_return && spec->offset)
		return error_new("a return probe takes no offset: %s", spec->source);
	if (spec->kind->tracer)
		return error_hint(
			error_new("%s is a tracer, and cannot be used here", spec->source),
			"write k:%s for a probe", spec->name);
	TRY(spec->kind->resolve(&lookup));
	*targets = lookup.targets;
	return NULL;
}

struct error *target_resolve_one(struct probe_context *context, const char *text,
				 struct probe_spec *spec, struct target **target)
{
	target_list targets;

	TRY(probe_spec_parse(context->arena, text, spec));
	TRY(targets_resolve(context, spec, &targets));
	if (targets.count > 1)
		return error_new("%s stands for %zu probes, and one is needed here", spec->name,
				 targets.count);
	*target = targets.items;
	return NULL;
}

struct error *targets_each(struct probe_context *context, const struct probe_spec *spec,
			   target_taker take, void *state)
{
	struct error *first = NULL;
	string_list skipped = { 0 };
	target_list targets;

	TRY(targets_resolve(context, spec, &targets));
	vector_each(target, &targets) {
		struct error *error = take(state, spec, target);

		if (error)
			vector_push(context->arena, &skipped, target->title);
		if (first)
			error_free(error);
		else
			first = error;
	}
	if (!first || skipped.count == targets.count)
		return first;
	context_note(context, "skipped %zu of the matches of %s (%s): %s", skipped.count,
		     spec->name, text_join_some(context->arena, &skipped, 3), first->message);
	error_free(first);
	return NULL;
}

struct target *lookup_target_add(struct lookup *lookup, const char *name)
{
	const struct probe_spec *spec = lookup->spec;
	struct target target = { spec->kind, spec->is_return, "p", name };

	/* A kretprobe says how many calls may be under way. The kernel's default of ten loses
	 * returns. */
	if (spec->is_return)
		target.head = spec->kind->is_user ? "r" : "r1024";
	if (spec->offset)
		target.title = arena_printf(lookup->arena, "%s+%" PRIu64, name, spec->offset);
	target.label = arena_printf(lookup->arena, "%s%s",
				    prefix_label(spec->kind, spec->is_return), target.title);
	return vector_push(lookup->arena, &lookup->targets, target);
}

void lookup_listed_add(struct lookup *lookup, const char *place, const char *group,
		       const char *name)
{
	const struct probe_spec *spec = lookup->spec;
	const struct prefix *prefix = prefix_of_kind(spec->kind, spec->is_return);
	struct arena *arena = lookup->arena;

	assert(prefix);
	if (spec->file)
		place = arena_printf(arena, "%s:%s", word_quote(arena, spec->file, BLANKS ":"),
				     place);
	place = arena_printf(arena, "%s%s", prefix->brief, place);
	vector_push(arena, &lookup->listed,
		    (struct listed_probe){ place, group, name, spec->kind->name });
}

void site_turn_to_return(struct arena *arena, struct site *site, const struct type *returns,
			 bool keeps_arguments)
{
	const char *gone = "arguments are gone when the function returns: read them at its entry";
	const struct feature_row *row = &feature_rows[FEATURE_RETURN_ARGUMENTS];

	if (!site->file)
		gone = arena_printf(arena, "%s. This kernel lacks %s (%s)", gone, row->name,
				    row->option);
	site->is_entry = false;
	vector_each(variable, &site->variables) {
		variable->by_name_only = true;
		if (!keeps_arguments)
			variable->place = place_unavailable(variable->place.type, gone);
	}
	if (!keeps_arguments) {
		site->numbering = NUMBERING_NONE;
		site->unnumbered = gone;
	}
	vector_push(arena, &site->variables,
		    (struct variable){ "retval", abi_return_value(arena, returns),
				       returns && returns->kind == TYPE_VOID });
}
