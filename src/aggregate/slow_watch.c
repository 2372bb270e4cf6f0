#include "ftctl/aggregate/slow_watch.h"

#include "ends.h"
#include "ftctl/aggregate/aggregate.h"
#include "ftctl/base/text.h"
#include "ftctl/event/counter.h"
#include "ftctl/event/stage.h"
#include "ftctl/output/slow_mark.h"
#include "ftctl/probe/arm.h"
#include "pairing.h"
#include "samples.h"

/* Starts that never end, as in a thread that exits, are given up at so many. */
#define OPEN_LIMIT 65536
#define NESTING_LIMIT 64

struct slow_watch {
	struct consumer watcher;
	struct aggregate_request request;
	struct aggregate *aggregate;
	struct capture *capture;
	uint64_t given_up;

	bool is_found, is_noted;
	struct slow_call call; /* with the times of the aside */
	const char *end_label;

	/* Among the events of a file. */
	struct stage stage;
	uint64_t starts[NESTING_LIMIT];
	size_t depth;
	struct slow_call own; /* with the ring's times; or with an end of 0 */
};

static struct slow_watch *watch_of(struct consumer *watcher)
{
	return container_of(watcher, struct slow_watch, watcher);
}

static void call_take(struct aggregate *aggregate, const char *label, const struct event *end,
		      uint64_t ns)
{
	struct slow_watch *watch = container_of(aggregate->request, struct slow_watch, request);
	struct feed **start =
		vector_find(feed, &aggregate->feeds,
			    (*feed)->role == ROLE_START && text_equal((*feed)->label, label));

	if (watch->is_found)
		return;
	watch->is_found = watch->watcher.is_done = true;
	watch->call = (struct slow_call){ label, end->ts - ns, end->ts, end->tid, end->cpu };
	strncpy(watch->call.comm, end->comm, COMM_LENGTH_MAX);
	vector_each(feed, &aggregate->feeds)
		if (start && (*feed)->role == ROLE_END && (*feed)->pair == (*start)->pair)
			watch->end_label = (*feed)->label;
}

static void watcher_prepare(struct consumer *watcher, struct event_type *type)
{
	samples_prepare(watch_of(watcher)->aggregate, type);
}

static struct error *watcher_begin(struct consumer *watcher, uint64_t now)
{
	watch_of(watcher)->aggregate->begin_ts = now;
	return pairings_read(watch_of(watcher)->aggregate, true);
}

static struct error *watcher_event(struct consumer *watcher, const struct event *event)
{
	struct slow_watch *watch = watch_of(watcher);
	struct aggregate *aggregate = watch->aggregate;

	if (aggregate->open_count == OPEN_LIMIT) {
		watch->given_up += OPEN_LIMIT;
		samples_forget_starts(aggregate);
	}
	if (event->ts >= aggregate->begin_ts)
		samples_take(aggregate, event);
	return NULL;
}

static struct error *watcher_lost(struct consumer *watcher, int cpu, int64_t count)
{
	samples_forget_starts(watch_of(watcher)->aggregate);
	return NULL;
}

/* It does not matter here whether the kernel has paired a call too. */
static struct error *watcher_advance(struct consumer *watcher, uint64_t ts)
{
	struct aggregate *aggregate = watch_of(watcher)->aggregate;

	samples_release_held(aggregate, UINT64_MAX);
	TRY(pairings_watch(aggregate));
	watcher->is_patient &= !vector_any(pairing, &aggregate->pairings, (*pairing)->is_shared);
	return NULL;
}

static struct error *watcher_finish(struct consumer *watcher, struct losses *losses)
{
	struct slow_watch *watch = watch_of(watcher);
	struct aggregate *aggregate = watch->aggregate;

	samples_release_held(aggregate, UINT64_MAX);
	if (watch->is_found)
		return NULL;
	TRY(pairings_read(aggregate, false));
	pairings_account(aggregate, losses);
	loss_add(losses, LOSS_TABLE_FULL, watch->given_up);
	losses->counts[LOSS_LATE] = 0;
	report_note(aggregate->reporter, "no call of %s took %s or more",
		    *watch->request.probes.items,
		    duration_text(aggregate->arena, watch->request.over_ns));
	if (losses_total(losses))
		report_note(aggregate->reporter,
			    "but %" PRIu64
			    " starts and ends were lost, so one may have gone unnoticed",
			    losses_total(losses));
	return NULL;
}

/* An event that exists is recorded once however often it is named, but a probe would be doubled. */
static void end_add(struct arena *arena, probe_spec_list *specs, const probe_spec_list *recorded,
		    const struct probe_spec *end)
{
	if (end->kind->is_event ||
	    !vector_any(spec, recorded,
			spec->kind == end->kind && spec->is_return == end->is_return &&
				!spec->filter && !spec->offset &&
				text_matches(spec->name, end->name) &&
				text_equal(spec->file ?: "", end->file ?: "")))
		vector_push(arena, specs, *end);
}

static struct error *aside_plan(struct slow_watch *watch, struct probe_context *context,
				struct plan *plan)
{
	struct aggregate *aggregate = watch->aggregate;
	struct error *error;

	plan_aside_start(plan, "slow");
	plan_set(plan, PHASE_START, plan->instance, "tracing_on", "1");
	error = aggregate_plan(aggregate, context, plan, watch->capture);
	plan_aside_end(plan);
	TRY(error);
	vector_each(entry, &aggregate->pairings) {
		const struct event_use *span = &(*entry)->synthetic;
		const char *slow = arena_printf(plan->arena, "x >= %" PRIu64,
						watch->request.over_ns + aggregate_bias(aggregate));

		plan_trigger(plan, (struct arming){ plan->instance, PHASE_START }, span->event,
			     "traceoff", filters_both(plan->arena, span->filter, slow));
	}
	watch->watcher.is_patient = aggregate->pairings.count * 2 == aggregate->feeds.count;
	return NULL;
}

/*
 * The ring must have the start of every call that is timed, so it is on before anything is armed.
 * And it must get the end before it is stopped: of two probes on one end the older fires first, but
 * in a program the newer.
 */
static struct error *probes_plan(struct slow_watch *watch, struct probe_context *context,
				 struct plan *plan, const struct slow_request *request)
{
	probe_spec_list recorded = { 0 }, before = { 0 }, after = { 0 }, *with_end = &before;
	struct arena *arena = plan->arena;
	struct pair_specs pair;

	TRY(error_prefix(pair_specs_derive(arena, request->probe, &pair), "--slow"));
	TRY(probe_specs_parse(arena, &request->recorded, &recorded));
	if (pair.end.kind->is_user)
		with_end = &after;
	vector_each(spec, &recorded)
		vector_push(arena, with_end, *spec);
	end_add(arena, &before, &recorded, &pair.start);
	end_add(arena, with_end, &recorded, &pair.end);
	plan_set(plan, PHASE_INSTANCE, plan->instance, "tracing_on", "1");
	plan->has_stop = true;
	TRY(probe_specs_record(context, plan, &before));
	TRY(aside_plan(watch, context, plan));
	return probe_specs_record(context, plan, &after);
}

struct error *slow_watch_plan(struct probe_context *context, struct plan *plan,
			      struct capture *capture, const struct slow_request *request,
			      struct slow_watch **out)
{
	struct slow_watch *watch = *out =
		arena_init(plan->arena, struct slow_watch, .capture = capture);
	struct consumer *watcher = capture->watcher = &watch->watcher;

	watch->request = (struct aggregate_request){
		AGGREGATE_LATENCY, strings_of(plan->arena, request->probe),
		.over_ns = request->over_ns, .cpus = capture->cpus, .verbose = context->verbose
	};
	TRY(aggregate_new(plan->arena, &watch->request, context->reporter, &watch->aggregate));
	watch->aggregate->slow_take = call_take;
	counter_start(watcher);
	watcher->prepare = watcher_prepare;
	watcher->begin = watcher_begin;
	watcher->event = watcher_event;
	watcher->lost = watcher_lost;
	watcher->advance = watcher_advance;
	watcher->finish = watcher_finish;
	return probes_plan(watch, context, plan, request);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* The ring's probes fire a moment before those of the aside, or after. */
static void own_end_take(struct slow_watch *watch, uint64_t ts)
{
	const struct slow_call *call = &watch->call;
	uint64_t start = watch->depth ? watch->starts[--watch->depth % NESTING_LIMIT] : 0;
	uint64_t tolerance = (call->end - call->start) / 2;

	if (distance(ts, call->end) > tolerance ||
	    distance(ts, call->end) > distance(watch->own.end, call->end))
		return;
	watch->own = *call;
	watch->own.end = ts;
	watch->own.lacks_start = distance(start, call->start) > tolerance;
	if (!watch->own.lacks_start)
		watch->own.start = start;
}

static struct error *finder_event(struct consumer *consumer, const struct event *event)
{
	struct slow_watch *watch = container_of(consumer, struct slow_watch, stage.consumer);

	if (watch->is_found && event->tid == watch->call.tid &&
	    (event->tid || event->cpu == watch->call.cpu)) {
		if (text_equal(event->type->label, watch->call.label))
			watch->starts[watch->depth++ % NESTING_LIMIT] = event->ts;
		else if (text_equal(event->type->label, watch->end_label))
			own_end_take(watch, event->ts);
	}
	return stage_event(consumer, event);
}

static void call_report(const struct slow_watch *watch, const struct slow_call *call)
{
	struct reporter *reporter = watch->capture->reporter;

	report_note(reporter, "%s took %s in %s-%d", call->label,
		    duration_text(watch->aggregate->arena, call->end - call->start), call->comm,
		    call->tid);
	if (!call->lacks_start)
		return;
	watch->capture->losses.is_minimum = true;
	report_note(reporter, "the ring no longer holds %s: raise --ring, or record fewer events",
		    watch->own.end ? "the start of that call" : "that call");
}

static struct error *finder_finish(struct consumer *consumer, struct losses *losses)
{
	struct slow_watch *watch = container_of(consumer, struct slow_watch, stage.consumer);
	struct slow_call *call = watch->own.end ? &watch->own : &watch->call;

	if (watch->is_found && !watch->is_noted) {
		watch->is_noted = true;
		call->lacks_start |= !watch->own.end;
		slow_call_note(watch->capture->record_notes, call);
		call_report(watch, call);
	}
	return stage_finish(consumer, losses);
}

void slow_watch_join(struct slow_watch *watch, struct consumer **consumer)
{
	stage_start(&watch->stage, *consumer);
	*consumer = &watch->stage.consumer;
	(*consumer)->event = finder_event;
	(*consumer)->finish = finder_finish;
}
