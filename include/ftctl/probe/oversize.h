/*
 * A probe whose records can be too large for a page gets a twin: a second probe at the same sites
 * that reads no string. plan/counters.h says how that counts the records that the kernel drops.
 */
#pragma once

#include "ftctl/probe/probe.h"

/* Defines the event's twin, if it needs one and the kernel can count. `arguments` are by site. */
void twin_define(const struct probe *probe, struct plan *plan, const string_list *arguments,
		 struct probe_event *event);
/* Arms both counters, if it has a twin. */
void twin_arm(struct plan *plan, const char *instance, const struct probe_event *event);
