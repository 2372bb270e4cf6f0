#include "ftctl/plan/relay.h"

#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"

/* More than the combinations of an event's flags that one CPU shows. */
#define ROWS_PER_CPU 48

void relayed_add(struct arena *arena, struct relayed *relayed, const char *name, const char *value,
		 bool is_text)
{
	if (!is_text && text_is_identifier(value))
		value = hist_widen(arena, value);
	vector_push(arena, &relayed->fields,
		    (struct synthetic_field){ name, is_text ? SYNTHETIC_TEXT : 64 });
	vector_push(arena, &relayed->values, value);
}

const char *hist_address(struct arena *arena, uint64_t offset, const char *base, const char *index,
			 uint64_t scale)
{
	return arena_printf(arena, "%" PRIu64 "+%s%s%s*%" PRIu64, offset, base ?: "",
			    base ? "+" : "", index, scale);
}

const char *hist_variable_add(struct plan *plan, struct hist *hist, const char *stem,
			      const char *expression)
{
	const char *name = plan_serial_name(plan, stem);

	vector_push(plan->arena, &hist->variables, (struct hist_variable){ name, expression });
	return arena_printf(plan->arena, "$%s", name);
}

void hist_fire(struct plan *plan, struct hist *hist, const struct synthetic *target,
	       string_list values)
{
	assert(values.count == target->fields.count);
	hist->fires = target;
	for (size_t i = 0; i < values.count; i++) {
		const char *value = values.items[i];
		bool is_variable = *value == '$' && text_is_identifier(value + 1);
		bool is_number_field =
			text_is_identifier(value) && target->fields.items[i].bits != SYNTHETIC_TEXT;

		/* A long of 32 bits does not have the type of a synthetic event's field. */
		if (kernel_word_bits() == 32 && target->fields.items[i].bits == 64 &&
		    text_identifier_length(value))
			value = hist_variable_add(plan, hist, "v", hist_widen(plan->arena, value));
		else if (!is_variable && !is_number_field)
			value = hist_variable_add(plan, hist, "v", value);
		vector_push(plan->arena, &hist->parameters, value);
	}
}

struct hist relay_start(struct arena *arena, struct event_name event)
{
	return (struct hist){ strings_of(arena, "common_cpu", "common_flags"),
			      .size = hist_size_per_cpu(ROWS_PER_CPU), .on_match = event };
}

void plan_relay(struct plan *plan, struct event_use from, const struct synthetic *target,
		string_list values)
{
	struct hist hist = relay_start(plan->arena, from.event);

	hist_fire(plan, &hist, target, values);
	plan_hist(plan, from, hist);
}

/* A key has no mask, so products that overflow cut out 0x18 (hard and soft) and 0x40 (NMI). */
struct hist relay_shared_rows(struct arena *arena)
{
	const char *irq = arena_printf(arena, "common_flags*%llu/%llu", 1ULL << 59, 1ULL << 62);
	const char *nmi = arena_printf(arena, "common_flags*%llu/%llu", 1ULL << 57, 1ULL << 63);

	return (struct hist){ strings_of(arena, "common_cpu", irq, nmi),
			      .size = hist_size_per_cpu(ROWS_PER_CPU) };
}

/* The step that was added last says, if it is refused, what it was for. */
static void purpose_set(struct plan *plan, enum phase phase, const char *purpose)
{
	plan->steps[phase].items[plan->steps[phase].count - 1].subject = purpose;
}

bool switch_needs_own_event(struct plan *plan, struct features *features, struct event_name event)
{
	bool is_first = map_add(plan->arena, &plan->switches, event_name_text(plan->arena, event));

	return !is_first && (feature_is_absent(features, FEATURE_SYNTHETIC) ||
			     feature_is_absent(features, FEATURE_HIST));
}

void plan_switch(struct plan *plan, enum phase phase, struct event_name event, const char *filter,
		 bool on)
{
	const char *action = on ? "traceon" : "traceoff";
	const char *path = event_path(plan->arena, event, "trigger");
	struct arming tasks = { plan->task_instance, phase }, recording = { plan->instance, phase };
	const struct synthetic **relay = on ? &plan->start_relay : &plan->stop_relay;
	const char *purpose = "use one event for both --start and --stop";
	struct relayed one = { 0 };

	/* Without a filter, traceon ignores the task limit, and leaves out its own event. */
	filter = plan_without_self(plan, event, filter) ?: FILTER_OF_ALL;
	plan->starts_closed |= on;
	plan->has_stop |= !on;
	if (plan->task_instance == plan->instance && map_add(plan->arena, &plan->switches, path)) {
		plan_trigger(plan, recording, event, action, filter);
		return;
	}
	/* A switch acts on its own instance only, and an event can carry just one. */
	if (plan->task_instance != plan->instance)
		purpose = "limit --start or --stop to a process here (-a lifts the limit)";
	relayed_add(plan->arena, &one, "one", "1", false);
	if (!*relay) {
		*relay = plan_synthetic(plan, action, one.fields);
		purpose_set(plan, PHASE_DEFINE, purpose);
		plan_trigger(plan, (struct arming){ plan->instance, PHASE_ARM }, (*relay)->event,
			     action, NULL);
	}
	plan_relay(plan, (struct event_use){ event, tasks, filter }, *relay, one.values);
	purpose_set(plan, phase, purpose);
}
