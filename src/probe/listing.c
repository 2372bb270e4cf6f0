#include "ftctl/probe/listing.h"

#include "ftctl/base/text.h"

static int probe_compare(const void *left, const void *right)
{
	const struct listed_probe *a = left, *b = right;

	return strcmp(b->kind, a->kind) ?: strcmp(a->group, b->group) ?: strcmp(a->name, b->name);
}

/* "k:", "u:./app" and "sched:" mean all that is there. */
static const char *pattern_complete(struct arena *arena, const char *pattern)
{
	const char *rest;
	const struct prefix *prefix = prefix_find(pattern, &rest);

	if (prefix && prefix->kind->takes_any_file && !*rest)
		return arena_printf(arena, "%s*:*", pattern);
	if (!*pattern || pattern[strlen(pattern) - 1] == ':')
		return arena_printf(arena, "%s*", pattern);
	if (prefix && prefix->kind->is_user && !strchr(rest, ':'))
		return arena_printf(arena, "%s:*", pattern);
	return text_is_identifier(pattern) ? arena_printf(arena, "*%s*", pattern) : pattern;
}

static void listed_sort(struct lookup *lookup, listed_probe_list *probes)
{
	vector_sort(&lookup->listed, probe_compare);
	vector_each(probe, &lookup->listed)
		if (probe == lookup->listed.items || !text_equal(probe->probe, probe[-1].probe))
			vector_push(lookup->arena, probes, *probe);
}

struct error *probes_list_spec(struct probe_context *context, const struct probe_spec *spec,
			       listed_probe_list *probes)
{
	struct lookup lookup = { context->arena, context, spec };

	*probes = (listed_probe_list){ 0 };
	TRY(spec->kind->list(&lookup));
	listed_sort(&lookup, probes);
	return NULL;
}

struct error *probes_list(struct probe_context *context, const char *pattern,
			  listed_probe_list *probes)
{
	struct probe_spec spec;
	struct lookup lookup = { context->arena, context, &spec };

	*probes = (listed_probe_list){ 0 };
	pattern = pattern_complete(context->arena, text_trim(context->arena, pattern));
	TRY(probe_spec_parse(context->arena, pattern, &spec));
	if (spec.head || spec.source[spec.fields_start])
		return error_new("list takes a pattern, with no fields and no filter");
	if (spec.kind->list)
		TRY(spec.kind->list(&lookup));
	/* A tracer takes the functions that a kprobe does, and a bare word finds those too. */
	if (spec.kind->tracer || !strpbrk(pattern, ":/")) {
		spec.kind = &kind_kprobe;
		TRY(spec.kind->list(&lookup));
	}
	listed_sort(&lookup, probes);
	return NULL;
}

static const char *field_type(struct arena *arena, const struct event_field *field)
{
	if (field->kind == VALUE_TEXT && !field->is_array)
		return "string";
	return text_trim(arena, text_skip(text_skip(field->c_type, "__data_loc "), "__rel_loc "));
}

static const char *declaration(struct arena *arena, const struct type *type, const char *name)
{
	const char *spelling = type_spelling(arena, type);

	return arena_printf(arena, "%s%s%s", spelling, text_before(arena, spelling, "*") ? "" : " ",
			    name);
}

static const char *prototype_make(struct probe_context *context, const struct listed_probe *probe)
{
	const char *module = text_equal(probe->group, "vmlinux") ? NULL : probe->group;
	struct type_source *types = context_kernel_types(context);
	struct arena *arena = context->arena;
	string_list parameters = { 0 };
	struct function function;

	if (!types || !types->function_find(types, module, probe->name, &function))
		return NULL;
	vector_each(parameter, &function.parameters)
		vector_push(arena, &parameters,
			    declaration(arena, parameter->type, parameter->name));
	return arena_printf(arena, "%s(%s)", declaration(arena, function.returns, probe->name),
			    parameters.count ? text_join(arena, &parameters, ", ") : "void");
}

/* It resolves the probe as `trace` would, so the names are the ones that work there. */
struct error *probe_describe(struct probe_context *context, const struct listed_probe *probe,
			     struct probe_description *description)
{
	struct arena *arena = context->arena;
	const struct site *site;
	struct probe_spec spec;
	target_list targets;
	bool is_within;

	*description = (struct probe_description){ 0 };
	TRY(probe_spec_parse(arena, probe->probe, &spec));
	TRY(targets_resolve(context, &spec, &targets));
	if (spec.kind->is_event) {
		TRY(target_event_type(context, targets.items));
		vector_each(field, &targets.items->type->shown)
			vector_push(
				arena, &description->fields,
				(struct listed_field){ (*field)->name, field_type(arena, *field) });
		return NULL;
	}
	site = targets.items->sites.items;
	description->unknown = site->unnamed;
	is_within = spec.kind->names_function && !spec.is_return && !site->is_entry;
	vector_each(variable, &site->variables) {
		const struct type *type = variable->place.type;
		struct listed_field field = { variable->name,
					      type ? type_spelling(arena, type) : "?" };

		if (!is_within || (*variable->name && !variable->place.unavailable))
			vector_push(arena, &description->fields, field);
	}
	if (site->numbering == NUMBERING_KERNEL && !site->unnamed && !site->unnumbered)
		description->prototype = prototype_make(context, probe);
	return NULL;
}
