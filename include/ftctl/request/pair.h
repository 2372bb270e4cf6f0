/*
 * Request: pair a start with an end. The start keeps values under a key. An end with an equal key
 * takes them, and fires a synthetic event; one that finds none does nothing. To time a system call:
 *
 *   sys_enter_read  hist:keys=common_pid:v1=common_timestamp:size=4096:clock=mono
 *   sys_exit_read   hist:keys=common_pid:v2=common_timestamp-$v1:size=4096:clock=mono
 *                       :onmatch(syscalls.sys_enter_read).trace(span,$v2)
 *
 * A kept value that an end passes on as it is stays for the next end. One that it computes with is
 * used up. An end sees only starts of its own instance, and a table never frees a row.
 */
#pragma once

#include "ftctl/plan/relay.h"

struct pair {
	struct event_name start;
	struct hist kept; /* the start's keys, variables and size */
};

/* `size` is how many different keys there can be. */
struct pair pair_make(struct event_name start, string_list keys, uint64_t size);
/* Has the start keep an expression, and returns what its ends call that. */
const char *pair_keep(struct plan *plan, struct pair *pair, const char *stem,
		      const char *expression);
/* Arms the start, once all is kept. `filter` may be NULL. */
const struct planned_hist *pair_start_plan(struct plan *plan, const struct pair *pair,
					   struct arming where, const char *filter);
/* Arms an end, which has the start's keys as `keys`. See hist_fire() for the values. */
const struct planned_hist *pair_end_plan(struct plan *plan, const struct pair *pair,
					 struct event_use end, string_list keys,
					 const struct synthetic *target, string_list values);
