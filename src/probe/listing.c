#include "ftctl/probe/listing.h"

#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/symbols/usdt.h"
#include "resolvers.h"

struct search {
	struct probe_context *context;
	listed_probe_list *probes;
	struct map seen;
	const char *returns; /* "r" or "" */
};

static void found_add(struct search *search, struct listed_probe probe)
{
	if (map_get(&search->seen, probe.probe))
		return;
	map_put(search->context->arena, &search->seen, probe.probe, probe.probe);
	vector_push(search->context->arena, search->probes, probe);
}

static struct error *events_search(struct search *search, const char *pattern)
{
	struct arena *arena = search->context->arena;
	struct event_name wanted;
	event_name_list events;

	TRY(event_name_parse(arena, pattern, &wanted));
	TRY(catalog_events(search->context->catalog, arena, &events));
	vector_each(event, &events)
		if (text_matches(wanted.system, event->system) &&
		    text_matches(wanted.name, event->name))
			found_add(search, (struct listed_probe){
						  arena_printf(arena, "t:%s:%s", event->system,
							       event->name),
						  "tracepoint", event->system, event->name });
	return NULL;
}

static struct error *functions_search(struct search *search, const char *module,
				      const char *pattern)
{
	struct arena *arena = search->context->arena;
	const traceable_list *functions;

	TRY(catalog_traceable(search->context->catalog, &functions));
	vector_each(function, functions) {
		const char *home = function->module ?: "vmlinux";

		if (text_matches(pattern, function->name) && text_matches(module ?: "*", home) &&
		    !symbol_is_fragment(function->name))
			found_add(
				search,
				(struct listed_probe){
					function->module
						? arena_printf(arena, "k%s:%s:%s", search->returns,
							       home, function->name)
						: arena_printf(arena, "k%s:%s", search->returns,
							       function->name),
					"kprobe", home, function->name });
	}
	return NULL;
}

static const char *word_quoted(struct arena *arena, const char *word, const char *needy)
{
	return strpbrk(word, needy)
		       ? arena_printf(arena, strchr(word, '"') ? "'%s'" : "\"%s\"", word)
		       : word;
}

static struct error *usdt_search(struct search *search, const struct probe_spec *spec)
{
	struct arena *arena = search->context->arena;
	const char *path = word_quoted(arena, spec->file, BLANKS ":");
	user_file_list files;

	TRY(usdt_files_find(search->context, spec->file, &files));
	vector_each(file, &files) {
		struct usdt_notes notes = { 0 };

		usdt_read((*file)->elf, &notes);
		vector_each(problem, &notes.problems)
			context_note(search->context, "%s", *problem);
		vector_each(site, &notes.sites)
			if (usdt_site_matches(site, spec->name))
				found_add(search, (struct listed_probe){
							  arena_printf(arena, "usdt:%s:%s:%s", path,
								       site->provider, site->name),
							  "usdt", site->provider, site->name });
	}
	return NULL;
}

static struct error *file_search(struct search *search, const struct probe_spec *spec)
{
	struct arena *arena = search->context->arena;
	const char *path = word_quoted(arena, spec->file, BLANKS ":");
	struct user_file *file;

	TRY(context_file_named(search->context, spec->file, &file));
	vector_each(symbol, elf_symbols(file->elf)) {
		const char *name;

		if (symbol->kind > SYMBOL_IFUNC || symbol->old_version ||
		    symbol_is_fragment(symbol->name))
			continue;
		name = symbol_demangle(arena, symbol->name) ?: symbol->name;
		if (text_matches(spec->name, name) || text_matches(spec->name, symbol->name) ||
		    text_equal(spec->name, name))
			found_add(search,
				  (struct listed_probe){
					  arena_printf(arena, "u%s:%s:%s", search->returns, path,
						       word_quoted(arena, name, BLANKS)),
					  "uprobe", spec->file, name });
	}
	return NULL;
}

static int probe_compare(const void *left, const void *right)
{
	const struct listed_probe *a = left, *b = right;

	return strcmp(b->kind, a->kind) ?: strcmp(a->group, b->group) ?: strcmp(a->name, b->name);
}

/* "k:", "u:./app" and "sched:" mean all that is there. */
static const char *pattern_complete(struct arena *arena, const char *pattern)
{
	const char *rest;
	bool names_file = prefix_names_file(prefix_find(pattern, &rest));

	if (text_equal(pattern, "usdt:"))
		return "usdt:*:*";
	if (!*pattern || pattern[strlen(pattern) - 1] == ':')
		return arena_printf(arena, "%s*", pattern);
	if (names_file && !strchr(rest, ':'))
		return arena_printf(arena, "%s:*", pattern);
	return text_is_identifier(pattern) ? arena_printf(arena, "*%s*", pattern) : pattern;
}

struct error *probes_list(struct probe_context *context, const char *pattern,
			  listed_probe_list *probes)
{
	struct search search = { context, probes };
	struct probe_spec spec;

	*probes = (listed_probe_list){ 0 };
	pattern = pattern_complete(context->arena, text_trim(context->arena, pattern));
	TRY(probe_spec_parse(context->arena, pattern, &spec));
	if (spec.head || spec.source[spec.fields_start])
		return error_new("list takes a pattern, with no fields and no filter");
	search.returns = spec.is_return ? "r" : "";
	if (spec.kind == PROBE_USDT)
		TRY(usdt_search(&search, &spec));
	else if (spec.file)
		TRY(file_search(&search, &spec));
	else if (spec.kind == PROBE_EVENT)
		TRY(events_search(&search, spec.name));
	if (!spec.file && (spec.kind != PROBE_EVENT || !strpbrk(pattern, ":/")))
		TRY(functions_search(&search, spec.module, spec.name));
	vector_sort(probes, probe_compare);
	return NULL;
}

static const char *field_type(struct arena *arena, const struct event_field *field)
{
	const char *type = text_after(field->c_type, "__data_loc ") ?: text_after(field->c_type, "__rel_loc ") ?: field->c_type;

	return field->kind == VALUE_TEXT && !field->is_array ? "string" : text_trim(arena, type);
}

static const char *declaration(struct arena *arena, const struct type *type, const char *name)
{
	const char *spelling = type_spelling(arena, type);

	return arena_printf(arena, "%s%s%s", spelling, text_before(arena, spelling, "*") ? "" : " ",
			    name);
}

static const char *prototype_make(struct probe_context *context, const struct listed_probe *probe)
{
	struct type_source *types = context_kernel_types(context);
	struct arena *arena = context->arena;
	string_list parameters = { 0 };
	struct function function;

	if (!types->function_find(types, text_equal(probe->group, "vmlinux") ? NULL : probe->group,
				  probe->name, &function))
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

	*description = (struct probe_description){ 0 };
	TRY(probe_spec_parse(arena, probe->probe, &spec));
	TRY(targets_resolve(context, &spec, &targets));
	if (spec.kind == PROBE_EVENT) {
		TRY(target_event_type(context, targets.items));
		vector_each(field, &targets.items->type->shown)
			vector_push(
				arena, &description->fields,
				(struct listed_field){ (*field)->name, field_type(arena, *field) });
		return NULL;
	}
	site = targets.items->sites.items;
	description->unknown = site->unnamed;
	vector_each(variable, &site->variables)
		vector_push(
			arena, &description->fields,
			(struct listed_field){ variable->name,
					       variable->place.type
						       ? type_spelling(arena, variable->place.type)
						       : "?" });
	if (spec.kind == PROBE_KERNEL && !site->unnamed && !site->unnumbered)
		description->prototype = prototype_make(context, probe);
	return NULL;
}
