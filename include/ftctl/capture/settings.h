/* The part of a capture's plan that its options decide. */
#pragma once

#include "ftctl/capture/capture.h"

/* Adds the buffer's size, the CPUs, the process and the start of recording to a finished plan. */
struct error *capture_plan_complete(const struct capture *capture, struct plan *plan);
/* Limits the capture to those of the process's threads that the plan does not yet follow. */
struct error *threads_plan(struct plan *plan, pid_t pid, bool *found_new);
/* Limits the capture, and its counts of loss, to these threads and their new children. */
void tasks_plan(struct plan *plan, const char *tids);
