#include "ftctl/request/task_table.h"

#include "ftctl/base/cgroup.h"
#include "ftctl/base/file.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/probe/probe.h"
#include "ftctl/symbols/process.h"

#define GENERATION_SIZE 32768

#define CREDENTIALS_PROBE "k:commit_creds uid=new->uid.val"
#define PLACEMENT_PROBE "k:wake_up_new_task pid=p->pid id=p->cgroups->dfl_cgrp->kn->id"

struct task {
	struct task_facts facts;
	uint64_t read_ts; /* when /proc said so; or 0 */
	uint64_t changed_ts, moved_ts;
	/* Of a process: where all its threads last went. Each learns that when it is next used. */
	uint64_t all_moved_ts;
	const char *all_cgroup;
};

static struct error *probe_define(struct probe_context *context, struct plan *plan,
				  const char *text, struct event_name *name)
{
	size_t first = plan->steps[PHASE_DEFINE].count, probe_count = plan->probe_count;
	struct probe_event event;
	struct probe_spec spec;
	struct target *target;
	struct probe *probe;

	TRY(feature_require(context->features, FEATURE_KPROBES, "that"));
	if (!context_kernel_types(context))
		return error_new("%s", context->kernel_types_problem);
	TRY(target_resolve_one(context, text, &spec, &target));
	probe = probe_new(context, target);
	probe->is_unread = true;
	TRY(probe_fields_add(probe, &spec, false));
	TRY(probe_plan(probe, plan, NULL, &event));
	for (size_t i = first; i < plan->steps[PHASE_DEFINE].count; i++)
		plan->steps[PHASE_DEFINE].items[i].is_twin = true;
	plan->probe_count = probe_count;
	*name = event.name;
	return NULL;
}

struct error *task_table_plan(struct probe_context *context, struct plan *plan)
{
	struct reader_duties *reader = &plan->reader;

	if (reader->task_facts & TASK_UID)
		TRY(error_prefix(
			probe_define(context, plan, CREDENTIALS_PROBE, &reader->credentials),
			"uid needs a kprobe on commit_creds, with the kernel's types"));
	/* Without it, /proc tells where such a task is, unless it has ended. */
	if (reader->task_facts & TASK_CGROUP)
		error_drop(probe_define(context, plan, PLACEMENT_PROBE, &reader->placement));
	return NULL;
}

struct task_table *task_table_new(struct arena *arena, unsigned int facts)
{
	struct task_table *table = arena_init(arena, struct task_table, arena, facts,
					      { sizeof(struct task) }, { sizeof(struct task) });

	dict_defer(arena, &table->young);
	dict_defer(arena, &table->old);
	return table;
}

const char *task_table_cgroup(struct task_table *table, const char *path)
{
	if (path && !map_get(&table->cgroups, path))
		map_add(table->arena, &table->cgroups, arena_strdup(table->arena, path));
	return path ? map_get(&table->cgroups, path) : NULL;
}

static void cgroup_set(struct task_facts *facts, const char *cgroup)
{
	facts->cgroup = cgroup;
	facts->known = cgroup ? facts->known | TASK_CGROUP : facts->known & ~TASK_CGROUP;
}

/* The idle tasks are not in /proc. */
static struct task task_read(struct task_table *table, int tid)
{
	auto_arena struct arena *arena = arena_new();
	struct task task = { .read_ts = clock_now_ns() };
	const char *status =
		tid ? file_peek(arena, arena_printf(arena, "/proc/%d/status", tid)) : "";

	if (tid && !*status)
		return (struct task){ 0 };
	task.facts = (struct task_facts){ table->facts, (int)number_after(status, "\nTgid:"),
					  (uint32_t)number_after(status, "\nUid:") };
	if (table->facts & TASK_CGROUP)
		cgroup_set(&task.facts,
			   task_table_cgroup(table, tid ? cgroup_of_task(arena, tid) : "/"));
	return task;
}

/* What it returns stays valid while one more task is added. */
static struct task *task_put(struct task_table *table, int tid, struct task task)
{
	if (table->young.count >= GENERATION_SIZE) {
		dict_clear(&table->old);
		table->old = table->young;
		table->young = (struct dict){ sizeof(task) };
	}
	return memcpy(dict_add(&table->young, &tid, sizeof(tid)), &task, sizeof(task));
}

/* NULL if it is not in the table. */
static struct task *task_known(struct task_table *table, int tid)
{
	struct task *task = dict_find(&table->young, &tid, sizeof(tid));

	if (task)
		return task;
	task = dict_find(&table->old, &tid, sizeof(tid));
	return task ? task_put(table, tid, *task) : NULL;
}

static struct task *task_get(struct task_table *table, int tid)
{
	return task_known(table, tid) ?: task_put(table, tid, task_read(table, tid));
}

static struct task *task_current(struct task_table *table, int tid)
{
	struct task *task = task_get(table, tid);
	const struct task *process;

	if (!(table->facts & TASK_CGROUP) || task->facts.pid == tid)
		return task;
	process = task_known(table, task->facts.pid);
	/* That look may have moved the task to the older generation. */
	task = task_get(table, tid);
	if (process && process->all_moved_ts > task->moved_ts) {
		cgroup_set(&task->facts, process->all_cgroup);
		task->moved_ts = process->all_moved_ts;
		task->changed_ts = MAX(task->changed_ts, task->moved_ts);
	}
	return task;
}

void task_table_fill(struct task_table *table, const int_list *tids)
{
	auto_arena struct arena *arena = arena_new();
	int_list all = tids->count ? *tids : all_threads(arena);

	vector_each(tid, &all)
		task_get(table, *tid);
}

static void generation_copy(struct task_table *table, const struct dict *from)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list tasks = dict_values(from, arena);

	vector_each(entry, &tasks) {
		struct task task = *(struct task *)*entry;

		task.facts.cgroup = task_table_cgroup(table, task.facts.cgroup);
		task_put(table, (int)bytes_number(dict_key(*entry).at, sizeof(int)), task);
	}
}

void task_table_copy(struct task_table *table, const struct task_table *from)
{
	generation_copy(table, &from->old);
	generation_copy(table, &from->young);
}

void task_table_start(struct task_table *table, uint64_t ts, int tid, int parent, bool is_thread)
{
	const struct task *known = task_known(table, tid);
	struct task task = { .changed_ts = ts, .moved_ts = ts };

	/* /proc was asked after the start, and so knows better than the parent's entry. */
	if (known && known->read_ts > ts)
		return;
	task.facts = task_current(table, parent)->facts;
	if (!is_thread) {
		task.facts.pid = tid;
		task.facts.known |= TASK_PID;
	}
	task_put(table, tid, task);
}

void task_table_set_uid(struct task_table *table, uint64_t ts, int tid, uint32_t uid)
{
	struct task *task = task_get(table, tid);

	if (task->facts.uid != uid)
		task->changed_ts = ts;
	task->facts.uid = uid;
	task->facts.known |= TASK_UID;
}

void task_table_move(struct task_table *table, uint64_t ts, int tid, const char *cgroup,
		     bool takes_threads)
{
	struct task *task = task_get(table, tid);

	cgroup_set(&task->facts, cgroup);
	task->changed_ts = task->moved_ts = ts;
	if (takes_threads) {
		task->all_moved_ts = ts;
		task->all_cgroup = cgroup;
	}
}

void task_table_forget(struct task_table *table)
{
	dict_clear(&table->young);
	dict_clear(&table->old);
}

struct task_facts task_table_find(struct task_table *table, int tid, uint64_t ts)
{
	const struct task *task = task_current(table, tid);

	return task->changed_ts > ts ? (struct task_facts){ 0 } : task->facts;
}
