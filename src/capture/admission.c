#include "admission.h"

#include "ftctl/base/cgroup.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/task_log.h"
#include "ftctl/event/task_fields.h"
#include "muting.h"

#define NO_TASK (-1)

enum role {
	ROLE_EVENT,
	ROLE_INTERNAL,
	ROLE_STACK,
	ROLE_START,
	ROLE_STOP,
};

struct layout {
	enum role role;
	const struct event_field *other_task; /* of a switch or a wake-up; or NULL */
};

struct admission {
	struct capture *capture;
	const struct plan *plan;
	struct muting *muting; /* or NULL */
	struct map layouts;    /* by the type's address */
	bool is_closed, has_stopped;
	/* On each CPU: a stranger whose last event has passed, as it was about a task inside. */
	int guests[CPU_LIMIT];
};

struct admission *admission_new(struct capture *capture, const struct plan *plan)
{
	const struct reader_duties *duties = &plan->reader;
	struct admission *admission;

	if (!duties->limits_tasks && !duties->starts.count && !duties->stops.count)
		return NULL;
	admission = arena_init(plan->arena, struct admission, capture, plan,
			       .is_closed = duties->starts.count);
	if (duties->limits_tasks)
		admission->muting = muting_new(capture, plan);
	for (size_t cpu = 0; cpu < CPU_LIMIT; cpu++)
		admission->guests[cpu] = NO_TASK;
	return admission;
}

static enum role role_find(const struct reader_duties *duties, const struct event_type *type)
{
	struct event_name own = { type->system, type->name };

	if (type->view && type->view->is_internal)
		return ROLE_INTERNAL;
	if (text_matches("ftrace:*_stack", type->label))
		return ROLE_STACK;
	if (vector_any(name, &duties->starts, event_name_equal(*name, own)))
		return ROLE_START;
	if (vector_any(name, &duties->stops, event_name_equal(*name, own)))
		return ROLE_STOP;
	return ROLE_EVENT;
}

static const struct layout *layout_find(struct admission *admission, const struct event_type *type)
{
	struct layout *layout = map_get_number(&admission->layouts, (uintptr_t)type);
	const struct plan *plan = admission->plan;
	const char *other;

	if (layout)
		return layout;
	layout = arena_init(plan->arena, struct layout, role_find(&plan->reader, type));
	other = other_task_field_name(type->label);
	if (other)
		layout->other_task = event_field_find(type, ANNOTATION_OTHER_TASK)
					     ?: event_field_find(type, other);
	map_put_number(plan->arena, &admission->layouts, (uintptr_t)type, layout);
	return layout;
}

/* NULL is the top level. */
static bool instance_is_limited(const struct plan *plan, const char *instance)
{
	return text_equal(instance ?: "", plan->task_instance) ||
	       text_listed(&plan->also_limited, instance ?: "") ||
	       (plan->traces_functions &&
		text_equal(instance ?: "", plan->function_instance ?: ""));
}

static bool task_passes(struct admission *admission, const struct layout *layout,
			const struct event *event)
{
	const struct capture *capture = admission->capture;
	int *guest = &admission->guests[event->cpu % CPU_LIMIT];

	if (event->task.known & TASK_CGROUP &&
	    cgroup_is_within(event->task.cgroup, &capture->cgroups))
		return true;
	if (layout->role == ROLE_STACK)
		return *guest == event->tid;
	*guest = NO_TASK;
	if (layout->other_task &&
	    task_log_follows(capture->task_log, (int)field_number(layout->other_task, event)))
		*guest = event->tid;
	else if (admission->muting)
		muting_count(admission->muting, event->tid);
	return *guest != NO_TASK;
}

bool admission_passes(struct admission *admission, const char *instance, const struct event *event)
{
	const struct layout *layout = layout_find(admission, event->type);
	const struct plan *plan = admission->plan;
	const struct event_view *view = event->type->view;

	if (layout->role == ROLE_INTERNAL)
		return true;
	if (plan->reader.limits_tasks && instance_is_limited(plan, instance) &&
	    !task_passes(admission, layout, event))
		return false;
	if (layout->role != ROLE_START && layout->role != ROLE_STOP)
		return !admission->is_closed;
	if (!view->recheck || filter_accepts(view->recheck, event))
		admission->is_closed = layout->role == ROLE_STOP;
	return layout->role == ROLE_STOP && plan->reader.shows_stops;
}

/* With no --start, nothing can follow --stop. The run loop learns that from tracing_on. */
struct error *admission_update(struct admission *admission, uint64_t now)
{
	const struct plan *plan = admission->plan;

	if (admission->is_closed && !plan->reader.starts.count && !admission->has_stopped) {
		admission->has_stopped = true;
		TRY(tracefs_write(admission->capture->tracefs,
				  instance_path(plan->arena, plan->instance, "tracing_on"), "0"));
	}
	return admission->muting ? muting_update(admission->muting, now) : NULL;
}
