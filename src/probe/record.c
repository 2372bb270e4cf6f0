/* Enables a planned event, and the others that it is put together from: see stand_in.h. */
#include "cpu_blocks.h"
#include "ftctl/base/text.h"

#define NO_TASK "common_pid < 0"

static void copies_record(struct plan *plan, struct event_use use, const event_name_list *copies)
{
	const char *filter = use.filter;

	for (size_t i = 0; i <= copies->count; i++) {
		use.event = i ? copies->items[i - 1] : use.event;
		use.filter = filters_both(plan->arena, filter,
					  copy_filter(plan->arena, i, copies->count + 1));
		plan_record(plan, use);
	}
}

/*
 * The limit to some tasks lets the scheduler's events pass that are about them, whichever task
 * runs. So their companions need an instance without the limit.
 */
static struct arming companion_arming(struct plan *plan, struct event_name main,
				      struct arming where)
{
	if (!text_equal(main.system, "sched") ||
	    (plan->own_pid && where.instance != plan->task_instance))
		return where;
	where.instance = plan->instance;
	if (!plan->own_pid) {
		where.instance = plan_instance_name(plan, "companions");
		plan_buffer_add(plan, where.instance);
	}
	return where;
}

/* A filter that passed only one of the two records would leave the other for the next event. */
static void parts_record(struct plan *plan, const struct event_view *view, struct arming where)
{
	const struct event_parts *parts = view->parts;
	struct event_use main = { parts->main, where, plan_without_self(plan, parts->main, NULL) };
	struct event_use companion = { parts->companion, companion_arming(plan, parts->main, where),
				       main.filter };
	const char *path = event_path(plan->arena, parts->companion, "");

	if (map_add(plan->arena, &plan->companions,
		    instance_path(plan->arena, companion.where.instance, path)))
		copies_record(plan, companion, &view->copies);
	plan_record(plan, main);
	/* A tracepoint calls its only user directly, and goes through __traceiter_NAME for two. */
	if (parts->renames && !text_equal(parts->main.system, "syscalls"))
		plan_record(plan,
			    (struct event_use){
				    parts->main,
				    plan_side_instance(plan, plan_instance_name(plan, "second")),
				    NO_TASK });
}

void probe_event_record(struct plan *plan, const struct probe_event *event, struct arming where,
			const char *filter)
{
	struct event_view *view = event->view;

	if (view->parts) {
		view->instance = where.instance;
		parts_record(plan, view, where);
		return;
	}
	/* A tracepoint has one filter, and another event needs all of its records. */
	if (map_get(&plan->assembled, event_name_text(plan->arena, event->name))) {
		view->instance = where.instance;
		view->recheck = event->test;
		filter = plan_without_self(plan, event->name, NULL);
	}
	copies_record(plan, (struct event_use){ event->name, where, filter }, &view->copies);
}
