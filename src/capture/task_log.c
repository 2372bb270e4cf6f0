#include "ftctl/capture/task_log.h"

#include <linux/sched.h>

#include "compat.h"
#include "ftctl/base/cgroup.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/event/value.h"
#include "ftctl/symbols/process.h"
#include "ftctl/tracefs/journal.h"
#include "ftctl/tracefs/rings.h"
#include "task_events.h"

/* The kernel's PID_MAX_LIMIT. */
#define TID_LIMIT (1U << 22)
/* Some 20,000 changes on each CPU. */
#define BUFFER_KB "1024"

/* As the parent of a change, it says that the task has turned out to be a 32-bit program. */
#define COMPAT_MARK (-1)

static const struct event_name births = { "task", "task_newtask" };
static const struct event_name renamings = { "task", "task_rename" };

struct layout {
	unsigned int id;
	const struct event_field *tid, *name, *flags;
};

struct task_log {
	struct capture *capture;
	struct journal *journal;
	struct rings rings;
	struct merge *merge;
	struct layout birth, renaming;
	struct task_events *events;
	VECTOR(struct task_log *) branches;
	bool has_lost;

	/* A branch has only these. */
	struct task_log *root;
	struct task_table *table;
	struct task_listener *listener; /* or NULL */
	bool has_told_unplaced;
	struct buffer changes;
	size_t taken; /* bytes of those */
	int_list first_tasks;
	uint8_t *followed;	/* a bit for each tid; or NULL */
	unsigned int compat_id; /* of COMPAT_EVENT, while that is of interest; or 0 */
	int held_command;	/* its tid, until its exec renames it; or 0 */
};

static struct plan *log_plan(const struct plan *main, const char *instance)
{
	struct plan *plan = plan_new(main->arena, main->instance);
	struct arming where = { instance, PHASE_ARM };

	plan->id = main->id;
	plan_buffer_add(plan, instance);
	plan_set(plan, PHASE_INSTANCE, instance, "buffer_size_kb", BUFFER_KB);
	plan_set(plan, PHASE_INSTANCE, instance, "tracing_on", "1");
	plan_enable(plan, where, renamings, true);
	plan_enable(plan, where, births, true);
	return plan;
}

static struct error *layout_find(struct catalog *catalog, struct event_name event, const char *name,
				 struct layout *layout)
{
	struct event_type *type;

	TRY(catalog_type(catalog, event, NULL, &type));
	*layout = (struct layout){ type->id, event_field_find(type, "pid"),
				   event_field_find(type, name),
				   event_field_find(type, "clone_flags") };
	if (!layout->name)
		return error_new("the event %s has no field %s", event.name, name);
	return NULL;
}

static void followed_set(struct task_log *log, unsigned int tid, bool is_followed)
{
	if (!log->followed || tid >= TID_LIMIT)
		return;
	log->followed[tid / 8] &= ~(1U << tid % 8);
	log->followed[tid / 8] |= (unsigned int)is_followed << tid % 8;
}

/* The kernel's list has the tasks that were born before the log began. */
static struct error *first_tasks_read(struct task_log *log, const struct plan *plan)
{
	const char *path = instance_path(plan->arena, plan->task_instance, "set_event_pid");
	string_list words;
	char *text;

	TRY(tracefs_read(log->capture->tracefs, plan->arena, path, &text));
	words = text_split(plan->arena, text, "\n");
	log->followed = arena_alloc(plan->arena, TID_LIMIT / 8);
	vector_each(word, &words) {
		int tid = (int)number_after(*word, "");

		vector_push(plan->arena, &log->first_tasks, tid);
		if (log->capture->pids.count)
			followed_set(log, tid, true);
		else
			log->held_command = tid;
	}
	return NULL;
}

static void compat_plan(struct task_log *log, struct plan *plan)
{
	struct event_type *type;

	if (!log->capture->misses_compat_calls)
		return;
	if (error_drop(catalog_type(log->capture->catalog, COMPAT_EVENT, NULL, &type))) {
		report_note(log->capture->reporter,
			    "the events of system calls do not see 32-bit calls");
		return;
	}
	log->compat_id = type->id;
	plan_record(plan, (struct event_use){ COMPAT_EVENT,
					      { *plan->buffers.items, PHASE_ARM },
					      COMPAT_FILTER });
}

/* `tid` may be 0, for none. */
static void compat_take(struct task_log *log, int tid)
{
	if (!tid || !log->compat_id ||
	    (capture_limits_tasks(log->capture) && !task_log_follows(log, tid)))
		return;
	compat_report(log->capture->reporter, tid);
	log->compat_id = 0;
}

/* Without a split, no other task has events. */
static void table_fill(struct task_log *log, const struct plan *plan)
{
	if (log->table->facts)
		task_table_fill(log->table, plan->task_instance == plan->instance
						    ? &log->first_tasks
						    : &(int_list){ 0 });
}

struct error *task_log_open(struct capture *capture, const struct plan *plan, struct task_log **out)
{
	struct arena *arena = plan->arena;
	struct plan *own = log_plan(plan, plan_instance_name(plan, "names"));
	struct task_log *log = *out =
		arena_init(arena, struct task_log, capture,
			   journal_new(capture->tracefs, own, capture->reporter));
	int_list cpus;

	log->root = log;
	log->table = task_table_new(arena, task_facts_choose(capture, plan));
	buffer_defer(arena, &log->changes);
	TRY(layout_find(capture->catalog, births, "comm", &log->birth));
	TRY(layout_find(capture->catalog, renamings, "newcomm", &log->renaming));
	TRY(task_events_plan(capture->catalog, plan, log->table, own, &log->events));
	compat_plan(log, own);
	TRY(journal_apply(log->journal, PHASE_INSTANCE));
	TRY(journal_apply(log->journal, PHASE_ARM));
	TRY(rings_choose(capture->tracefs, arena, &(int_list){ 0 }, &cpus));
	TRY(rings_open(capture->tracefs, arena, &own->buffers, cpus, &log->rings));
	log->merge = merge_new(arena, &log->rings.source, cpus.count, log->rings.page_size);
	if (capture_follows_processes(capture))
		TRY(first_tasks_read(log, plan));
	table_fill(log, plan);
	if (log->compat_id && process_ids_are_global())
		compat_take(log, compat_task_find(&log->first_tasks));
	return NULL;
}

struct task_log *task_log_branch(struct task_log *log, unsigned int facts)
{
	struct arena *arena = log->table->arena;
	struct task_log *branch =
		arena_init(arena, struct task_log, log->capture, .root = log,
			   task_table_new(arena, facts), .first_tasks = log->first_tasks);

	buffer_defer(arena, &branch->changes);
	vector_push(arena, &log->branches, branch);
	if (facts)
		task_table_copy(branch->table, log->table);
	return branch;
}

void task_log_listen(struct task_log *log, struct task_listener *listener)
{
	log->listener = listener;
}

static void change_push(struct task_log *log, const struct task_change *change)
{
	buffer_add(&log->changes, change, sizeof(*change));
	vector_each(branch, &log->branches)
		buffer_add(&(*branch)->changes, change, sizeof(*change));
}

static void name_change_add(struct task_log *log, const struct record *record)
{
	struct event event = { .data = record->data, .size = record->size };
	struct task_change change = { record->ts, (int)bytes_number(record->data + 4, 4) };
	unsigned int id = bytes_number(record->data, 2);
	const struct layout *layout = id == log->birth.id ? &log->birth : &log->renaming;
	struct value name;

	if (id == log->compat_id) {
		change.parent = COMPAT_MARK;
		buffer_add(&log->changes, &change, sizeof(change));
	}
	if (id != layout->id)
		return;
	if (layout == &log->birth)
		change.parent = change.tid;
	change.is_thread = layout->flags && field_number(layout->flags, &event) & CLONE_THREAD;
	/* Some kernels since 6.14 do not say which task is renamed. It is nearly always this one.
	 */
	if (layout->tid)
		change.tid = (int)field_number(layout->tid, &event);
	name = field_value(layout->name, &event);
	if (name.kind == VALUE_TEXT)
		memcpy(change.name, name.text, MIN(name.length, COMM_LENGTH_MAX));
	change_push(log, &change);
}

static void change_add(struct task_log *log, const struct record *record)
{
	struct event event = { record->ts, .tid = (int)bytes_number(record->data + 4, 4),
			       .data = record->data, .size = record->size };
	struct task_change change;

	name_change_add(log, record);
	if (task_events_read(log->events, bytes_number(record->data, 2), &event, &change))
		change_push(log, &change);
}

static void loss_mark(struct task_log *log, uint64_t ts)
{
	struct task_change mark = { ts };

	change_push(log, &mark);
	log->capture->losses.is_minimum |= log->capture->cgroups.count > 0;
	if (!log->has_lost)
		report_note(log->capture->reporter,
			    "tasks were started faster than ftctl could note them: some may lack "
			    "their names, or be taken for others");
	log->has_lost = true;
}

/* A change is written before any that follows from it is stamped, so this needs no slack. */
size_t task_log_fill(struct task_log *log)
{
	struct buffer *changes = &log->changes;
	struct task_log *root = log->root;
	uint64_t now = clock_now_ns();
	struct record record;

	if (log->taken > changes->length / 2) {
		changes->length -= log->taken;
		memmove(changes->data, changes->data + log->taken, changes->length);
		log->taken = 0;
	}
	for (merge_refill(root->merge); merge_next(root->merge, now, &record);) {
		if (record.lost)
			loss_mark(root, record.ts);
		if (record.size >= EVENT_HEADER_SIZE)
			change_add(root, &record);
	}
	return (changes->length - log->taken) / sizeof(struct task_change);
}

static void unplaced_report(struct task_log *log)
{
	struct capture *capture = log->capture;

	if (!capture->cgroups.count || log->root->has_told_unplaced)
		return;
	log->root->has_told_unplaced = capture->losses.is_minimum = true;
	report_note(capture->reporter,
		    "a task was started directly in a cgroup, and ended before ftctl could see in "
		    "which: "
		    "its events are left out. With the kernel's types, ftctl sees that at once");
}

static void table_change(struct task_log *log, const struct task_change *change)
{
	struct task_table *table = log->table;

	if (!change->tid)
		task_table_forget(table);
	else if (change->parent)
		task_table_start(table, change->ts, change->tid, change->parent, change->is_thread);
	else if (change->kind == CHANGE_OF_UID)
		task_table_set_uid(table, change->ts, change->tid, change->uid);
	else if (change->kind == CHANGE_OF_CGROUP)
		task_table_move(table, change->ts, change->tid,
				task_table_cgroup(table, change->cgroup), change->takes_threads);
	if (change->kind == CHANGE_OF_CGROUP && !change->cgroup)
		unplaced_report(log);
	if (log->listener && (change->parent || change->kind == CHANGE_OF_CGROUP))
		log->listener->placed(log->listener, change);
}

const struct task_change *task_log_next(struct task_log *log, uint64_t ts)
{
	while (log->taken < log->changes.length) {
		const struct task_change *change = (const void *)(log->changes.data + log->taken);

		if (change->ts > ts)
			break;
		log->taken += sizeof(*change);
		if (change->parent == COMPAT_MARK) {
			compat_take(log, change->tid);
			continue;
		}
		if (log->table->facts)
			table_change(log, change);
		if (change->kind != CHANGE_OF_NAME)
			continue;
		if (change->tid == log->held_command) {
			followed_set(log, change->tid, change->tid != 0);
			log->held_command = 0;
		}
		if (change->parent)
			followed_set(log, change->tid, task_log_follows(log, change->parent));
		return change;
	}
	return NULL;
}

void task_log_drop(struct task_log *log)
{
	if (log)
		log->changes.length = log->taken = 0;
}

const int_list *task_log_first_tasks(const struct task_log *log)
{
	return &log->first_tasks;
}

unsigned int task_log_facts(const struct task_log *log)
{
	return log ? log->table->facts : 0;
}

struct task_facts task_log_find(const struct task_log *log, int tid, uint64_t ts)
{
	return task_table_find(log->table, tid, ts);
}

bool task_log_follows(const struct task_log *log, int tid)
{
	const string_list *cgroups = &log->capture->cgroups;

	if (cgroups->count) {
		struct task_facts facts = task_log_find(log, tid, UINT64_MAX);

		return facts.known & TASK_CGROUP && cgroup_is_within(facts.cgroup, cgroups);
	}
	return log->followed && (unsigned int)tid < TID_LIMIT &&
	       log->followed[tid / 8] >> tid % 8 & 1;
}

struct error *task_log_disarm(struct task_log *log)
{
	return journal_disarm(log->journal);
}

struct error *task_log_close(struct task_log *log)
{
	rings_close(&log->rings);
	return journal_undo(log->journal);
}
