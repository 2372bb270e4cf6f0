/* Completes the first part of a probe. */
#include "complete.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/listing.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/symbols/process.h"

/* Subsystems first. A name alone works too, and is offered where nothing else fits. */
void offer_events(struct completion *completion, const char *at)
{
	const char *separator = strpbrk(at, ":/"), *last = "";
	const char *system = separator ? arena_strndup(completion->arena, at, separator - at) : "";
	event_name_list events = { 0 };

	error_drop(
		catalog_events(completion->session->context.catalog, completion->arena, &events));
	vector_each(event, &events) {
		if (separator && text_equal(event->system, system))
			offer(completion, separator + 1, event->name, NULL);
		if (!separator && !text_equal(event->system, last))
			offer_open(completion, at,
				   arena_printf(completion->arena, "%s:", event->system), NULL);
		last = event->system;
	}
	if (!completion->candidates.count && !separator)
		vector_each(event, &events)
			offer(completion, at, event->name, event->system);
}

void offer_defined_probes(struct completion *completion, const char *at)
{
	struct arena *arena = completion->arena;
	definition_list definitions = { 0 };

	error_drop(catalog_definitions(completion->session->context.catalog, arena, &definitions));
	vector_each(definition, &definitions) {
		struct event_name event = definition->event;
		const char *name = event_name_text(arena, event);

		if (!objtrace_owns(event))
			offer(completion, at, text_after(name, at) ? name : event.name, NULL);
	}
}

void offer_kernel_functions(struct completion *completion, const char *at)
{
	const char *colon = strchr(at, ':'), *name = colon ? colon + 1 : at, *last = "";
	const char *module = colon ? arena_strndup(completion->arena, at, colon - at) : NULL;
	const traceable_list *functions;

	if (error_drop(catalog_traceable(completion->session->context.catalog, &functions)))
		return;
	vector_each(function, functions) {
		if (text_after(function->name, name) && !symbol_is_fragment(function->name) &&
		    (!module || text_equal(module, function->module ?: "vmlinux")))
			offer(completion, name, function->name, NULL);
		if (module || !function->module || text_equal(function->module, last))
			continue;
		last = function->module;
		offer_open(completion, at, arena_printf(completion->arena, "%s:", last), NULL);
	}
}

/* What the prefix's kind lists: in that file, if there is one. */
static listed_probe_list probes_find(struct completion *completion, const struct prefix *prefix,
				     const char *file)
{
	const char *pattern = prefix->full;
	listed_probe_list probes = { 0 };

	if (file) {
		const char *quote = strchr(file, '"') ? "'" : "\"";

		if (strchr(file, *quote))
			quote = "";
		pattern = arena_printf(completion->arena, "%s%s%s%s:", pattern, quote, file, quote);
	}
	error_drop(probes_list(&completion->session->context, pattern, &probes));
	return probes;
}

static file_place_list process_places(struct completion *completion)
{
	file_place_list places = { 0 };

	error_drop(context_process_files(&completion->session->context, &places));
	return places;
}

/* As GROUP:NAME, or as NAME alone once what was typed rules that out. */
static void markers_offer(struct completion *completion, const char *at, listed_probe_list probes)
{
	vector_each(probe, &probes) {
		const char *name =
			arena_printf(completion->arena, "%s:%s", probe->group, probe->name);

		offer(completion, at, text_after(name, at) ? name : probe->name, NULL);
	}
}

/* A C++ name stands for all its overloads, until its parameters are begun. */
static void functions_offer(struct completion *completion, const char *at, listed_probe_list probes)
{
	vector_each(probe, &probes) {
		const char *name = probe->name, *open = strchr(name, '(');

		if (open && open > name && !strchr(at, '(') && !text_after(open, "()("))
			name = arena_strndup(completion->arena, name, open - name);
		if (strchr(name, ' ') && strcspn(name, " ") < strcspn(name, "(<"))
			name = arena_printf(completion->arena, "\"%s\"", probe->name);
		offer(completion, at, name, NULL);
	}
}

static void file_places_offer(struct completion *completion, const struct prefix *prefix,
			      const char *at, const char *file)
{
	file_place_list places = process_places(completion);

	if (prefix->kind->names_function)
		functions_offer(completion, at, probes_find(completion, prefix, file));
	else if (!text_equal(file, "*"))
		markers_offer(completion, at, probes_find(completion, prefix, file));
	else
		vector_each(place, &places)
			markers_offer(completion, at, probes_find(completion, prefix, place->name));
}

void offer_usdt_probes(struct completion *completion, const char *at, const char *file)
{
	file_places_offer(completion, prefix_of_kind(&kind_usdt, false), at, file);
}

static void files_offer(struct completion *completion, const char *at)
{
	file_place_list places = process_places(completion);

	offer_files(completion, at, true, ":");
	vector_each(place, &places)
		offer_open(completion, at, arena_printf(completion->arena, "%s:", place->name),
			   NULL);
	if (*at && !strchr(at, '/'))
		offer_programs(completion, at, ":");
}

/* A path can hold colons, so the parser says where it ends. */
static void file_target_offer(struct completion *completion, const struct prefix *prefix,
			      const char *at)
{
	struct probe_spec spec;

	for (const char *colon = at; (colon = strchr(colon, ':')); colon++) {
		const char *place =
			arena_printf(completion->arena, "u:%.*s:*", (int)(colon - at), at);

		if (!error_drop(probe_spec_parse(completion->arena, place, &spec)) &&
		    text_equal(spec.name, "*"))
			file_places_offer(completion, prefix, colon + 1, spec.file);
	}
	if (!completion->candidates.count)
		files_offer(completion, at);
}

/* A shorthand leaves out the start that its names share. */
static void names_offer(struct completion *completion, const struct prefix *prefix, const char *at)
{
	listed_probe_list probes = probes_find(completion, prefix, NULL);
	const char *shared = text_last_part(prefix->stem ?: "", ':');

	vector_each(probe, &probes)
		offer(completion, at, text_skip(probe->name, shared), NULL);
}

static void prefixed_offer(struct completion *completion, const struct prefix *prefix,
			   const char *at)
{
	if (prefix->kind->is_user)
		file_target_offer(completion, prefix, at);
	else if (prefix->kind == &kind_kprobe || prefix->kind->tracer)
		offer_kernel_functions(completion, at);
	else if (prefix->kind->is_event && !prefix->stem)
		offer_events(completion, at);
	else
		names_offer(completion, prefix, at);
}

static bool command_takes(const struct command *command, const struct prefix *prefix)
{
	if (prefix->kind->tracer)
		return command == &command_trace || command == &command_record;
	return command != &command_run || (prefix->kind->in_scripts && !prefix->stem);
}

void offer_targets(struct completion *completion, const char *at)
{
	bool is_script = completion->command == &command_run;
	const char *rest;
	const struct prefix *prefix = prefix_find(at, &rest);

	if (prefix) {
		prefixed_offer(completion, prefix, rest);
		return;
	}
	for (prefix = prefixes; prefix->full; prefix++) {
		bool is_brief = !is_script && text_after(prefix->brief, at);

		if (command_takes(completion->command, prefix))
			offer_open(completion, at, is_brief ? prefix->brief : prefix->full,
				   prefix->description);
	}
	if (!is_script)
		offer_events(completion, at);
}
