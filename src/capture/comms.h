/*
 * The names of tasks, for events that carry only an id. With a log of tasks, a name is the one that
 * the task had at the time. Otherwise, and for a task that the log has not met, it is the latest.
 */
#pragma once

#include "ftctl/capture/task_log.h"

struct comms;

/* `log` may be NULL. Call it before recording begins. */
struct comms *comms_new(struct arena *arena, const struct tracefs *tracefs, struct task_log *log);
/* Call before each round of reading. Returns how many changes of name wait for their time. */
size_t comms_refresh(struct comms *comms);
/* Makes the names those of that time, which never goes back. */
void comms_advance(struct comms *comms, uint64_t ts);
/* The same for a number of the changes that wait, whatever their time. */
void comms_skip(struct comms *comms, size_t count);
/* Valid until the next call. */
const char *comms_find(struct comms *comms, int tid);
