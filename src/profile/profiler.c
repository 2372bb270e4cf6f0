/* The consumer of a profile. */
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/task_log.h"
#include "ftctl/event/counter.h"
#include "ftctl/event/value.h"
#include "ftctl/request/tick.h"
#include "report.h"
#include "waits.h"

/* In sched_switch's prev_state. A task that was preempted has none of the low bits. */
#define STATE_BITS 0xff
#define STATE_BITS_OF_DEATH 0x30

struct profiler {
	struct printer printer;
	const struct profile_request *request;
	const struct capture *capture;
	const struct plan *plan;
	uint64_t rate, samples, cut_samples, modeless_samples, dropped_waits, end_ts;
	struct weights weights;
	struct waits waits;

	const struct event_type *switched, *woken, *waking;
	const struct event_field *in_user_mode, *state, *next, *woken_task, *waking_task;
};

static struct profiler *profiler_of(struct consumer *consumer)
{
	return container_of(consumer, struct profiler, printer.consumer);
}

static void profiler_prepare(struct consumer *consumer, struct event_type *type)
{
	struct profiler *profiler = profiler_of(consumer);

	if (text_equal(type->name, "sched_switch")) {
		profiler->switched = type;
		profiler->state = event_field_find(type, "prev_state");
		profiler->next = event_field_find(type, "next_pid");
	} else if (text_equal(type->name, "sched_wakeup")) {
		profiler->woken = type;
		profiler->woken_task = event_field_find(type, "pid");
	} else if (text_equal(type->name, "sched_waking")) {
		profiler->waking = type;
		profiler->waking_task = event_field_find(type, "pid");
	} else {
		profiler->in_user_mode = event_field_find(type, "user");
	}
}

static void sample_take(struct profiler *profiler, const struct event *event)
{
	struct position position = { event->comm, *event->ustack };

	if (!profiler->in_user_mode || !field_number(profiler->in_user_mode, event))
		position.kernel = stack_interrupted(event->kstack);
	/* With neither, nothing says that the kernel had any frames. */
	if (!profiler->in_user_mode && !position.kernel.count && position.kernel.is_cut) {
		position.kernel.is_cut = false;
		profiler->modeless_samples++;
	}
	weight_add(&profiler->weights, STATE_RUNNING, position_keep(&profiler->weights, position),
		   NULL, profiler->request->wall ? NS_PER_SECOND / profiler->rate : 1);
	profiler->samples++;
	profiler->cut_samples += position.user.is_cut || position.kernel.is_cut;
}

/* The kernel's limit to some tasks lets a switch pass if either side is one of them. */
static bool is_profiled(const struct profiler *profiler, int tid)
{
	if (capture_limits_tasks(profiler->capture))
		return task_log_follows(profiler->capture->task_log, tid);
	return tid && tid != profiler->plan->own_pid;
}

static void switch_take(struct profiler *profiler, const struct event *event)
{
	uint64_t state = field_number(profiler->state, event) & STATE_BITS;
	struct position position = { event->comm, *event->ustack, *event->kstack };

	if (is_profiled(profiler, event->tid) && !(state & STATE_BITS_OF_DEATH))
		wait_begin(&profiler->waits, event->tid, event->ts,
			   position_keep(&profiler->weights, position), state != 0);
	wait_end(&profiler->waits, (int)field_number(profiler->next, event), event->ts);
}

/* An interrupt has nothing to do with the task that it broke into. */
static void waking_take(struct profiler *profiler, const struct event *event)
{
	int tid = (int)field_number(profiler->waking_task, event);
	struct position waker = { event->comm, *event->ustack, *event->kstack };

	if (!wait_is_asleep(&profiler->waits, tid))
		return;
	if (event->flags & EVENT_FLAGS_OF_INTERRUPTS)
		waker = (struct position){ .kernel = stack_of_interrupt(event->kstack) };
	wait_waker_set(&profiler->waits, tid, position_keep(&profiler->weights, waker));
}

static struct error *profiler_event(struct consumer *consumer, const struct event *event)
{
	struct profiler *profiler = profiler_of(consumer);

	if (event->ts > profiler->end_ts)
		return NULL;
	if (event->type == profiler->switched)
		switch_take(profiler, event);
	else if (event->type == profiler->woken)
		wait_wake(&profiler->waits, (int)field_number(profiler->woken_task, event),
			  event->ts);
	else if (event->type == profiler->waking)
		waking_take(profiler, event);
	else
		sample_take(profiler, event);
	consumer->shown = profiler->samples + profiler->waits.count;
	return NULL;
}

/* The end of any open wait may be among what was lost. */
static struct error *profiler_lost(struct consumer *consumer, int cpu, int64_t count)
{
	profiler_of(consumer)->dropped_waits += waits_drop_all(&profiler_of(consumer)->waits);
	return NULL;
}

/* ftctl can be busy with a large file when the time is up, and the kernel then records on. */
static struct error *profiler_begin(struct consumer *consumer, uint64_t now)
{
	struct profiler *profiler = profiler_of(consumer);

	if (profiler->capture->duration_ns)
		profiler->end_ts = now + profiler->capture->duration_ns;
	return NULL;
}

static struct error *profiler_halt(struct consumer *consumer)
{
	struct profiler *profiler = profiler_of(consumer);

	profiler->end_ts = MIN(profiler->end_ts, clock_now_ns());
	return NULL;
}

static struct error *profiler_finish(struct consumer *consumer, struct losses *losses)
{
	struct profiler *profiler = profiler_of(consumer);
	struct reporter *reporter = profiler->capture->reporter;
	struct printer *printer = &profiler->printer;
	struct profile_result result;

	if (!consumer_is_done(consumer))
		waits_end_all(&profiler->waits, profiler->end_ts);
	consumer->shown = profiler->samples + profiler->waits.count;
	loss_add(losses, LOSS_CUT_STACK, profiler->cut_samples + profiler->waits.cut_count);
	loss_add(losses, LOSS_UNPAIRED, profiler->dropped_waits);
	result = (struct profile_result){ profiler->request, &profiler->weights,    profiler->rate,
					  profiler->samples, profiler->waits.count, losses };
	profile_print(&result, printer->format, &printer->sink->buffer);
	TRY(sink_flush(printer->sink));
	if (format_is_flame(printer->format))
		report_note(reporter, "%s", profile_headline(printer->arena, &result));
	if (profiler->modeless_samples)
		report_note(reporter,
			    "in %" PRIu64
			    " sample%s the kernel's stack ends at the interrupt, so any time in "
			    "the kernel counts for the program's function that entered it",
			    profiler->modeless_samples, text_plural(profiler->modeless_samples));
	if (profiler->dropped_waits)
		report_note(reporter, "%" PRIu64 " wait%s left out, as events were lost meanwhile",
			    profiler->dropped_waits, text_plural(profiler->dropped_waits));
	if (profile_has_waits(profiler->request) && !profiler->capture->command.count)
		report_note(reporter,
			    "a wait that began before the capture has no stack, and is left out");
	return NULL;
}

struct printer *profile_printer_new(const struct profile_request *request,
				    const struct capture *capture, const struct plan *plan)
{
	struct profiler *profiler =
		arena_init(plan->arena, struct profiler, { .arena = plan->arena }, request, capture,
			   plan, tick_rate(), .end_ts = UINT64_MAX);
	struct consumer *consumer = &profiler->printer.consumer;

	weights_start(plan->arena, &profiler->weights);
	waits_start(&profiler->waits, &profiler->weights);
	counter_start(consumer);
	consumer->prepare = profiler_prepare;
	consumer->event = profiler_event;
	consumer->lost = profiler_lost;
	consumer->begin = profiler_begin;
	consumer->halt = profiler_halt;
	consumer->finish = profiler_finish;
	return &profiler->printer;
}
