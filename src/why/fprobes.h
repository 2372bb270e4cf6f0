/*
 * Chooses the globs by which fprobes take the return of every function. From Linux 6.14 that is
 * one. Before, fprobes and return probes keep their return addresses on one stack of the task's. If
 * an fprobe hooks the code that places a return probe, anybody's, the two are swapped: the kernel
 * warns and returns to the wrong place (seen on 6.12). An fprobe takes no list of exceptions, so
 * the globs go around those functions, one letter at a time:
 *
 *   [!kdaop]*   [kdaop][!pogr]*   [kdaop][pogr][!r_gte]*   ...
 */
#pragma once

#include "ftctl/probe/context.h"

/* None, if the kernel has no fprobes or they would take too much memory. */
string_list fprobe_globs(struct probe_context *context);
