/* The probes that tell how address spaces change. */
#include "ftctl/base/text.h"
#include "ftctl/probe/arm.h"
#include "ftctl/probe/stand_in.h"
#include "spaces.h"

/* As many as fit the kernel's limit for a fetch argument's length. */
#define PATH_PARTS 6
/* The file, its entry, the name's address and the name. Each further part is one more. */
#define FIRST_PART_DEPTH 4

#define ROW_LIMIT 4

struct row {
	const char *title, *text;
};

static struct error *probe_make(struct probe_context *context, const char *text, const char *title,
				struct probe **probe)
{
	struct probe_spec spec;
	struct target *target;

	TRY(target_resolve_one(context, text, &spec, &target));
	target->title = title;
	*probe = probe_new(context, target);
	(*probe)->kernel_decides = (*probe)->selects = true;
	/* The user may trace the tracepoint itself. */
	(*probe)->must_define = target->kind->is_event;
	TRY(probe_fields_add(*probe, &spec, false));
	TRY(probe_filter_add(*probe, &spec));
	vector_each(field, &(*probe)->fields)
		(*field)->needs_no_guard = true;
	return NULL;
}

/* Both see each new mapping of a file, but only the first sees others, and mprotect(). 5.10 cannot
 * probe it. */
static const char *mapping_function(struct probe_context *context)
{
	return function_takes_kprobe(context, "perf_event_mmap") ? "perf_event_mmap"
								 : "uprobe_mmap";
}

/* 4 is VM_EXEC, and 0x40000 VM_DONTEXPAND, which the vDSO has. */
static const char *mapping_probe(struct probe_context *context)
{
	const char *text = "vma->vm_start vma->vm_end vma->vm_pgoff vma->vm_file "
			   "inode=vma->vm_file->f_inode->i_ino size=vma->vm_file->f_inode->i_size";
	const char *entry = "vma->vm_file->f_path.dentry";
	struct arena *arena = context->arena;

	for (unsigned int part = 0; part < PATH_PARTS; part++) {
		const char *name = "d_name.name";

		/* A short name is in the entry itself, which saves a read. A wrong one finds no
		 * file. */
		if (FIRST_PART_DEPTH + part > fetch_depth_limit(context))
			name = "d_shortname.string";
		text = arena_printf(arena, "%s part%u=%s->%s:string", text, part, entry, name);
		entry = arena_printf(arena, "%s->d_parent", entry);
	}
	return arena_printf(arena, "k:%s %s if vma->vm_flags & 4 && !(vma->vm_flags & 0x40000)",
			    mapping_function(context), text);
}

/* Plans all of the rows, or none. */
static struct error *rows_plan(struct probe_context *context, struct plan *plan,
			       const char *instance, const struct row rows[ROW_LIMIT])
{
	struct probe *probes[ROW_LIMIT];
	size_t count = 0;

	for (; count < ROW_LIMIT && rows[count].text; count++)
		TRY(probe_make(context, rows[count].text, rows[count].title, &probes[count]));
	for (size_t i = 0; i < count; i++) {
		struct probe_event event;

		TRY(probe_plan(probes[i], plan, NULL, &event));
		event.view->is_internal = true;
		event.view->instance = instance;
		probe_event_record(plan, &event, (struct arming){ instance, PHASE_ARM },
				   event.filter);
		vector_push(plan->arena, &plan->events,
			    (struct planned_event){ event.name, event.view });
	}
	return NULL;
}

struct error *spaces_plan(struct probe_context *context, struct plan *plan, const char *instance)
{
	const struct row rows[ROW_LIMIT] = {
		{ EVENT_MAPPING, mapping_probe(context) },
		{ EVENT_VDSO, "k:_install_special_mapping addr len if spec->name == \"[vdso]\"" },
		{ EVENT_NEW_TASK, "k:wake_up_new_task p->pid p->tgid" },
		{ EVENT_EXIT, "k:do_exit" },
	};

	TRY(feature_require(context->features, FEATURE_KPROBES, "following mappings"));
	return rows_plan(context, plan, instance, rows);
}

struct error *spaces_execs_plan(struct probe_context *context, struct plan *plan,
				const char *instance)
{
	static const struct row rows[ROW_LIMIT] = {
		{ EVENT_EXEC, "t:sched:sched_process_exec filename" },
		{ EVENT_FORK, "t:sched:sched_process_fork child_pid" },
		{ EVENT_EXIT, "t:sched:sched_process_exit pid" },
	};

	TRY(feature_require(context->features, FEATURE_EPROBES, "following exec()"));
	return rows_plan(context, plan, instance, rows);
}
