/* Makes the kprobe of a raw tracepoint fire: see attach/raw_tracepoints.h. */
#pragma once

#include "planner.h"

/* Does nothing for any other hook. */
void raw_tracepoint_plan(struct planner *planner, const struct hook *hook);
