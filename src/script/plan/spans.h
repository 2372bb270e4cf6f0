/*
 * Plans the pairs that stand for maps of starts. The end fires a synthetic event with the span, and
 * with the cells that its samples need; their tables are on that. For a histogram of
 * `(nsecs - @start[tid]) / 1000`, in short:
 *
 *   entry  hist:keys=0+common_pid:v1=common_timestamp
 *   exit   hist:keys=0+common_pid:v2=common_timestamp-$v1
 *   exit   hist:keys=0+common_pid:v3=$v2*1049/1049000:onmatch(exit).trace(span,$v3)
 *
 * An expression has no brackets, so only a division takes that second hist. If what is left in the
 * map is shown, starts and ends also keep their last time: a start is left if no end came after it.
 */
#pragma once

#include "planner.h"

void spans_plan(struct planner *planner);
