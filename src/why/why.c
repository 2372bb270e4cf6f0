#include "ftctl/why/why.h"

#include <ctype.h>

#include "ftctl/base/errno_names.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "guesses.h"
#include "view.h"

/* Each costs some milliseconds to place, and more to remove. */
#define GUESS_LIMIT 250

struct why {
	struct printer printer;
	struct probe_context *context;
	const struct why_request *request;
	struct callees callees;
	struct results results;
	struct tracker tracker;
	size_t announced;      /* of the watched functions */
	callee_list unsettled; /* whose results the failures that came early lacked */
	bool last_came_early;
};

static struct why *why_of(struct consumer *consumer)
{
	return container_of(consumer, struct why, printer.consumer);
}

static void why_prepare(struct consumer *consumer, struct event_type *type)
{
	tracker_prepare(&why_of(consumer)->tracker, type);
}

static struct error *why_event(struct consumer *consumer, const struct event *event)
{
	tracker_event(&why_of(consumer)->tracker, event);
	return NULL;
}

/* A failure that came before its probes does not count for -n: the answer is still to come. */
static void early_note(struct why *why, const struct failure *failure)
{
	struct consumer *consumer = &why->printer.consumer;

	why->last_came_early = failure->came_early;
	consumer->limit += consumer->limit && failure->came_early;
	if (!failure->came_early)
		return;
	vector_each(function, &failure->chain.unwatched)
		if (!vector_any(known, &why->unsettled, *known == *function))
			vector_push(why->context->arena, &why->unsettled, *function);
}

static struct error *failures_print(struct why *why, uint64_t time)
{
	struct consumer *consumer = &why->printer.consumer;
	struct failure *failure;

	while (!consumer_is_done(consumer) && (failure = tracker_take(&why->tracker, time))) {
		failure_print(&why->printer, failure);
		early_note(why, failure);
		consumer->shown++;
		arena_free(failure->arena);
		TRY(sink_offer(why->printer.sink));
	}
	return NULL;
}

static struct error *why_lost(struct consumer *consumer, int cpu, int64_t count)
{
	tracker_lost(&why_of(consumer)->tracker, cpu);
	return printer_lost(consumer, cpu, count);
}

/* The capture places new probes after the round in which they were planned. */
static struct error *why_advance(struct consumer *consumer, uint64_t ts)
{
	struct why *why = why_of(consumer);
	size_t added = why->results.watched - why->announced;

	if (added)
		report_note(
			why->context->reporter,
			"watching %zu more function%s that a failure ran through, for the next one",
			added, text_plural(added));
	else if (why->tracker.armed_at == UINT64_MAX)
		why->tracker.armed_at = clock_now_ns();
	consumer->needs_rerun |= added > 0;
	why->announced = why->results.watched;
	return failures_print(why, ts);
}

/* Where more failures could come, only a last one that is unexplained is worth advice. */
static void advice_report(const struct why *why)
{
	struct reporter *reporter = why->context->reporter;
	bool ran_once = why->request->has_command && !why->request->reruns;
	const char *names = callees_join(why->context->arena, &why->unsettled, ",");

	if (ran_once && *names) {
		report_note(reporter, "to find the origin, add --rerun, which runs the command a "
				      "second time once ftctl knows what to watch");
		report_note(reporter, "or, to find it in one run, add --watch %s", names);
	} else if (why->last_came_early) {
		report_note(reporter, "to find the origin at the first failure, add --watch %s",
			    names);
	}
}

static void silence_report(const struct why *why)
{
	const struct tracker *tracker = &why->tracker;
	struct reporter *reporter = why->context->reporter;

	if (why->printer.consumer.shown || tracker->unpaired)
		return;
	if (tracker->unchosen)
		report_note(reporter, "%" PRIu64 " call%s failed, but with other errors",
			    tracker->unchosen, text_plural(tracker->unchosen));
	else if (tracker->calls)
		report_note(reporter, "saw %" PRIu64 " call%s, and none failed", tracker->calls,
			    text_plural(tracker->calls));
	else
		report_note(reporter, "saw no such call, or none that passed the filter");
}

static struct error *why_finish(struct consumer *consumer, struct losses *losses)
{
	struct why *why = why_of(consumer);
	uint64_t unpaired = why->tracker.unpaired;

	TRY(failures_print(why, UINT64_MAX));
	loss_add(losses, LOSS_UNPAIRED, unpaired);
	TRY(printer_finish(consumer, losses));
	if (unpaired)
		report_note(why->context->reporter,
			    "left out %" PRIu64 " failure%s whose start, which the filter tests, "
			    "was not recorded",
			    unpaired, text_plural(unpaired));
	silence_report(why);
	advice_report(why);
	return NULL;
}

struct printer *why_printer_new(struct why *why)
{
	struct printer *printer = &why->printer;

	printer->arena = why->context->arena;
	printer_start(printer);
	printer->call = NULL;
	printer->consumer.prepare = why_prepare;
	printer->consumer.event = why_event;
	printer->consumer.lost = why_lost;
	printer->consumer.advance = why_advance;
	printer->consumer.finish = why_finish;
	return printer;
}

/* "EINVAL", "-EINVAL", "einval", "22" and "-22" are the same. */
static struct error *error_code_parse(struct arena *arena, const char *word, int *code)
{
	char *name = arena_strdup(arena, text_skip(word, "-"));
	uint64_t number;

	for (char *at = name; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	if (!number_parse(text_skip(word, "-"), &number))
		return errno_parse(name, code);
	if (!number || number > ERRNO_MAX)
		return error_new("an error's number is from 1 to %d, and %s is not", ERRNO_MAX,
				 word);
	*code = (int)number;
	return NULL;
}

static struct error *errors_parse(struct arena *arena, const string_list *words, int_list *codes)
{
	vector_each(word, words) {
		struct error *error = error_code_parse(arena, *word, vector_push(arena, codes, 0));

		if (error)
			error->kind = ERROR_USAGE;
		TRY(error_prefix(error, "--error"));
	}
	return NULL;
}

/* A command that runs once gives no chance to learn. */
static void guesses_choose(struct why *why, callee_list *functions)
{
	const root_list *roots = &why->tracker.roots;
	size_t before = functions->count;

	vector_each(root, roots)
		guesses_add(&why->callees, *root, GUESS_LIMIT / roots->count, functions);
	if (functions->count > before)
		context_note(
			why->context,
			"with no fprobe, ftctl must choose what to watch: it guesses %zu functions",
			functions->count - before);
}

/* The first root is only there so that the event has a site. */
static struct error *first_functions_watch(struct why *why)
{
	struct probe_context *context = why->context;
	struct results *results = &why->results;
	callee_list functions = { 0 };

	vector_push(context->arena, &functions, *why->tracker.roots.items[0]->functions.items);
	vector_each(glob, &why->request->watched)
		TRY(error_prefix(results_match(results, *glob, &functions), "--watch"));
	if (results->sees_all_errors)
		return NULL;
	TRY(context_limit_check(context, results->plan->probe_count + functions.count,
				"watch fewer functions"));
	if (why->request->has_command && !why->request->reruns)
		guesses_choose(why, &functions);
	why->announced = results_watch(results, PHASE_DEFINE, &functions);
	return NULL;
}

/* The tracker must see where recording stopped. An end of a root is recorded already. */
static void stops_record(struct plan *plan, const probe_event_list *triggers, probe_event_list *all)
{
	plan->reader.shows_stops = true;
	vector_each(name, &plan->reader.stops)
		vector_push(plan->arena, all, (struct probe_event){ *name });
	vector_each(stop, triggers) {
		vector_push(plan->arena, all, *stop);
		if (vector_any(event, &plan->events, event_name_equal(event->name, stop->name)))
			continue;
		probe_event_record(plan, stop, (struct arming){ plan->instance, stop->phase },
				   stop->filter);
		vector_push(plan->arena, &plan->events,
			    (struct planned_event){ stop->name, stop->view });
	}
}

static void cost_report(const struct why *why)
{
	struct probe_context *context = why->context;
	const char *hooks = "a call graph";
	const traceable_list *functions;

	if (why->results.sees_all_errors)
		hooks = "a call graph and an fprobe";
	if (!error_drop(catalog_traceable(context->catalog, &functions)))
		context_note(context,
			     "until it ends, the kernel is slower for every task: all its %zu "
			     "functions have %s",
			     functions->count, hooks);
	if (context->verbose && why->results.sees_all_errors)
		context_note(context, "fprobes see every result, so no function needs learning");
	else if (context->verbose)
		context_note(context,
			     "watching results by return probes: %zu now, and more as failures "
			     "show which matter",
			     why->results.watched);
}

struct error *why_plan(struct probe_context *context, struct plan *plan,
		       const struct why_request *request, struct why **out)
{
	struct why *why =
		arena_init(context->arena, struct why, .context = context, request, { context });
	struct tracker *tracker = &why->tracker;

	*tracker =
		(struct tracker){ context->arena, .results = &why->results, .cpus = request->cpus };
	tracker_start(tracker);
	TRY(errors_parse(context->arena, &request->errors, &tracker->errors));
	TRY(feature_require(context->features, FEATURE_GRAPH_TRACER, "why"));
	if (!context_kernel_types(context))
		return error_new("why needs the kernel's types, to tell an error from what a void "
				 "function left in a register: %s",
				 context->kernel_types_problem);
	results_start(&why->results, &why->callees, plan);
	TRY(roots_plan(&why->callees, plan, &request->probes, &tracker->roots));
	TRY(first_functions_watch(why));
	TRY(context_limit_check(context, plan->probe_count, "name fewer probes"));
	if (request->stops)
		stops_record(plan, request->stops, &tracker->stops);
	cost_report(why);
	*out = why;
	return NULL;
}
