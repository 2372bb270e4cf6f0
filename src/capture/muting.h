/*
 * Keeps busy strangers out of the buffers of a capture that is limited to cgroups.
 *
 * The kernel has no filter for a cgroup, and a list of the tasks inside would miss what one does
 * just after it enters. So every task is recorded, and the reader chooses. Only a task outside that
 * makes many events goes into set_event_notrace_pid. If that one enters, its first events are lost
 * until the reader has seen the move, and the user is told.
 */
#pragma once

#include "ftctl/capture/capture.h"

/* NULL if the plan needs the records of strangers. */
struct muting *muting_new(struct capture *capture, const struct plan *plan);
/* Counts a record of a task that is outside. */
void muting_count(struct muting *muting, int tid);
/* Brings the kernel's list up to date. Call it after each round. */
struct error *muting_update(struct muting *muting, uint64_t now);
