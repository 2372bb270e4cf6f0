#include "ftctl/probe/oversize.h"

#include <string.h>
#include <sys/param.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/event/hist_file.h"
#include "ftctl/plan/trigger.h"

/* A hit that one of the two has counted reaches the other within this time. */
#define SETTLE_NS (NS_PER_MS / 10)
#define READING_TRIES 8

/* The kernel copies a string whole, whatever part is wanted. An array is trusted to end its own. */
static bool is_unbounded(const struct probe_field *field)
{
	const struct reading *shape = &field->shape;

	if (shape->fetch.cannot_fail)
		return false;
	if (shape->form == FORM_KERNEL)
		return strstr(shape->kernel_type, "string") != NULL;
	return shape->form == FORM_TEXT && !(shape->type && shape->type->count);
}

/* Those of " NAME=FETCH NAME=FETCH" that the filter may name. */
static const char *arguments_keep(struct arena *arena, const char *arguments, const char *filter)
{
	string_list words = text_split(arena, arguments, " ");
	const char *kept = "";

	vector_each(word, &words)
		if (strstr(filter, arena_strndup(arena, *word, strcspn(*word, "="))))
			kept = arena_printf(arena, "%s %s", kept, *word);
	return kept;
}

void twin_define(const struct probe *probe, struct plan *plan, const string_list *arguments,
		 struct probe_event *event)
{
	const struct target *target = probe->target;
	bool can_overflow = false;

	event->twin_filter = event->filter;
	vector_each(field, &probe->fields) {
		can_overflow |= is_unbounded(*field);
		if (is_unbounded(*field) && strstr(event->filter ?: "", (*field)->name))
			event->twin_filter = NULL;
	}
	/* A uprobe reads text as a window of fixed size. */
	if (!can_overflow || target->sites.items->file ||
	    !feature_is_present(probe->context->features, FEATURE_PLAIN_HIST))
		return;
	/* Every other name ends with the plan's id. */
	event->twin = (struct event_name){ event->name.system,
					   arena_printf(plan->arena, "%st", event->name.name) };
	for (size_t i = 0; i < target->sites.count; i++)
		site_plan(
			plan, &target->sites.items[i], target->head, event->twin,
			arguments_keep(plan->arena, arguments->items[i], event->twin_filter ?: ""))
			->is_twin = true;
}

/*
 * A filtered record is put together aside, where a few bytes more fit than in the ring, and its
 * triggers fire before the ring refuses it. A hist that uses the time ends that detour.
 */
void twin_arm(struct plan *plan, const char *instance, const struct probe_event *event)
{
	struct arming where = { instance, event->phase };
	struct twin_counters counters = { 0 };

	if (!event->twin.name)
		return;
	counters.written =
		plan_counter(plan, where, event->name, ":written=common_timestamp:clock=mono",
			     plan_without_self(plan, event->name, event->twin_filter));
	counters.hit = plan_counter(plan, where, event->twin, "",
				    plan_without_self(plan, event->twin, event->twin_filter));
	vector_push(plan->arena, &plan->twins, counters);
}

static struct error *counter_read(struct catalog *catalog, const char *path, int64_t *count)
{
	auto_arena struct arena *arena = arena_new();
	const char *text;

	TRY(catalog_table_read(catalog, arena, path, &text));
	*count = (int64_t)hist_total(hist_last_table(text), "Hits");
	return NULL;
}

/*
 * The least that one counter is ahead of the other. Hits between the two readings hide some of it,
 * so it is read until none has come.
 */
static struct error *lead_measure(struct catalog *catalog, const char *ahead, const char *behind,
				  int64_t *lead, bool *is_exact)
{
	int64_t before, other, after;

	*lead = INT64_MIN;
	*is_exact = false;
	TRY(counter_read(catalog, ahead, &after));
	for (int try = 0; try < READING_TRIES && !*is_exact; try++) {
		before = after;
		clock_sleep_ns(SETTLE_NS);
		TRY(counter_read(catalog, behind, &other) ?: counter_read(catalog, ahead, &after));
		*lead = MAX(*lead, before - other);
		*is_exact = before == after;
	}
	return NULL;
}

struct error *oversize_begin(struct catalog *catalog, struct plan *plan)
{
	vector_each(twin, &plan->twins)
		TRY(lead_measure(catalog, twin->written, twin->hit, &twin->head_start,
				 &twin->is_exact));
	return NULL;
}

struct error *oversize_count(struct catalog *catalog, const struct plan *plan,
			     struct losses *losses)
{
	vector_each(twin, &plan->twins) {
		int64_t lead;
		bool is_exact;

		TRY(lead_measure(catalog, twin->hit, twin->written, &lead, &is_exact));
		if (lead + twin->head_start <= 0)
			continue;
		loss_add(losses, LOSS_OVERSIZED, lead + twin->head_start);
		losses->is_minimum |= !is_exact || !twin->is_exact;
	}
	return NULL;
}
