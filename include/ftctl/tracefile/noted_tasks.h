/*
 * The facts of tasks in a recording's notes (event/task_fields.h). A task has a note at its first
 * event, and another whenever they differ. What is not known is "-":
 *
 *   task-facts    pid cgroup                  what the recording has of them
 *   task          1500 81 80 - /db.service    TIME TID PID UID CGROUP
 */
#pragma once

#include "ftctl/base/dict.h"
#include "ftctl/tracefile/dat.h"

struct task_noter {
	struct dict latest; /* by tid */
	struct buffer *notes;
};

/* Starts the notes of a file. */
void task_noter_start(struct task_noter *noter, struct buffer *notes, unsigned int facts);
/* For each of its events, in order of time. */
void task_noter_add(struct task_noter *noter, uint64_t ts, int tid, struct task_facts facts);

/* Which facts a recording has. */
unsigned int noted_facts(struct arena *arena, struct cursor notes);
/* By tid, for noted_task_find(). */
struct map noted_tasks_read(struct arena *arena, struct cursor notes);
/* The time may not go back from one call to the next. */
struct task_facts noted_task_find(const struct map *tasks, int tid, uint64_t ts);
