/*
 * The kernel drops a record that is too large for a page, and keeps no count. So a probe that reads
 * a string gets a twin: a second probe at the same sites that reads only what the filter needs.
 * plan/counters.h counts the hits of both. For 'k:do_sys_openat2 filename:ustring if dfd == 3':
 *
 *   p:GROUP/NAME  do_sys_openat2 filename=+u0($arg2):string _fth1=$arg1:s32 ...
 *   p:GROUP/NAMEt do_sys_openat2 _fth1=$arg1:s32
 *
 * A filter that tests such a string is left off both counts.
 */
#pragma once

#include "ftctl/probe/probe.h"

/* Defines the event's twin, if it needs one. `arguments` are by site. */
void twin_define(const struct probe *probe, struct plan *plan, const string_list *arguments,
		 struct probe_event *event);
/* Arms both counters, if it has a twin. */
void twin_arm(struct plan *plan, const char *instance, const struct probe_event *event);
