#include "ftctl/plan/relay.h"

#include "ftctl/base/text.h"
#include "ftctl/plan/trigger.h"

const char *plan_serial_name(struct plan *plan, const char *stem)
{
	return arena_printf(plan->arena, "%s%zu", stem, ++plan->serial);
}

void plan_relay(struct plan *plan, struct arming where, struct event_name event, const char *filter,
		const string_list *values, struct event_name target)
{
	struct arena *arena = plan->arena;
	string_list variables = { 0 }, parameters = { 0 };

	vector_each(value, values) {
		const char *name = plan_serial_name(plan, "v");

		vector_push(arena, &variables, arena_printf(arena, "%s=%s", name, *value));
		vector_push(arena, &parameters, arena_printf(arena, "$%s", name));
	}
	plan_trigger(plan, where, event,
		     arena_printf(arena, "%s:%s%s", trigger_relay(arena),
				  text_join(arena, &variables, ":"),
				  trigger_emit(arena, event, target,
					       text_join(arena, &parameters, ","))),
		     filter);
}
