#include "ftctl/plan/trigger.h"

#include <sys/param.h>
#include <unistd.h>

#include "ftctl/base/text.h"

/* More than the combinations of an event's flags that one CPU shows. */
#define ROWS_PER_CPU 48

struct trigger_text trigger_split(struct arena *arena, const char *text)
{
	const char *start = text_skip_blanks(text), *end = start + strcspn(start, BLANKS);
	const char *rest = text_skip_blanks(end);
	struct trigger_text parts = {
		.kind = arena_strndup(arena, start, strcspn(start, ":" BLANKS)),
		.action = text_trim(arena, start),
	};

	if (text_after(rest, "if") && text_identifier_length(rest) == 2) {
		parts.action = arena_strndup(arena, start, end - start);
		parts.filter_start = rest + 2 - text;
	}
	return parts;
}

string_list trigger_lines(struct arena *arena, const char *file_text)
{
	string_list all = text_split(arena, file_text, "\n"), lines = { 0 };

	vector_each(line, &all)
		if (**line != '#')
			vector_push(arena, &lines,
				    text_before(arena, *line, " [active]") ?:
				    text_before(arena, *line, " [paused]") ?:
									   *line);
	return lines;
}

const char *trigger_removal(struct arena *arena, const char *text)
{
	struct trigger_text parts = trigger_split(arena, text);
	string_list words = text_split(arena, parts.action, ":");

	/* A hist is found by its whole text, and any other trigger by its kind and its target. */
	if (text_equal(parts.kind, "hist"))
		return arena_printf(arena, "!%s", text);
	words.count = MIN(words.count, strstr(parts.kind, "able_") ? 3 : 1);
	return arena_printf(arena, "!%s", text_join(arena, &words, ":"));
}

static const char *relay_by(struct arena *arena, const char *level)
{
	long rows = sysconf(_SC_NPROCESSORS_CONF) * ROWS_PER_CPU;

	return arena_printf(arena, "hist:keys=common_cpu,%s:size=%ld", level,
			    MIN(MAX(rows, TABLE_SIZE_MIN), TABLE_SIZE_MAX));
}

const char *trigger_relay(struct arena *arena)
{
	return relay_by(arena, "common_flags");
}

/* A key has no mask, so products that overflow cut out 0x18 (hard and soft) and 0x40 (NMI). */
const char *trigger_shared_relay(struct arena *arena)
{
	return relay_by(arena, arena_printf(arena, "common_flags*%llu/%llu,common_flags*%llu/%llu",
					    1ULL << 59, 1ULL << 62, 1ULL << 57, 1ULL << 63));
}

const char *plan_counter(struct plan *plan, struct arming where, struct event_name event,
			 const char *variables, const char *filter)
{
	plan_trigger(plan, where, event,
		     arena_printf(plan->arena, "hist:keys=common_type%s:size=%d", variables,
				  TABLE_SIZE_MIN),
		     filter);
	return instance_path(plan->arena, where.instance, event_path(plan->arena, event, "hist"));
}

const char *trigger_emit(struct arena *arena, struct event_name matched, struct event_name target,
			 const char *parameters)
{
	return arena_printf(arena, ":onmatch(%s.%s).trace(%s,%s)", matched.system, matched.name,
			    target.name, parameters);
}

const char *filters_both(struct arena *arena, const char *first, const char *second)
{
	return first && second ? arena_printf(arena, "(%s) && (%s)", first, second) : first ?: second;
}

const char *filters_either(struct arena *arena, const char *first, const char *second)
{
	return first && second ? arena_printf(arena, "(%s) || (%s)", first, second) : first ?: second;
}

const char *filter_without(struct arena *arena, const char *filter, const char *unwanted)
{
	return filters_both(arena, filter,
			    unwanted ? arena_printf(arena, "!(%s)", unwanted) : NULL);
}

const char *filter_odd_text(struct arena *arena, const char *field)
{
	return arena_printf(arena, "%s ~ \"*}*\" || %s ~ \"*  *\" || %s ~ \"* \"", field, field,
			    field);
}

static bool switch_exists(const struct plan *plan, struct event_name event)
{
	for (int phase = 0; phase < PHASE_COUNT; phase++)
		vector_each(step, &plan->steps[phase])
			if (step->action == STEP_TRIGGER && text_after(step->text, "traceo") &&
			    event_name_equal(step->event, event))
				return true;
	return false;
}

void plan_switch(struct plan *plan, enum phase phase, struct event_name event, const char *filter,
		 bool on)
{
	const char *action = on ? "traceon" : "traceoff";
	struct arming tasks = { plan->task_instance, phase }, recording = { plan->instance, phase };
	struct event_name relay;

	/* Without a filter, traceon ignores the task limit and leaves out the event that fires it.
	 */
	filter = plan_without_self(plan, event, filter) ?: "common_pid >= 0";
	plan->starts_closed |= on;
	plan->has_stop |= !on;
	if (plan->task_instance == plan->instance && !switch_exists(plan, event)) {
		plan_trigger(plan, recording, event, action, filter);
		return;
	}
	/* A switch acts on its own instance only, and an event can carry just one. */
	relay = plan_synthetic(plan, action, "u64 one");
	plan_trigger(plan, recording, relay, action, NULL);
	plan_trigger(plan, tasks, event,
		     arena_printf(plan->arena, "%s:%s=1%s", trigger_relay(plan->arena), action,
				  trigger_emit(plan->arena, event, relay,
					       arena_printf(plan->arena, "$%s", action))),
		     filter);
}
