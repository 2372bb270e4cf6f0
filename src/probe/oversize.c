#include "ftctl/probe/oversize.h"

#include "ftctl/base/text.h"
#include "ftctl/plan/counters.h"

/* The kernel copies a string whole, whatever part is wanted. An array is trusted to end its own. */
static bool is_unbounded(const struct probe_field *field)
{
	const struct reading *shape = &field->shape;

	if (shape->form == FORM_PATH)
		return true;
	if (shape->fetch.cannot_fail)
		return false;
	if (shape->form == FORM_KERNEL)
		return strstr(shape->kernel_type, "string") != NULL;
	return shape->form == FORM_TEXT && !(shape->type && shape->type->count);
}

/* Those of " NAME=FETCH NAME=FETCH" that the filter, which may be NULL, may name. */
static const char *arguments_keep(struct arena *arena, const char *arguments, const char *filter)
{
	string_list words = text_split(arena, arguments, " ");
	const char *kept = "";

	vector_each(word, &words)
		if (filter && strstr(filter, arena_strndup(arena, *word, strcspn(*word, "="))))
			kept = arena_printf(arena, "%s %s", kept, *word);
	return kept;
}

/*
 * An eprobe records only in the first instance that enables it. So where instances do the counting,
 * what is written is counted by a whole copy.
 */
static struct event_name copy_name(struct arena *arena, const struct probe_event *event)
{
	return (struct event_name){ event->name.system,
				    arena_printf(arena, "%sw", event->name.name) };
}

void twin_define(const struct probe *probe, struct plan *plan, const string_list *arguments,
		 struct probe_event *event)
{
	const struct target *target = probe->target;
	struct features *features = probe->context->features;
	bool can_overflow = false;

	assert(arguments->count == target->sites.count);
	event->twin_filter = event->filter;
	vector_each(field, &probe->fields) {
		can_overflow |= is_unbounded(*field);
		if (is_unbounded(*field) && strstr(event->filter ?: "", (*field)->name))
			event->twin_filter = NULL;
	}
	/* A uprobe reads text as a window of fixed size. */
	if (!can_overflow || target->kind->is_user)
		return;
	event->twin_has_hist = feature_is_present(features, FEATURE_PLAIN_HIST);
	/* A dry run without tracefs cannot know how to count. */
	if (!event->twin_has_hist && !feature_is_absent(features, FEATURE_PLAIN_HIST))
		return;
	/* Every other name ends with the plan's id. */
	event->twin = (struct event_name){ event->name.system,
					   arena_printf(plan->arena, "%st", event->name.name) };
	for (size_t i = 0; i < target->sites.count; i++) {
		const char *kept =
			arguments_keep(plan->arena, arguments->items[i], event->twin_filter);

		site_plan(plan, &target->sites.items[i], target->head, event->twin, kept)->is_twin =
			true;
		if (*target->head == 'e' && !event->twin_has_hist)
			site_plan(plan, &target->sites.items[i], target->head,
				  copy_name(plan->arena, event), arguments->items[i])
				->is_twin = true;
	}
}

void twin_arm(struct plan *plan, const char *instance, const struct probe_event *event)
{
	struct event_use written = { event->name, { instance, event->phase } },
			 hit = { event->twin, written.where };

	if (!event->twin.name)
		return;
	written.filter = plan_without_self(plan, written.event, event->twin_filter);
	hit.filter = plan_without_self(plan, hit.event, event->twin_filter);
	if (vector_any(step, &plan->steps[PHASE_DEFINE],
		       step->is_twin &&
			       event_name_equal(step->event, copy_name(plan->arena, event))))
		written.event = copy_name(plan->arena, event);
	if (event->twin_has_hist)
		plan_oversize_counters(plan, written, hit, true);
	else
		plan_oversize_instances(plan, written, hit);
}
