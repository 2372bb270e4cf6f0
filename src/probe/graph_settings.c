#include "graph_settings.h"

#include "ftctl/base/text.h"
#include "ftctl/kernel/trigger.h"
#include "ftctl/plan/borrow.h"

/* A file's first line that is no comment, and "" if it has none. */
static const char *setting_read(struct probe_context *context, const char *path)
{
	struct kernel_files *files = context->catalog->files;
	string_list lines;
	char *text = "";

	error_drop(files->read(files, context->arena, path, &text));
	lines = trigger_lines(context->arena, text);
	return lines.count && !text_equal(*lines.items, "no pid") ? *lines.items : "";
}

static struct error *unused_require(struct probe_context *context, const char *path,
				    const char *idle)
{
	const char *value = setting_read(context, path);

	if (!*value || text_equal(value, idle))
		return NULL;
	return error_hint(error_new("a call graph needs settings that all tracers share, and "
				    "somebody has %s in %s",
				    value, path),
			  "`ftctl doctor` shows who is tracing; func: and kr: need nothing shared");
}

static void old_setting_add(struct probe_context *context, old_setting_list *borrowed,
			    const char *file)
{
	const char *value = setting_read(context, file), *chosen = strchr(value, '[');

	/* "[local] global counter", or "7 (expanded: 1408)". */
	value = chosen ? chosen + 1 : text_last_part(value, ' ');
	value = arena_strndup(context->arena, value, strcspn(value, "])"));
	vector_push(context->arena, borrowed, (struct old_setting){ file, value });
}

static struct error *shared_require(struct probe_context *context)
{
	struct kernel_files *files = context->catalog->files;
	string_list instances = { 0 };

	TRY(unused_require(context, "set_graph_function", ""));
	TRY(unused_require(context, "set_graph_notrace", ""));
	TRY(unused_require(context, "max_graph_depth", "0"));
	TRY(unused_require(context, "tracing_thresh", "0"));
	TRY(files->list(files, context->arena, "instances", &instances));
	vector_push(context->arena, &instances, NULL);
	vector_each(instance, &instances) {
		const char *path = instance_path(context->arena, *instance, "current_tracer");

		if (text_equal(setting_read(context, path), "function_graph"))
			TRY(unused_require(context, path, ""));
	}
	return NULL;
}

static struct error *buffer_require(struct probe_context *context)
{
	static const char *const lists[] = { "set_event", "set_ftrace_filter", "set_ftrace_notrace",
					     "set_ftrace_pid", "set_ftrace_notrace_pid" };
	struct kernel_files *files = context->catalog->files;
	string_list cpus = { 0 };
	uint64_t entries = 0;

	TRY(unused_require(context, "current_tracer", "nop"));
	for (size_t i = 0; i < ARRAY_COUNT(lists); i++)
		TRY(unused_require(context, lists[i], ""));
	TRY(files->list(files, context->arena, "per_cpu", &cpus));
	vector_each(cpu, &cpus) {
		const char *path = arena_printf(context->arena, "per_cpu/%s/stats", *cpu);

		entries += number_after(setting_read(context, path), "entries:");
	}
	if (entries && !context->force)
		return error_hint(
			error_new("on this kernel a call graph empties the top-level "
				  "buffer, which holds %" PRIu64 " unread event%s",
				  entries, text_plural(entries)),
			"read them with `ftctl stream --no-follow`, or drop them with --force");
	if (entries)
		context_note(context,
			     "dropping the %" PRIu64 " unread event%s of the top-level buffer",
			     entries, text_plural(entries));
	return NULL;
}

bool graph_has_arguments(struct probe_context *context)
{
	return feature_is_present(context->features, FEATURE_GRAPH_ARGUMENTS) &&
	       context_kernel_types(context);
}

static void note_plan(struct probe_context *context, struct plan *plan, old_setting_list borrowed)
{
	struct step step = { STEP_DEFINE, .file = "dynamic_events",
			     .event = { plan->group, BORROW_NOTE_STEM },
			     .subject = "note the settings that a call graph borrows",
			     .needs = FEATURE_KPROBES };

	if (!feature_is_absent(context->features, FEATURE_SYNTHETIC)) {
		plan_borrow(plan, borrowed);
		return;
	}
	step.text = arena_printf(plan->arena, "p:%s/%s %s", step.event.system, step.event.name,
				 borrow_note_probe_make(plan->arena, &borrowed));
	plan->borrowed = borrowed;
	plan_add(plan, PHASE_INSTANCE, step);
}

struct error *graph_settings_borrow(struct probe_context *context, struct plan *plan,
				    const string_list *patterns, bool is_alone,
				    const char **instance)
{
	static const char *const of_buffer[] = { "tracing_on",	   "trace_clock",
						 "buffer_size_kb", "options/function-fork",
						 "set_ftrace_pid", "set_ftrace_notrace_pid",
						 "current_tracer" };
	old_setting_list borrowed = { 0 };

	TRY(shared_require(context));
	vector_each(pattern, patterns)
		vector_push(context->arena, &borrowed,
			    (struct old_setting){ GRAPH_LIST_FILE,
						  arena_printf(context->arena, "!%s", *pattern) });
	old_setting_add(context, &borrowed, "max_graph_depth");
	if (graph_has_arguments(context))
		old_setting_add(context, &borrowed, GRAPH_ARGUMENTS_FILE);
	if (feature_is_present(context->features, FEATURE_INSTANCE_GRAPH)) {
		note_plan(context, plan, borrowed);
		return NULL;
	}
	TRY(buffer_require(context));
	for (size_t i = 0; i < ARRAY_COUNT(of_buffer); i++)
		old_setting_add(context, &borrowed, of_buffer[i]);
	note_plan(context, plan, borrowed);
	plan->buffers.count -= is_alone;
	plan_buffer_add(plan, NULL);
	*instance = NULL;
	return NULL;
}
