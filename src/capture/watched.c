/*
 * A drain in front of a recorder's, which has the capture's watcher read the plan's aside. Once the
 * watcher is done, the recording stops as if by --stop. Often the kernel has stopped it already.
 */
#include "ftctl/base/interrupt.h"
#include "ftctl/capture/task_log.h"
#include "reader.h"

/* Until ftctl has seen the event, the ring goes on overwriting it. */
#define QUICK_TICK_NS (4 * NS_PER_MS)

struct watched {
	struct drain drain;
	struct drain *recorder, *reader;
	struct capture *recording;
	struct capture capture; /* as the reader sees it */
	const struct plan *plan;
	bool has_stopped;
};

static struct error *watched_open(struct drain *drain, const event_type_list *types)
{
	struct watched *self = container_of(drain, struct watched, drain);
	struct task_log *log = self->recording->task_log;
	struct consumer *watcher = self->capture.consumer;
	const struct plan *plan = self->plan;
	event_type_list own = { 0 };

	/* The kernel may have refused some of the probes of a glob. */
	vector_each(event, &plan->aside->events)
		if (catalog_has_event(self->capture.catalog, event->name))
			TRY(catalog_type(self->capture.catalog, event->name, event->view,
					 vector_push(plan->arena, &own, NULL)));
	self->capture.task_log = log ? task_log_branch(log, plan->reader.task_facts) : NULL;
	TRY(self->reader->open(self->reader, &own));
	TRY(self->recorder->open(self->recorder, types));
	return watcher->begin(watcher, clock_now_ns());
}

static struct error *instance_stop(const struct watched *self, const char *instance)
{
	return tracefs_write(self->capture.tracefs,
			     instance_path(self->plan->arena, instance, "tracing_on"), "0");
}

/* A task writes a start before its end, so the watcher needs no slack. */
static struct error *watcher_round(struct watched *self, bool has_stopped)
{
	/* The kernel may stop the recording just before it writes the event that says why. */
	if (has_stopped)
		clock_sleep_ns(SLACK_NS);
	TRY(self->reader->round(self->reader, clock_now_ns() + SLACK_NS, false));
	self->has_stopped = has_stopped || self->reader->is_done;
	if (!self->has_stopped)
		return NULL;
	TRY(instance_stop(self, self->plan->instance));
	return instance_stop(self, self->plan->aside->instance);
}

static struct error *watched_round(struct drain *drain, uint64_t now, bool has_stopped)
{
	struct watched *self = container_of(drain, struct watched, drain);

	if (self->has_stopped)
		task_log_drop(self->capture.task_log);
	else
		TRY(watcher_round(self, has_stopped));
	TRY(self->recorder->round(self->recorder, now, self->has_stopped));
	drain->is_done = self->recorder->is_done;
	drain->rest_ns = self->recorder->rest_ns;
	if (!self->has_stopped && !self->capture.consumer->is_patient)
		drain->rest_ns = MIN(drain->rest_ns, MIN(self->reader->rest_ns, QUICK_TICK_NS));
	return NULL;
}

static struct error *watched_finish(struct drain *drain)
{
	struct watched *self = container_of(drain, struct watched, drain);
	struct error *error = instance_stop(self, self->plan->aside->instance)
				      ?: self->reader->finish(self->reader);

	if (!self->reader->is_done)
		self->recording->losses.is_minimum |= !losses_are_none(&self->capture.losses);
	return error_join(error, self->recorder->finish(self->recorder));
}

static void watched_close(struct drain *drain)
{
	struct watched *self = container_of(drain, struct watched, drain);

	self->reader->close(self->reader);
	self->recorder->close(self->recorder);
}

struct drain *watched_drain_new(struct capture *capture, const struct plan *plan,
				struct drain *recorder)
{
	struct drain calls = { watched_open, watched_round, watched_finish, watched_close };
	struct watched *self = arena_init(plan->arena, struct watched, calls, recorder, NULL,
					  capture, *capture, plan);

	self->capture.consumer = capture->watcher;
	self->reader = reader_drain_new(&self->capture, plan->aside);
	return &self->drain;
}
