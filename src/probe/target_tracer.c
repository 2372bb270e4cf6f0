/*
 * The function tracer and the call-graph tracer. They define no event: a list gets the patterns,
 * and the buffer gets the tracer. So 'func:ext4:ext4_*' becomes
 *
 *   ext4_*:mod:ext4  to set_ftrace_filter
 *   ftctl's own pid  to set_ftrace_notrace_pid
 *   function         to current_tracer
 */
#include "target_tracer.h"

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/graph.h"
#include "graph_settings.h"

#define MANY_FUNCTIONS 2000

struct tracer {
	const char *name; /* for current_tracer */
	const char *list; /* the file that takes its patterns */
	enum feature needs;
	const char *event, *exit_event; /* of the system ftrace; the second may be NULL */
	bool is_graph; /* its list is at the top level, takes no module, and comes with a depth */
};

/* The pattern in the kernel's spelling, once it is known to match. */
static struct error *pattern_make(struct probe_context *context, const struct probe_spec *spec,
				  const char **pattern)
{
	struct suggestions suggestions = { .wanted = spec->name };
	const traceable_list *traceable;
	size_t count = 0;

	if (spec->source[spec->fields_start] || spec->offset || spec->is_return)
		return error_hint(
			error_new("the function tracer has no fields, filters or offsets"),
			"use a kprobe: k:%s", spec->name);
	if (strchr(spec->name, ':') || strspn(spec->name, "!0123456789") ||
	    (spec->module && spec->kind->tracer->is_graph))
		return error_new("'%s' is not the name of a function",
				 strchr(spec->source, ':') + 1);
	TRY(catalog_traceable(context->catalog, &traceable));
	vector_each(function, traceable)
		count += text_matches(spec->name, function->name) &&
			 (!spec->module || text_matches(spec->module, function->module ?: ""));
	if (!count) {
		vector_each(function, traceable)
			suggest_offer(&suggestions, function->name);
		return suggest_hint(
			error_new("cannot find a function like %s to trace", spec->name),
			&suggestions);
	}
	if (count > MANY_FUNCTIONS)
		context_note(context, "%s matches %zu functions, and will slow the machine",
			     spec->name, count);
	*pattern = spec->name;
	if (spec->module)
		*pattern = arena_printf(context->arena, "%s:mod:%s", spec->name, spec->module);
	return NULL;
}

static void list_append(struct plan *plan, const char *instance, const char *file, const char *text)
{
	plan_add(plan, PHASE_DEFINE,
		 (struct step){ STEP_APPEND, instance, file, text,
				.subject = arena_printf(plan->arena, "add %s to %s", text, file) });
}

static void tracer_start(struct plan *plan, const char *instance, const char *tracer)
{
	plan->traces_functions = true;
	plan->function_instance = instance;
	if (plan->own_pid)
		list_append(plan, instance, "set_ftrace_notrace_pid",
			    arena_printf(plan->arena, "%d", plan->own_pid));
	plan_set(plan, PHASE_ARM, instance, "current_tracer", tracer);
}

static void event_read(struct plan *plan, const char *name)
{
	vector_push(plan->arena, &plan->events, (struct planned_event){ { "ftrace", name } });
}

/* On some kernels an instance's option is the top level's, so that is borrowed and set too. */
static void arguments_ask(struct plan *plan, const char *instance)
{
	plan_set(plan, PHASE_DEFINE, NULL, GRAPH_ARGUMENTS_FILE, "1");
	if (instance)
		plan_set(plan, PHASE_DEFINE, instance, GRAPH_ARGUMENTS_FILE, "1");
}

/* With the option funcgraph-retaddr, which is not ours to set, entries are of another type. */
static void entries_with_callers_read(struct probe_context *context, struct plan *plan)
{
	struct kernel_files *files = context->catalog->files;
	char *format;

	if (!error_drop(files->read(files, plan->arena, "events/ftrace/fgraph_retaddr_entry/format",
				    &format)))
		event_read(plan, "fgraph_retaddr_entry");
}

struct error *tracers_plan(struct probe_context *context, struct plan *plan,
			   const probe_spec_list *specs, bool is_alone)
{
	const struct tracer *tracer = specs->items->kind->tracer;
	const char *instance = plan->instance;
	string_list patterns = { 0 };
	size_t first[PHASE_COUNT];

	assert(tracer);
	vector_each(spec, specs) {
		if (spec->kind->tracer != tracer)
			return error_new("func: and graph: cannot be used together: a buffer has "
					 "one tracer");
		TRY(pattern_make(context, spec, vector_push(plan->arena, &patterns, NULL)));
	}
	if (tracer->is_graph)
		TRY(graph_settings_borrow(context, plan, &patterns, is_alone, &instance));
	for (int phase = 0; phase < PHASE_COUNT; phase++)
		first[phase] = plan->steps[phase].count;
	vector_each(pattern, &patterns)
		list_append(plan, tracer->is_graph ? NULL : instance, tracer->list, *pattern);
	if (tracer->is_graph && context->graph_depth)
		plan_set(plan, PHASE_DEFINE, NULL, "max_graph_depth",
			 arena_printf(plan->arena, "%" PRIu64, context->graph_depth));
	if (tracer->is_graph && graph_has_arguments(context))
		arguments_ask(plan, instance);
	tracer_start(plan, instance, tracer->name);
	for (int phase = 0; phase < PHASE_COUNT; phase++)
		for (size_t i = first[phase]; i < plan->steps[phase].count; i++)
			plan->steps[phase].items[i].needs = tracer->needs;
	event_read(plan, tracer->event);
	if (tracer->exit_event)
		event_read(plan, tracer->exit_event);
	if (tracer->is_graph)
		entries_with_callers_read(context, plan);
	return NULL;
}

struct error *graph_plan(struct probe_context *context, struct plan *plan,
			 const string_list *functions)
{
	probe_spec_list specs = { 0 };

	vector_each(name, functions)
		vector_push(plan->arena, &specs,
			    (struct probe_spec){ *name, &kind_graph_tracer, .name = *name,
						 .fields_start = strlen(*name) });
	assert(specs.items);
	return tracers_plan(context, plan, &specs, false);
}

const struct probe_kind kind_function_tracer = {
	.noun = "a function",
	.example = "k:vfs_read",
	.names_function = true,
	.tracer = &(const struct tracer){ "function", "set_ftrace_filter", FEATURE_FUNCTION_TRACER,
					  "function" },
};

const struct probe_kind kind_graph_tracer = {
	.noun = "a function",
	.example = "k:vfs_read",
	.names_function = true,
	.tracer = &(const struct tracer){ "function_graph", "set_graph_function",
					  FEATURE_GRAPH_TRACER, "funcgraph_entry", "funcgraph_exit",
					  .is_graph = true },
};
