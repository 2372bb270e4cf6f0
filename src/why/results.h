/*
 * Records what the functions of a call return, which a call graph does not say. Where the kernel
 * has fprobes, they take the return of every function, and a filter passes what looks like an
 * error:
 *
 *   f:G/results [A-Z_a-z]*%return value=$retval:x64 low=$retval:s32   if low < 0 && low >= -4095
 *
 * Elsewhere each function needs a return probe, and there can be only some hundreds. They are sites
 * of one event, which gains those that a failure has shown to matter:
 *
 *   r128:G/results path_mount value=$retval:x64
 */
#pragma once

#include "callee.h"

#define RESULT_FIELD "value"
#define RESULT_FUNCTION_FIELD "__probe_func"

struct results {
	struct callees *callees;
	struct plan *plan;
	bool sees_all_errors; /* by the fprobe */
	struct event_name event;
	struct event_view view;
	size_t watched;
};

/* Chooses the way, before any callee is looked up. results_watch() must follow at least once. */
void results_start(struct results *results, struct callees *callees, struct plan *plan);
/* Adds return probes, as far as --max-probes allows. Returns how many are new. */
size_t results_watch(struct results *results, enum phase phase, const callee_list *functions);
/* The functions that a glob names, and that can fail. */
struct error *results_match(struct results *results, const char *glob, callee_list *functions);
