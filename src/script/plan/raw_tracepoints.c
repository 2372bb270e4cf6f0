#include "raw_tracepoints.h"

/* Each instance is a user of the tracepoint, which need not record to count as one. */
void raw_tracepoint_plan(struct planner *planner, const struct hook *hook)
{
	static const char *const users[] = { "raw1", "raw2" };
	struct plan *plan = planner->plan;

	for (size_t i = 0; hook->raw_event.name && i < ARRAY_COUNT(users); i++) {
		const char *instance = plan_instance_name(plan, users[i]);
		bool is_new = !map_get(&plan->side_instances, instance);
		struct arming where = plan_side_instance(plan, instance);

		if (is_new)
			plan_set(plan, PHASE_INSTANCE, instance, "tracing_on", "0");
		plan_record(plan, (struct event_use){ hook->raw_event, where });
	}
}
