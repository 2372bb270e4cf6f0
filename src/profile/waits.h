/*
 * Follows each task from the moment that it leaves a CPU until it has one again:
 *
 *   1.000  sched_switch  prev=app, which sleeps    its stack is kept
 *   1.300  sched_wakeup  app                       300 ms sleeping
 *   1.302  sched_switch  next=app                  2 ms waiting for a CPU, with the same stack
 *
 * A task that is preempted has only the second part.
 */
#pragma once

#include "weights.h"

struct waits {
	struct weights *weights;
	struct dict open;	   /* by thread */
	uint64_t count, cut_count; /* of those that were weighed */
};

void waits_start(struct waits *waits, struct weights *weights);

void wait_begin(struct waits *waits, int tid, uint64_t ts, const struct position *position,
		bool sleeps);
/* Whether the task sleeps, so that a waker is of use. */
bool wait_is_asleep(const struct waits *waits, int tid);
void wait_waker_set(struct waits *waits, int tid, const struct position *waker);
void wait_wake(struct waits *waits, int tid, uint64_t ts);
void wait_end(struct waits *waits, int tid, uint64_t ts);
void waits_end_all(struct waits *waits, uint64_t ts);
/* Returns how many were open. */
uint64_t waits_drop_all(struct waits *waits);
