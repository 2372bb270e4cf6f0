/*
 * The kernel drops a record that does not fit a page, as one with a long string, and keeps no
 * count of those. So such a probe gets a twin that reads no string, and a trigger counts the hits
 * of each: what the twin has more was dropped.
 */
#pragma once

#include "ftctl/event/consumer.h"
#include "ftctl/probe/probe.h"

/* Defines the event's twin, if it needs one and the kernel can count. `arguments` are by site. */
void twin_define(const struct probe *probe, struct plan *plan, const string_list *arguments,
		 struct probe_event *event);
/* Arms both counters, if it has a twin. The event's other triggers must be planned by now. */
void twin_arm(struct plan *plan, const char *instance, const struct probe_event *event);

/* Notes where the counters stand, as they were not armed at one time. */
struct error *oversize_begin(struct catalog *catalog, struct plan *plan);
/* Adds the records that were surely dropped since then. */
struct error *oversize_count(struct catalog *catalog, const struct plan *plan,
			     struct losses *losses);
