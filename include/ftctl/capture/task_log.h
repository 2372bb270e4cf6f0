/*
 * The births and renamings of tasks during a capture. A tracepoint's record has only a thread's id.
 * /proc forgets a thread that has ended, and saved_cmdlines is a small table that all tracers
 * share. So an instance of its own records two events, for every task:
 *
 *   task_newtask  in 80: pid=81 comm=app       81 is "app", and is followed if 80 is
 *   task_rename   in 81: newcomm=worker        from now on 81 is "worker"
 *
 * Where it matters, it also notices 32-bit programs: see compat.h.
 *
 * Where the capture needs the facts of tasks, it has the changes of those too
 * (request/task_table.h).
 *
 * Neither the capture's filters, -C, --start and --stop nor a full buffer of events touch it.
 */
#pragma once

#include "ftctl/capture/capture.h"
#include "ftctl/capture/task_change.h"

/* Is told of each task that is born or moved, once the log has taken that change. */
struct task_listener {
	void (*placed)(struct task_listener *self, const struct task_change *change);
};

/* Call once the plan's tasks are set. `*log` needs task_log_close(), even if this fails. */
struct error *task_log_open(struct capture *capture, const struct plan *plan,
			    struct task_log **log);
/* The same changes for another reader, who takes them at its own pace. Call before any are taken.
 */
struct task_log *task_log_branch(struct task_log *log, unsigned int facts);
void task_log_listen(struct task_log *log, struct task_listener *listener);
/* Takes what has happened until now out of the kernel. Returns how many changes wait. */
size_t task_log_fill(struct task_log *log);
/* The oldest change that waits, unless it is later than `ts`; or NULL. */
const struct task_change *task_log_next(struct task_log *log, uint64_t ts);
/* Drops the changes that wait, for a branch that nobody reads any more. `log` may be NULL. */
void task_log_drop(struct task_log *log);
/* The threads that the capture was limited to when the log was opened; or none. */
const int_list *task_log_first_tasks(const struct task_log *log);
/*
 * Whether the capture is limited to this thread, among others, as of the last change taken. A
 * command counts from its exec: until then it is ftctl's.
 */
bool task_log_follows(const struct task_log *log, int tid);
/* Which facts of tasks it keeps. `log` may be NULL. */
unsigned int task_log_facts(const struct task_log *log);
/* Those of a task at that time, up to which the changes must have been taken. */
struct task_facts task_log_find(const struct task_log *log, int tid, uint64_t ts);
struct error *task_log_disarm(struct task_log *log);
struct error *task_log_close(struct task_log *log);
