/*
 * Decides for each hook whether the kernel runs it (model/summing.h). That needs more than its own
 * actions: no hook that the reader runs may look at a map which the kernel fills.
 */
#pragma once

#include "planner.h"

/* Gives each hook its effects, or an obstacle. */
void summed_hooks_choose(struct planner *planner);
/*
 * Once all events are defined, their fields can be an obstacle too. Gives the hooks that are left
 * their tables, and has the events of the others recorded.
 */
void summed_hooks_arm(struct planner *planner);
/* What -v says. */
void choices_report(const struct script *script);
