#include "ftctl/request/pair.h"

struct pair pair_make(struct event_name start, string_list keys, uint64_t size)
{
	return (struct pair){ start, { keys, .size = size } };
}

const char *pair_keep(struct plan *plan, struct pair *pair, const char *stem,
		      const char *expression)
{
	return hist_variable_add(plan, &pair->kept, stem, expression);
}

const struct planned_hist *pair_start_plan(struct plan *plan, const struct pair *pair,
					   struct arming where, const char *filter)
{
	assert(pair->kept.variables.count);
	return plan_hist(plan, (struct event_use){ pair->start, where, filter }, pair->kept);
}

const struct planned_hist *pair_end_plan(struct plan *plan, const struct pair *pair,
					 struct event_use end, string_list keys,
					 const struct synthetic *target, string_list values)
{
	struct hist hist = { keys, .size = pair->kept.size, .on_match = pair->start };

	assert(keys.count == pair->kept.keys.count);
	hist_fire(plan, &hist, target, values);
	return plan_hist(plan, end, hist);
}
