/* The part of a capture's plan that its options decide. */
#pragma once

#include "ftctl/capture/capture.h"

/* Adds the buffer's size, the CPUs, the process and the start of recording to a finished plan. */
struct error *capture_plan_complete(const struct capture *capture, struct plan *plan);
/*
 * Limits the capture to those of the processes' threads that the plan does not yet follow. A
 * process that is gone is an error, but the others are still added.
 */
struct error *threads_plan(const struct capture *capture, struct plan *plan, bool *found_new);
/* Limits the capture, and its counts of loss, to these threads and their new children. */
void tasks_plan(struct plan *plan, const char *tids);
