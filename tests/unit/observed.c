/*
 * With FTCTL_OBSERVE set, ftctl-described shows more than a plan, so that the case `options` can
 * tell whether an option made any difference. A capture prints what it was asked for, and its
 * consumer gets made-up records of each event that the described kernel has, and one loss. Nothing
 * is written to the described tracefs.
 */
#include "observed.h"

#include <stdio.h>

#include "ftctl/base/text.h"
#include "ftctl/tracefs/journal.h"
#include "ftctl/tracefs/leftovers.h"
#include "wrap.h"

#define ROUNDS 12
#define RECORD_WORDS 64
/* Later than any machine's clock: a script ignores what came before it started. */
#define START_TS (1000000000 * NS_PER_SECOND)

typedef VECTOR(struct event_type *) event_type_list;

bool is_observing(void)
{
	return getenv("FTCTL_OBSERVE") != NULL;
}

static void numbers_print(const char *name, const int_list *numbers)
{
	vector_each(number, numbers)
		printf("%s %d\n", name, *number);
}

static void request_print(const struct capture *capture)
{
	printf("for %" PRIu64 " ns, or %" PRIu64 " events\n", capture->duration_ns,
	       capture->event_limit);
	if (capture->record_path)
		printf("to %s%s%s\n", capture->record_path,
		       capture->keeps_ring ? ", as a ring" : "",
		       capture->compresses ? ", compressed" : "");
	vector_each(word, &capture->command)
		printf("command %s\n", *word);
	if (capture->command.count && capture_limits_tasks(capture))
		printf("limited to the command\n");
	if (capture->may_rerun)
		printf("it may run twice\n");
	numbers_print("process", &capture->pids);
	vector_each(path, &capture->cgroups)
		printf("cgroup %s\n", *path);
	numbers_print("cpu", &capture->cpus);
	fflush(stdout);
}

/* Two tasks take turns. Each round is slower than the last, and its fields have 1, 2 or 3. */
static struct error *records_pass(struct consumer *consumer, const event_type_list *types)
{
	uint64_t ts = START_TS;

	for (int round = 0; round < ROUNDS; round++) {
		uint32_t words[RECORD_WORDS];

		for (size_t i = 0; i < RECORD_WORDS; i++)
			words[i] = 1 + round % 3;
		vector_each(type, types) {
			struct event event = { ts += (round + 1) * NS_PER_MS,
					       round / 2 % 2,
					       4242 + round % 2,
					       .comm = round % 2 ? "o\add" : "even",
					       *type,
					       (const char *)words,
					       sizeof(words) };

			if (!consumer_is_done(consumer))
				TRY(consumer->event(consumer, &event));
		}
	}
	return NULL;
}

struct error *capture_observe(struct capture *capture, const struct plan *plan)
{
	struct consumer *consumer = capture->consumer;
	event_type_list types = { 0 };

	request_print(capture);
	vector_each(event, &plan->events) {
		struct event_type *type;

		if (error_drop(catalog_type(capture->catalog, event->name, event->view, &type)))
			continue;
		consumer->prepare(consumer, type);
		vector_push(plan->arena, &types, type);
	}
	/* The kernel's tables are not there to be read. */
	if (consumer->begin && !plan->hists.count)
		TRY(consumer->begin(consumer, START_TS));
	TRY(records_pass(consumer, &types));
	loss_add(&capture->losses, LOSS_OVERRUN, 1);
	if (!plan->hists.count) {
		TRY(consumer->lost(consumer, 0, 1));
		TRY(records_pass(consumer, &types));
	}
	capture->has_totals = true;
	return consumer->finish(consumer, &capture->losses);
}

WRAP(struct error *, stream_run, struct capture *capture, const char *instance, bool follows)
{
	auto_arena struct arena *arena = arena_new();
	struct plan *plan = plan_new(arena, instance);

	if (!is_observing())
		return real_stream_run(capture, instance, follows);
	printf("stream %s%s\n", instance ?: "", follows ? ", following" : "");
	vector_push(arena, &plan->events, (struct planned_event){ { "sched", "sched_wakeup" } });
	return capture_observe(capture, plan);
}

WRAP(struct error *, plan_apply, const struct tracefs *tracefs, const struct plan *plan,
     struct reporter *reporter)
{
	auto_buffer struct buffer script = { 0 };

	if (!is_observing())
		return real_plan_apply(tracefs, plan, reporter);
	TRY(plan_print_shell(plan, tracefs->root, &script));
	printf("applied:\n%s", buffer_text(&script));
	return NULL;
}

WRAP(struct error *, leftovers_remove, const struct tracefs *tracefs,
     const struct leftovers *leftovers)
{
	if (!is_observing())
		return real_leftovers_remove(tracefs, leftovers);
	printf("removed %zu events\n", leftovers->events.count);
	return NULL;
}
