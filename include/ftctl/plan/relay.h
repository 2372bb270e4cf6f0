/* Passes values from one event to a synthetic one, inside the kernel. */
#pragma once

#include "ftctl/plan/plan.h"

/* A name that no other variable or synthetic event of the plan has. */
const char *plan_serial_name(struct plan *plan, const char *stem);
/*
 * Makes an event that passes `filter`, which may be NULL, fire `target` with these values. Each is
 * an expression of a hist trigger. With "0+" before it, a number's type is u64.
 */
void plan_relay(struct plan *plan, struct arming where, struct event_name event, const char *filter,
		const string_list *values, struct event_name target);
