/* Plans the probes of a capture. */
#include "ftctl/probe/arm.h"

#include "ftctl/base/text.h"
#include "ftctl/probe/oversize.h"
#include "target_tracer.h"

struct recording {
	struct probe_context *context;
	struct plan *plan;
	probe_event_list events;
};

static struct probe_event *event_find(const probe_event_list *events, struct event_name name)
{
	vector_each(event, events)
		if (event_name_equal(event->name, name))
			return event;
	return NULL;
}

/* An event has one filter and one view in an instance. Other uses of it need an eprobe. */
static struct error *target_record(void *state, const struct probe_spec *spec,
				   struct target *target)
{
	struct recording *recording = state;
	struct plan *plan = recording->plan;
	struct probe *probe = probe_new(recording->context, target);
	bool is_event = target->kind->is_event;
	struct probe_event event,
		*same = is_event ? event_find(&recording->events, target->event) : NULL;
	bool is_plain = is_event && !spec->filter && !spec->head &&
			*text_skip_blanks(spec->source + spec->fields_start) == '\0';

	probe->wants_twin = true;
	TRY(probe_fields_add(probe, spec, !is_plain));
	TRY(probe_filter_add(probe, spec));
	if (same && (probe->selects || same->view->selects)) {
		probe->must_define = true;
		TRY(is_plain ? probe_fields_add(probe, spec, true) : NULL);
	}
	TRY(probe_plan(probe, plan, NULL, &event));
	if (same && !event.is_defined) {
		same->filter = same->filter && event.filter
				       ? arena_printf(plan->arena, "(%s) || (%s)", same->filter,
						      event.filter)
				       : NULL;
		return NULL;
	}
	vector_push(plan->arena, &recording->events, event);
	vector_push(plan->arena, &plan->events,
		    (struct planned_event){ event.name, event.view,
					    !target->from_glob || target->kind->is_marker });
	return NULL;
}

struct error *probes_record(struct probe_context *context, struct plan *plan,
			    const string_list *texts)
{
	struct recording recording = { context, plan };
	probe_spec_list tracers = { 0 };

	vector_each(text, texts) {
		struct probe_spec spec;

		TRY(probe_spec_parse(context->arena, *text, &spec));
		if (spec.kind->tracer)
			vector_push(context->arena, &tracers, spec);
		else
			TRY(targets_each(context, &spec, target_record, &recording));
	}
	if (tracers.count)
		TRY(tracers_plan(context, plan, &tracers, !recording.events.count));
	TRY(context_limit_check(context, plan->probe_count, "name fewer probes"));
	vector_each(event, &recording.events) {
		struct arming where = { plan->instance, event->phase };

		plan_filter(plan, where, event->name,
			    plan_without_self(plan, event->name, event->filter));
		plan_enable(plan, where, event->name, true);
		twin_arm(plan, plan->instance, event);
	}
	return NULL;
}

struct error *switches_define(struct probe_context *context, struct plan *plan, const char *text,
			      probe_event_list *events)
{
	struct probe_spec spec;
	target_list targets;

	TRY(probe_spec_parse(context->arena, text, &spec));
	TRY(targets_resolve(context, &spec, &targets));
	vector_each(target, &targets) {
		struct probe *probe = probe_new(context, target);
		struct probe_event event;

		probe->kernel_decides = probe->is_unread = true;
		TRY(probe_fields_add(probe, &spec, false));
		TRY(probe_filter_add(probe, &spec));
		TRY(probe_plan(probe, plan, NULL, &event));
		vector_push(context->arena, events, event);
	}
	return NULL;
}
