#include "source.h"

#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"

/* Calls that pass through a copy go unseen, and DWARF cannot tell one from a macro's next step. */
static void repeats_note(struct lookup *lookup, struct elf_file *elf, const code_point_list *points)
{
	string_list places = { 0 };

	vector_each(point, points) {
		const struct elf_symbol *function =
			point->repeat ? elf_function_at(elf, point->repeat) : NULL;

		if (function)
			strings_printf(lookup->arena, &places, "%s+%" PRIu64, function->name,
				       point->repeat - function->address);
	}
	if (places.count)
		context_note(lookup->context,
			     "%s also has code at %s, which is not probed: the rest of a macro, or "
			     "a copy by the compiler",
			     lookup->spec->name, text_join_some(lookup->arena, &places, 3));
}

struct error *line_points_find(struct lookup *lookup, struct elf_file *elf,
			       struct dwarf_file *dwarf, code_point_list *points)
{
	const struct probe_spec *spec = lookup->spec;
	const char *colon = strrchr(spec->name, ':');
	uint64_t line;

	TRY(number_parse_count(colon + 1, INT32_MAX, &line));
	if (spec->is_return || spec->offset)
		return error_new("a source line takes neither a return probe nor an offset");
	TRY(dwarf_line_points(dwarf, arena_strndup(lookup->arena, spec->name, colon - spec->name),
			      line, spec->column, points));
	repeats_note(lookup, elf, points);
	return context_limit_check(lookup->context, points->count, "probe a line of a caller");
}

bool spec_may_be_inlined(const struct probe_spec *spec)
{
	return !spec->needs_symbol && !spec->head && !spec->module &&
	       text_is_identifier(spec->name);
}

struct error *inlined_points_find(struct lookup *lookup, struct dwarf_file *dwarf,
				  code_point_list *points)
{
	const struct probe_spec *spec = lookup->spec;

	*points = dwarf_inlined_points(dwarf, spec->name);
	if (!points->count)
		return NULL;
	if (spec->is_return || spec->offset)
		return error_hint(
			error_new("%s is inlined, so it takes neither a return probe nor an offset",
				  spec->name),
			"probe its caller, or one of its source lines");
	return context_limit_check(lookup->context, points->count, "probe a line of a caller");
}

void site_take_point(struct site *site, const struct code_point *point)
{
	site->variables = point->variables;
	site->types = point->types;
	site->unnumbered = "arguments have numbers only at a function's entry";
	if (point->lacks_scope)
		site->unnamed = "DWARF has no variables for this copy of the line";
}

struct error *source_list(struct lookup *lookup, const char *group)
{
	const struct probe_spec *spec = lookup->spec;
	bool is_line = probe_spec_is_line(spec);
	struct error *error;
	target_list targets;

	if (lookup->listed.count || (!is_line && !spec_may_be_inlined(spec)))
		return NULL;
	error = targets_resolve(lookup->context, spec, &targets);
	if (error && is_line)
		return error;
	/* A symbol that was not listed, such as that of a notrace function, is left out for a
	 * reason. */
	if (!error_drop(error) && targets.items->sites.items->numbering == NUMBERING_NONE &&
	    !spec->is_return && !spec->offset)
		lookup_listed_add(lookup, spec->name, group, spec->name);
	return NULL;
}
