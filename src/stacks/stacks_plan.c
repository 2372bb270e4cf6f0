/* The steps that make the kernel record stacks, and what naming user frames needs. */
#include "ftctl/base/text.h"
#include "ftctl/probe/arm.h"
#include "ftctl/stacks/stacks.h"
#include "ftctl/tracefile/dat.h"
#include "returns.h"
#include "spaces.h"

/* As many as fit the kernel's limit for a fetch argument's length. */
#define PATH_PARTS 6
/* The file, its entry, the name's address and the name. Each further part is one more. */
#define FIRST_PART_DEPTH 4

static struct error *internal_plan(struct probe_context *context, struct plan *plan,
				   const char *text)
{
	struct probe_spec spec;
	struct probe_event event;
	struct target *target;
	struct probe *probe;
	struct arming where = { plan->instance, PHASE_ARM };

	TRY(target_resolve_one(context, text, &spec, &target));
	probe = probe_new(context, target);
	/* A tracepoint that the user has too needs an eprobe. */
	probe->must_define =
		!feature_is_absent(context->features, FEATURE_EPROBES) ||
		vector_any(other, &plan->events,
			   target->kind->is_event && event_name_equal(other->name, target->event));
	probe->kernel_decides = true;
	TRY(probe_fields_add(probe, &spec, false));
	TRY(probe_filter_add(probe, &spec));
	vector_each(field, &probe->fields)
		(*field)->needs_no_guard = true;
	TRY(probe_plan(probe, plan, NULL, &event));
	event.view->is_internal = true;
	probe_event_record(plan, &event, where, event.filter);
	vector_push(plan->arena, &plan->events, (struct planned_event){ event.name, event.view });
	return NULL;
}

/* Both see each new mapping of a file, but only the first sees mprotect(). 5.10 cannot probe it. */
static const char *mapping_function(struct probe_context *context)
{
	const traceable_list *functions;

	if (error_drop(catalog_traceable(context->catalog, &functions)) ||
	    vector_any(function, functions, text_equal(function->name, "perf_event_mmap")))
		return "perf_event_mmap";
	return "uprobe_mmap";
}

/* The fields are those of enum mapping_field. 4 is VM_EXEC. */
static struct error *spaces_plan(struct probe_context *context, struct plan *plan)
{
	const char *text = "vma->vm_start vma->vm_end vma->vm_pgoff "
			   "inode=vma->vm_file->f_inode->i_ino size=vma->vm_file->f_inode->i_size";
	const char *entry = "vma->vm_file->f_path.dentry";

	for (unsigned int part = 0; part < PATH_PARTS; part++) {
		const char *name = "d_name.name";

		/* A short name is in the entry itself, which saves a read. A wrong one finds no
		 * file. */
		if (FIRST_PART_DEPTH + part > fetch_depth_limit(context))
			name = "d_shortname.string";
		text = arena_printf(plan->arena, "%s part%u=%s->%s:string", text, part, entry,
				    name);
		entry = arena_printf(plan->arena, "%s->d_parent", entry);
	}
	TRY(internal_plan(context, plan,
			  arena_printf(plan->arena,
				       "k:%s %s if vma->vm_flags & 4 && vma->vm_file != 0",
				       mapping_function(context), text)));
	return internal_plan(context, plan, "t:task:task_newtask pid clone_flags");
}

static void kind_plan(struct plan *plan, const char *instance, const char *kind, const char *option,
		      struct buffer *notes)
{
	plan_set(plan, PHASE_INSTANCE, instance, "trace_options", option);
	vector_push(plan->arena, &plan->events,
		    (struct planned_event){
			    { "ftrace", arena_printf(plan->arena, "%s_stack", kind) } });
	if (notes)
		dat_notes_add(notes, NOTE_STACKS, kind);
}

void stacks_names_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
		       bool every_task)
{
	auto_error struct error *error = spaces_plan(context, plan);

	if (error)
		context_note(context, "user frames have names only while their process runs: %s",
			     error->message);
	stacks->names = spaces_new(context, every_task);
}

struct error *stacks_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
			  const char *instance, bool every_task, struct buffer *notes)
{
	if ((stacks->kernel || stacks->user) && plan->traces_functions)
		return error_hint(error_new("func: and graph: have no stacks"),
				  "use a kprobe: k:NAME");
	if (stacks->kernel) {
		kind_plan(plan, instance, "kernel", "stacktrace", notes);
		returns_define_first(plan, context->features);
	}
	if (!stacks->user)
		return NULL;
	if (feature_is_absent(context->features, FEATURE_USER_STACKS))
		context_note(context,
			     "user stacks will be empty: this kernel cannot record them (%s)",
			     feature_rows[FEATURE_USER_STACKS].option);
	kind_plan(plan, instance, "user", "userstacktrace", notes);
	if (!stacks->names)
		stacks_names_plan(stacks, context, plan, every_task);
	if (notes)
		user_names_note(plan->arena, stacks->names, notes);
	return NULL;
}
