/*
 * What a plan's hists say about loss. One with a full table counts that itself. But the kernel
 * drops a record that does not fit a page, as one with a long string, and keeps no count. So one
 * hist counts the records of such an event, and another the hits of an event that always comes with
 * it and reads no string. What the second has more was dropped:
 *
 *   p:G/open  do_sys_openat2 name=+0($arg2):ustring    hist:keys=common_type      Hits: 7
 *   p:G/opent do_sys_openat2                           hist:keys=common_type      Hits: 10
 *
 * Without hists, each of the two is also enabled in an instance that nobody reads. Its small rings
 * are soon full, but their statistics go on counting, for all such events together:
 *
 *   instances/ftctl_ID_written   G/open     entries: 4   dropped events: 3
 *   instances/ftctl_ID_hit       G/opent    entries: 10  dropped events: 0
 */
#pragma once

#include "ftctl/event/loss.h"
#include "ftctl/plan/plan.h"

/* `is_first` says that no other event fires the one that is `written`. */
void plan_oversize_counters(struct plan *plan, struct event_use written, struct event_use hit,
			    bool is_first);
/* The same without hists. */
void plan_oversize_instances(struct plan *plan, struct event_use written, struct event_use hit);
/* The instances that count for the events of that one, and so must see the same tasks and CPUs. */
string_list counting_instances(const struct plan *plan, const char *instance);

/* Notes where the counters stand, as they were not armed at one time. */
struct error *oversize_begin(struct catalog *catalog, struct plan *plan);
/* Adds the records that were surely dropped since then. */
struct error *oversize_count(struct catalog *catalog, const struct plan *plan,
			     struct losses *losses);
/* Adds the hits for which a hist had no row left. */
struct error *full_tables_count(struct catalog *catalog, const struct plan *plan,
				struct losses *losses);

/* A hist's own part of its event's file. It is "" if the kernel refused to probe that event. */
struct error *planned_hist_read(struct catalog *catalog, const struct planned_hist *planned,
				struct arena *arena, const char **text);
struct error *planned_hist_hits(struct catalog *catalog, const struct planned_hist *planned,
				int64_t *hits);
