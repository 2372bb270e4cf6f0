#pragma once

#include "ftctl/plan/plan.h"

/* Adds the process's threads that are not yet in the plan's task limit. */
struct error *threads_plan(struct plan *plan, pid_t pid, bool *found_new);
