/*
 * Passes values from one event to a synthetic one, inside the kernel. Only a hist trigger can do
 * that, and it stores what it passes in a row of its table. So a relay is a hist whose key gives
 * each CPU, and each level of interrupt on it, a row of its own:
 *
 *   s:sum1 u64 x; char c0[]
 *   hist:keys=common_cpu,common_flags:v2=0+count:v3=name:size=128
 *       :onmatch(GROUP.vfs_read).trace(sum1,$v2,$v3)
 */
#pragma once

#include "ftctl/plan/plan.h"

/* The fields of a synthetic event that is yet to be defined, and the value for each. */
struct relayed {
	synthetic_field_list fields;
	string_list values;
};

/* `value` is the name of a field, or an expression of a hist that gives a u64. */
void relayed_add(struct arena *arena, struct relayed *relayed, const char *name, const char *value,
		 bool is_text);

/* The expression for offset + base + index * scale, which has all the operators that one may have.
 * `base` may be NULL. */
const char *hist_address(struct arena *arena, uint64_t offset, const char *base, const char *index,
			 uint64_t scale);

/* Gives the hist a variable, with a name like `stem`, and returns the reference to it: "$v2". */
const char *hist_variable_add(struct plan *plan, struct hist *hist, const char *stem,
			      const char *expression);
/* Makes the hist fire `target`, once more. A value is a field of the right type, or any expression.
 */
void hist_fire(struct plan *plan, struct hist *hist, const struct synthetic *target,
	       string_list values);
/* A relay on that event, which fires nothing yet. */
struct hist relay_start(struct arena *arena, struct event_name event);
/* Makes each hit of `from` fire `target` with these values. */
void plan_relay(struct plan *plan, struct event_use from, const struct synthetic *target,
		string_list values);
/*
 * The keys and size of a hist in which one event leaves a variable for the next that it fires. They
 * are a relay's, less the flags that ask for a reschedule: those can be set between the two.
 */
struct hist relay_shared_rows(struct arena *arena);

/*
 * Asked for each switch on an event that exists. An event carries one switch, so where no relay can
 * pass on a second, that needs another event at the same place.
 */
bool switch_needs_own_event(struct plan *plan, struct features *features, struct event_name event);
/* Makes an event, limited to the plan's tasks, switch the plan's recording on or off. */
void plan_switch(struct plan *plan, enum phase phase, struct event_name event, const char *filter,
		 bool on);
