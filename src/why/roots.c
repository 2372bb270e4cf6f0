#include "roots.h"

#include "ftctl/base/text.h"
#include "ftctl/probe/graph.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/probe/oversize.h"
#include "ftctl/probe/stand_in.h"

#define KINDS_HINT "name a system call, as in syscall:mount, or a kernel function, as in k:vfs_read"

struct planner {
	struct callees *callees;
	struct probe_context *context;
	struct plan *plan;
	root_list *roots;
};

static bool is_exit(const struct target *target)
{
	return target->is_return || target_syscall(target, "sys_exit_");
}

static struct error *function_add(struct planner *planner, struct root *root, uint64_t address)
{
	struct callee *callee = callee_at(planner->callees, address);

	if (!callee->symbol)
		return error_hint(error_new("the kernel hides its addresses, so the functions of a "
					    "chain would have no names"),
				  "run as root, with the sysctl kernel.kptr_restrict below 2");
	if (callee->result == RESULT_NONE)
		return error_hint(error_new("%s never returns an error code", callee->name),
				  "name a function that it calls, or one that calls it");
	vector_push(planner->context->arena, &root->functions, callee);
	return NULL;
}

static struct error *functions_find(struct planner *planner, const struct target *target,
				    struct root *root)
{
	const char *wrapper;
	kernel_symbol_list symbols;

	if (!root->is_syscall) {
		vector_each(site, &target->sites)
			TRY(function_add(planner, root, site->address));
		return NULL;
	}
	wrapper = stand_in_function(planner->context->arena, target);
	TRY(context_kernel_code(planner->context, wrapper, &symbols));
	if (!symbols.count)
		return error_new("the kernel has no function %s for that system call", wrapper);
	return function_add(planner, root, symbols.items->address);
}

/* The end that the user did not name, which has no fields and no filter. */
static struct error *other_resolve(struct planner *planner, const struct probe_spec *spec,
				   const struct target *named, struct probe_spec *other,
				   struct target **target)
{
	target_list targets;

	*other = *spec;
	other->filter = NULL;
	other->fields_end = other->fields_start;
	other->is_return = spec->kind->has_return && !spec->is_return;
	if (target_syscall_name(named))
		other->name =
			arena_printf(planner->context->arena, "syscalls:sys_%s_%s",
				     is_exit(named) ? "enter" : "exit", target_syscall_name(named));
	else if (named->from_glob)
		other->name = named->title;
	TRY(targets_resolve(planner->context, other, &targets));
	*target = targets.items;
	return NULL;
}

static struct error *probe_make(struct planner *planner, const struct probe_spec *spec,
				struct target *target, struct probe **probe)
{
	struct error *error;

	*probe = probe_new(planner->context, target);
	TRY(probe_fields_add(*probe, spec, false));
	error = probe_filter_add(*probe, spec);
	if (error && !is_exit(target) && error->source &&
	    text_after(error->source + error->column, "ret"))
		return error_hint(error,
				  "to choose by the result, use --error, as in --error EINVAL");
	return error;
}

static struct error *end_plan(struct planner *planner, struct probe *probe, struct end *end)
{
	struct plan *plan = planner->plan;
	struct probe_event *event = &end->event;

	end->shows_fields = probe->selects;
	probe->wants_twin = true;
	TRY(probe_plan(probe, plan, NULL, event));
	probe_event_record(plan, event, (struct arming){ plan->instance, event->phase },
			   plan_without_self(plan, event->name, NULL));
	event->view->recheck = NULL;
	event->twin_filter = NULL;
	twin_arm(plan, plan->instance, event);
	vector_push(plan->arena, &plan->events, (struct planned_event){ event->name, event->view });
	return NULL;
}

static struct error *ends_plan(struct planner *planner, struct root *root, struct probe *entry,
			       struct probe *exit)
{
	const char *name = root->is_syscall ? "ret" : "$retval";
	struct field_spec spec = { .expr = { name, name, name } };
	struct probe_field *result;

	if (!root->is_syscall)
		spec.type = word_type('x');
	TRY(probe_field_add(exit, &spec, true, &result));
	TRY(end_plan(planner, entry, &root->entry));
	TRY(end_plan(planner, exit, &root->exit));
	root->result = probe_field_name(result, &root->exit.event);
	return NULL;
}

static struct error *root_plan(void *state, const struct probe_spec *spec, struct target *target)
{
	struct planner *planner = state;
	struct arena *arena = planner->context->arena;
	const char *call = target_syscall_name(target);
	struct root *root = arena_init(arena, struct root, call ?: target->title, NULL, call);
	struct probe *named_probe, *other_probe;
	struct probe_spec other_spec;
	struct target *other;

	if (target->kind->is_event && !call)
		return error_hint(error_new("%s is no call, so it cannot fail", target->label),
				  KINDS_HINT);
	root->label = arena_printf(arena, "%s:%s", call ? "syscall" : "kprobe", root->title);
	if (vector_any(known, planner->roots, text_equal((*known)->label, root->label)))
		return error_hint(error_new("%s is named twice", root->label),
				  "name it once, and join the filters with ||");
	TRY(functions_find(planner, target, root));
	TRY(other_resolve(planner, spec, target, &other_spec, &other));
	TRY(probe_make(planner, spec, target, &named_probe));
	TRY(probe_make(planner, &other_spec, other, &other_probe));
	if (is_exit(target))
		TRY(ends_plan(planner, root, other_probe, named_probe));
	else
		TRY(ends_plan(planner, root, named_probe, other_probe));
	vector_push(arena, planner->roots, root);
	return NULL;
}

static struct error *spec_check(const struct probe_spec *spec)
{
	if (spec->kind->is_user || spec->kind->tracer || spec->head)
		return error_hint(error_new("cannot ask why %s fails", spec->source), KINDS_HINT);
	if (spec->offset || probe_spec_is_line(spec))
		return error_hint(error_new("only a whole function fails, and not a place in it"),
				  KINDS_HINT);
	return NULL;
}

struct error *roots_plan(struct callees *callees, struct plan *plan, const string_list *texts,
			 root_list *roots)
{
	struct probe_context *context = callees->context;
	struct planner planner = { callees, context, plan, roots };
	string_list names = { 0 };

	vector_each(text, texts) {
		struct probe_spec *spec = arena_make(context->arena, struct probe_spec);

		TRY(probe_spec_parse(context->arena, *text, spec));
		TRY(spec_check(spec));
		spec->needs_return = spec->kind->has_return;
		TRY(targets_each(context, spec, root_plan, &planner));
	}
	vector_each(root, roots)
		vector_each(function, &(*root)->functions)
			strings_add_once(context->arena, &names, (*function)->name);
	return graph_plan(context, plan, &names);
}
