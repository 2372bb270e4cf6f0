#include "tracers.h"

#include <inttypes.h>
#include <string.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "graph_settings.h"

#define MANY_FUNCTIONS 2000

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
	    (spec->module && spec->kind == PROBE_GRAPH))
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
	*pattern = spec->module
			   ? arena_printf(context->arena, "%s:mod:%s", spec->name, spec->module)
			   : spec->name;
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

struct error *tracers_plan(struct probe_context *context, struct plan *plan,
			   const probe_spec_list *specs, bool is_alone)
{
	bool is_graph = specs->items->kind == PROBE_GRAPH;
	const char *instance = plan->instance;
	string_list patterns = { 0 };
	size_t first[PHASE_COUNT];

	vector_each(spec, specs) {
		if (spec->kind != specs->items->kind)
			return error_new("func: and graph: cannot be used together: a buffer has "
					 "one tracer");
		TRY(pattern_make(context, spec, vector_push(plan->arena, &patterns, NULL)));
	}
	if (is_graph)
		TRY(graph_settings_borrow(context, plan, &patterns, is_alone, &instance));
	for (int phase = 0; phase < PHASE_COUNT; phase++)
		first[phase] = plan->steps[phase].count;
	vector_each(pattern, &patterns)
		list_append(plan, is_graph ? NULL : instance,
			    is_graph ? "set_graph_function" : "set_ftrace_filter", *pattern);
	if (is_graph && context->graph_depth)
		plan_set(plan, PHASE_DEFINE, NULL, "max_graph_depth",
			 arena_printf(plan->arena, "%" PRIu64, context->graph_depth));
	tracer_start(plan, instance, is_graph ? "function_graph" : "function");
	for (int phase = 0; phase < PHASE_COUNT; phase++)
		for (size_t i = first[phase]; i < plan->steps[phase].count; i++)
			plan->steps[phase].items[i].needs =
				is_graph ? FEATURE_GRAPH_TRACER : FEATURE_FUNCTION_TRACER;
	event_read(plan, is_graph ? "funcgraph_entry" : "function");
	if (is_graph)
		event_read(plan, "funcgraph_exit");
	return NULL;
}
