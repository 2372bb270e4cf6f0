/*
 * Request: know the pid, the uid and the cgroup of the task of any event, be it a tracepoint, a
 * uprobe or a tracer's. A fetch (task.h) serves only some probes and kernels, and changes their
 * records. So the reader keeps a table of threads. /proc starts it off, and these keep it up:
 *
 *   task_newtask        in 80: pid=81                81 is what 80 is, and a process of its own
 *   cgroup_attach_task  in 1: pid=81 dst_path=/db    from now on the threads of 81 are in /db
 *   commit_creds        in 81: uid=33                from now on 81 has the uid 33
 *   wake_up_new_task    in 1: pid=82 id=4711         clone3() has started 82 in that cgroup
 *
 * The last two are kprobes, and need the kernel's types. capture/task_log.h records all four.
 */
#pragma once

#include "ftctl/base/dict.h"
#include "ftctl/probe/context.h"

/* Adds the probes that the facts in `plan->reader` need, or refuses. Call it after all others. */
struct error *task_table_plan(struct probe_context *context, struct plan *plan);

struct task_table {
	struct arena *arena;
	unsigned int facts; /* that it keeps */
	/* By tid. So that memory stays flat, a task that two generations have not used is dropped.
	 */
	struct dict young, old;
	struct map cgroups;
};

struct task_table *task_table_new(struct arena *arena, unsigned int facts);
/* Reads these threads from /proc, or with none given all. Changes must be recorded by now. */
void task_table_fill(struct task_table *table, const int_list *tids);
/* Or takes them from a table that was just filled. */
void task_table_copy(struct task_table *table, const struct task_table *from);
/* The table's one copy of a path. */
const char *task_table_cgroup(struct task_table *table, const char *path);

/* Changes, in order of time. */
void task_table_start(struct task_table *table, uint64_t ts, int tid, int parent, bool is_thread);
void task_table_set_uid(struct task_table *table, uint64_t ts, int tid, uint32_t uid);
/* `cgroup` is NULL if it is not known. With `takes_threads`, those of a process go with it. */
void task_table_move(struct task_table *table, uint64_t ts, int tid, const char *cgroup,
		     bool takes_threads);
/* After changes were lost. */
void task_table_forget(struct task_table *table);

/* What the task was at that time. Nothing is known of one that has changed since. */
struct task_facts task_table_find(struct task_table *table, int tid, uint64_t ts);
