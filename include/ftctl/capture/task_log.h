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
 * Neither the capture's filters, -C, --start and --stop nor a full buffer of events touch it.
 */
#pragma once

#include "ftctl/capture/capture.h"

struct task_change {
	uint64_t ts;
	int tid;    /* 0 where changes were lost */
	int parent; /* 0 unless it is a birth */
	char name[COMM_LENGTH_MAX + 1];
};

/* Call once the plan's tasks are set. `*log` needs task_log_close(), even if this fails. */
struct error *task_log_open(struct capture *capture, const struct plan *plan,
			    struct task_log **log);
/* Takes what has happened until now out of the kernel. Returns how many changes wait. */
size_t task_log_fill(struct task_log *log);
/* The oldest change that waits, unless it is later than `ts`; or NULL. */
const struct task_change *task_log_next(struct task_log *log, uint64_t ts);
/* The threads that the capture was limited to when the log was opened; or none. */
const int_list *task_log_first_tasks(const struct task_log *log);
/*
 * Whether the capture is limited to this thread, among others, as of the last change taken. A
 * command counts from its exec: until then it is ftctl's.
 */
bool task_log_follows(const struct task_log *log, int tid);
struct error *task_log_disarm(struct task_log *log);
struct error *task_log_close(struct task_log *log);
