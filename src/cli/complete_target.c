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
		const char *name = arena_printf(arena, "%s:%s", event.system, event.name);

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

static listed_probe_list file_probes(struct completion *completion, const char *prefix,
				     const char *file)
{
	const char *quote = !strchr(file, '"') ? "\"" : !strchr(file, '\'') ? "'" : "";
	listed_probe_list probes = { 0 };

	error_drop(probes_list(
		&completion->session->context,
		arena_printf(completion->arena, "%s%s%s%s:*", prefix, quote, file, quote),
		&probes));
	return probes;
}

static file_place_list process_places(struct completion *completion)
{
	pid_t pid = completion->session->context.pid;
	file_place_list places = { 0 };

	if (pid)
		error_drop(process_files(completion->arena, pid, &places));
	return places;
}

static void usdt_offer(struct completion *completion, const char *at, const char *file)
{
	listed_probe_list probes = file_probes(completion, "usdt:", file);

	vector_each(probe, &probes) {
		const char *name =
			arena_printf(completion->arena, "%s:%s", probe->group, probe->name);

		offer(completion, at, text_after(name, at) ? name : probe->name, NULL);
	}
}

void offer_usdt_probes(struct completion *completion, const char *at, const char *file)
{
	file_place_list places = process_places(completion);

	if (!text_equal(file, "*"))
		usdt_offer(completion, at, file);
	else
		vector_each(place, &places)
			usdt_offer(completion, at, place->name);
}

/* A C++ name stands for all its overloads, until its parameters are begun. */
static void functions_offer(struct completion *completion, const char *at, const char *file)
{
	listed_probe_list probes = file_probes(completion, "u:", file);

	vector_each(probe, &probes) {
		const char *name = probe->name, *open = strchr(name, '(');

		if (open && open > name && !strchr(at, '(') && !text_after(open, "()("))
			name = arena_strndup(completion->arena, name, open - name);
		if (strchr(name, ' ') && strcspn(name, " ") < strcspn(name, "(<"))
			name = arena_printf(completion->arena, "\"%s\"", probe->name);
		offer(completion, at, name, NULL);
	}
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
static void file_target_offer(struct completion *completion, const char *at,
			      void (*places_offer)(struct completion *completion, const char *at,
						   const char *file))
{
	struct probe_spec spec;

	for (const char *colon = at; (colon = strchr(colon, ':')); colon++) {
		const char *place =
			arena_printf(completion->arena, "u:%.*s:*", (int)(colon - at), at);

		if (!error_drop(probe_spec_parse(completion->arena, place, &spec)) &&
		    text_equal(spec.name, "*"))
			places_offer(completion, colon + 1, spec.file);
	}
	if (!completion->candidates.count)
		files_offer(completion, at);
}

static void system_calls_offer(struct completion *completion, const char *at)
{
	event_name_list events = { 0 };

	error_drop(catalog_match(completion->session->context.catalog,
				 (struct event_name){ "syscalls", "sys_enter_*" }, &events));
	vector_each(event, &events)
		offer(completion, at, text_after(event->name, "sys_enter_"), NULL);
}

static void prefixed_offer(struct completion *completion, const struct prefix *prefix,
			   const char *at)
{
	if (prefix->stem)
		system_calls_offer(completion, at);
	else if (prefix->kind == PROBE_EVENT)
		offer_events(completion, at);
	else if (prefix_names_file(prefix))
		file_target_offer(completion, at,
				  prefix->kind == PROBE_USER ? functions_offer : offer_usdt_probes);
	else
		offer_kernel_functions(completion, at);
}

static bool command_takes(const struct command *command, const struct prefix *prefix)
{
	if (prefix->kind >= PROBE_FUNCTION)
		return command == &command_trace || command == &command_record;
	return !prefix->stem || command != &command_run;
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
	for (prefix = prefixes; prefix->full; prefix++)
		if (command_takes(completion->command, prefix))
			offer_open(completion, at,
				   text_after(prefix->brief, at) && !is_script ? prefix->brief
									       : prefix->full,
				   prefix->description);
	if (!is_script)
		offer_events(completion, at);
}
