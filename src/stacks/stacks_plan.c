/* The steps that make the kernel record stacks. */
#include <unistd.h>

#include "copies.h"
#include "copy_plan.h"
#include "ftctl/base/text.h"
#include "ftctl/event/interrupts.h"
#include "ftctl/tracefile/dat.h"
#include "returns.h"
#include "spaces.h"

/* An event and the kernel's own record of its user stack take at least this. */
#define EVENT_BYTES_MIN 64

static void kind_plan(struct plan *plan, const char *instance, const char *kind, const char *option)
{
	plan_set(plan, PHASE_INSTANCE, instance, "trace_options", option);
	vector_push(plan->arena, &plan->events,
		    (struct planned_event){
			    { "ftrace", arena_printf(plan->arena, "%s_stack", kind) } });
}

static enum spaces_sight execs_plan(struct stacks *stacks, struct probe_context *context,
				    struct plan *plan, const char *instance)
{
	auto_error struct error *error = spaces_execs_plan(context, plan, instance);

	if (!error)
		return SEES_EXECS;
	context_note(
		context,
		"user frames may have wrong names after an exec() that keeps the task's name: %s",
		error->message);
	/* A command starts as a copy of ftctl, and nothing would replace those mappings. */
	stacks->command_pid = NULL;
	return SEES_NOTHING;
}

void stacks_names_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
		       bool every_task)
{
	auto_error struct error *error = NULL;
	const char *instance = plan->instance;
	enum spaces_sight sight = SEES_MAPPINGS;

	/* A flood of copies must not push out a mapping, which all later stacks need. */
	if (plan->copy_instance)
		instance = plan_service_add(plan, "maps");
	error = spaces_plan(context, plan, instance);
	if (error) {
		context_note(context, "user frames have names only while their process runs: %s",
			     error->message);
		sight = execs_plan(stacks, context, plan, instance);
	}
	stacks->names = spaces_new(context, every_task, sight);
}

static bool has_stack_at(const struct plan *plan, bool is_kprobe)
{
	return vector_any(event, &plan->events,
			  event->view && !event->view->is_internal && !event->view->lacks_stacks &&
				  event->view->is_kprobe == is_kprobe);
}

/* Returns whether they are. */
static bool stacks_are_copied(struct stacks *stacks, struct probe_context *context,
			      struct plan *plan, const char *instance)
{
	auto_error struct error *error = copies_plan(stacks, context, plan, instance);

	if (!error)
		return true;
	if (feature_is_absent(context->features, FEATURE_USER_STACKS))
		context_note(
			context,
			"user stacks will be empty: this kernel cannot record them (%s), and %s",
			feature_rows[FEATURE_USER_STACKS].option, error->message);
	else if (!stacks->lacks_user_records)
		context_note(context, "user stacks follow frame pointers, for 8 frames: %s",
			     error->message);
	if (!kprobes_have_user_stacks(arch_host()) && has_stack_at(plan, true))
		context_note(context,
			     "user stacks at kprobes will be empty: the kernel records none there, "
			     "and %s",
			     error->message);
	return false;
}

static void user_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
		      const char *instance, bool every_task, struct buffer *notes)
{
	uint64_t limit = stacks->ring_bytes / EVENT_BYTES_MIN * sysconf(_SC_NPROCESSORS_CONF);
	bool is_copied;

	stacks->lacks_user_records =
		feature_is_absent(context->features, FEATURE_USER_STACKS) ||
		(!kprobes_have_user_stacks(arch_host()) && !has_stack_at(plan, false));
	is_copied = stacks_are_copied(stacks, context, plan, instance);
	kind_plan(plan, instance, "user", "userstacktrace");
	if (!stacks->names)
		stacks_names_plan(stacks, context, plan, every_task);
	if (!is_copied) {
		if (notes)
			user_names_note(plan->arena, stacks->names, notes);
		return;
	}
	/* Some stack record must follow each event, to say where its copy ends. */
	if (stacks->lacks_user_records && !stacks->kernel)
		kind_plan(plan, instance, "kernel", "stacktrace");
	for (size_t i = 0; !every_task && i < plan->services.count; i++)
		vector_push(plan->arena, &plan->also_limited, plan->services.items[i]);
	if (notes)
		stacks->noted = noted_stacks_new(plan->arena, notes);
	stacks->copies = copies_new(plan->arena, stacks->names, stacks->noted, limit ?: UINT64_MAX);
}

struct error *stacks_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
			  const char *instance, bool every_task, struct buffer *notes)
{
	if ((stacks->kernel || stacks->user) && plan->traces_functions)
		return error_hint(error_new("func: and graph: have no stacks"),
				  "use a kprobe: k:NAME");
	if (stacks->kernel) {
		TRY(returns_check(context, plan, instance));
		kind_plan(plan, instance, "kernel", "stacktrace");
		returns_define_first(plan, context->features);
	}
	if (stacks->user)
		user_plan(stacks, context, plan, instance, every_task, notes);
	if (notes && stacks->kernel)
		dat_notes_add(notes, NOTE_STACKS, "kernel");
	if (notes && stacks->user)
		dat_notes_add(notes, NOTE_STACKS, "user");
	return NULL;
}
