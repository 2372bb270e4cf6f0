/* The consumer of a script: runs BEGIN, the events and timers in order of time, and then END. */
#include <time.h>
#include <unistd.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/request/task.h"
#include "ftctl/script/script.h"
#include "overflow.h"
#include "records.h"
#include "script/eval/maps.h"
#include "script/eval/show.h"

struct runner {
	struct printer printer;
	struct machine machine;
	struct tables tables;
	struct script *script;
	const struct hook *begin, *end;
	struct hook *on_signal; /* a timer that is due once, when SIGUSR1 has come */
	VECTOR(struct hook *) timers;
	bool has_begun, awaits_end;
	bool ends_by_itself; /* it has nothing but BEGIN and END, in the new dialect */
	uint64_t end_ts;
	/* If END reads memory, its cells wait here for the last event. */
	struct datum end_cells[CELL_LIMIT + 1];
	uint64_t missed_ticks;
};

static struct runner *runner_of(struct consumer *consumer)
{
	return container_of(consumer, struct runner, printer.consumer);
}

/* A timer that reads memory makes a system call, whose record then runs it. */
static void timer_run(struct runner *runner, const struct hook *hook, uint64_t ts)
{
	struct machine *machine = &runner->machine;

	if (hook->cells.count) {
		getpgid(hook->signal);
		return;
	}
	machine->event = NULL;
	machine->ts = ts;
	hook_run(machine, hook);
}

static struct hook *timer_next(const struct runner *runner, bool reads)
{
	struct hook *next = NULL;

	vector_each(hook, &runner->timers)
		if ((*hook)->due && ((*hook)->cells.count > 0) == reads &&
		    (!next || (*hook)->due < next->due))
			next = *hook;
	return next;
}

/* A read cannot be put off. */
static struct error *timers_run(struct runner *runner, uint64_t ts, bool reads)
{
	struct machine *machine = &runner->machine;

	ts = reads ? clock_now_ns() : ts;
	for (struct hook *hook; (hook = timer_next(runner, reads)) && hook->due <= ts &&
				!machine->is_exiting && !machine->error;) {
		uint64_t missed = reads && hook->period_ns ? (ts - hook->due) / hook->period_ns : 0;

		TRY(tables_advance(&runner->tables));
		if (!reads)
			tables_apply(&runner->tables, hook->due);
		timer_run(runner, hook, hook->due);
		hook->due = hook->period_ns ? hook->due + hook->period_ns * (1 + missed) : 0;
		runner->missed_ticks += missed;
	}
	return NULL;
}

/* Of two times to wake up at, where 0 is none, the one that matters. A timer may wait for records.
 */
static uint64_t due_sooner(uint64_t due, uint64_t other)
{
	return other && (due <= clock_now_ns() || other < due) ? other : due;
}

static struct error *state_update(struct runner *runner)
{
	struct consumer *consumer = &runner->printer.consumer;
	const struct hook *plain = timer_next(runner, false), *reading = timer_next(runner, true);
	struct error *error = runner->machine.error;

	runner->machine.error = NULL;
	runner->machine.is_exiting |= runner->has_begun && runner->ends_by_itself;
	consumer->is_done = runner->machine.is_exiting && !runner->awaits_end;
	consumer->due = plain ? plain->due : 0;
	if (reading && (!plain || reading->due < plain->due))
		consumer->due = reading->due;
	/* A timer that is due waits for the records before it, and they should not wait long. */
	consumer->is_patient = runner->script->counts_in_kernel && !runner->tables.overflows &&
			       (!plain || plain->due > clock_now_ns());
	consumer->due = due_sooner(consumer->due, tables_due(&runner->tables));
	consumer->due = due_sooner(consumer->due, runner->tables.next_look);
	return error ? error_join(error, sink_flush(runner->printer.sink)) : NULL;
}

static void runner_prepare(struct consumer *consumer, struct event_type *type)
{
	records_prepare(runner_of(consumer)->script, type);
}

static void end_cells_keep(struct runner *runner)
{
	for (size_t i = 0; i < runner->end->cells.count; i++) {
		struct datum *datum = &runner->end_cells[i];

		*datum = runner->machine.cells[i];
		if (datum->length)
			datum->bytes =
				arena_copy(runner->printer.arena, datum->bytes, datum->length);
		else
			datum->bytes = NULL;
	}
	runner->awaits_end = false;
}

static bool tick_is_sample(struct arena *arena, struct hook *hook, int cpu)
{
	uint64_t *credit = map_get_number(&hook->credits, cpu);

	if (!credit)
		map_put_number(arena, &hook->credits, cpu, credit = arena_make(arena, uint64_t));
	*credit += hook->tick_ns;
	if (*credit < hook->period_ns)
		return false;
	*credit -= hook->period_ns;
	return true;
}

static struct error *runner_event(struct consumer *consumer, const struct event *event)
{
	struct runner *runner = runner_of(consumer);
	struct machine *machine = &runner->machine;
	struct hook *hook;

	if (runner->has_begun)
		TRY(timers_run(runner, event->ts, false));
	if (event_is_span(event)) {
		if (runner->has_begun && event->ts >= machine->start_ts)
			TRY(overflow_span(&runner->tables, event));
		return state_update(runner);
	}
	hook = record_take(machine, event);
	if (hook && hook->tick_ns && !tick_is_sample(runner->printer.arena, hook, event->cpu))
		hook = NULL;
	runner->has_begun |= hook && hook == runner->begin;
	if (hook && hook == runner->end) {
		end_cells_keep(runner);
	} else if (hook && runner->has_begun && event->ts >= machine->start_ts) {
		if (hook->provider == PROVIDER_INTERVAL)
			tables_apply(&runner->tables, event->ts);
		machine->event = event;
		machine->ts = event->ts;
		if (hook_is_summed(hook))
			TRY(overflow_hit(&runner->tables, hook, event));
		else
			hook_run(machine, hook);
		consumer->shown++;
	}
	return state_update(runner);
}

static struct error *runner_lost(struct consumer *consumer, int cpu, int64_t count)
{
	struct runner *runner = runner_of(consumer);
	struct buffer *out = &runner->printer.sink->buffer;
	auto_buffer struct buffer number = { 0 };

	if (runner->machine.is_exiting)
		return NULL;
	if (count >= 0)
		buffer_add_signed(&number, count);
	if (machine_prints_json(&runner->machine))
		buffer_printf(out, "{\"type\": \"lost_events\", \"data\": {\"events\": %s}}\n",
			      count < 0 ? "null" : buffer_text(&number));
	else
		buffer_printf(out, "Lost %s events\n", count < 0 ? "some" : buffer_text(&number));
	runner->machine.is_inexact = true;
	runner->machine.gaps++;
	runner->machine.is_exiting |= runner->script->request->stops_on_loss;
	if (!runner->has_begun)
		return error_new("the record that BEGIN reads from was lost");
	return state_update(runner);
}

static void banner_print(const struct runner *runner)
{
	const struct script_request *request = runner->script->request;
	struct buffer *out = &runner->printer.sink->buffer;
	size_t count = runner->script->attached;
	bool is_new = script_is_new(runner->script);

	if (request->is_quiet)
		return;
	if (machine_prints_json(&runner->machine)) {
		buffer_add_text(out, "{\"type\": \"attached_probes\", ");
		if (is_new)
			buffer_printf(out, "\"count\": %zu, ", count);
		buffer_printf(out, "\"data\": {\"probes\": %zu}}\n", count);
	} else if (!is_new) {
		buffer_printf(out, "Attaching %zu probe%s...\n", count, text_plural(count));
	} else if (request->banner_stream) {
		fprintf(request->banner_stream, "Attached %zu probe%s\n", count,
			text_plural(count));
	}
}

static struct error *runner_begin(struct consumer *consumer, uint64_t now)
{
	struct runner *runner = runner_of(consumer);
	struct machine *machine = &runner->machine;
	struct timespec wall;

	clock_gettime(CLOCK_REALTIME, &wall);
	machine->wall_offset_ns =
		wall.tv_sec * (int64_t)NS_PER_SECOND + wall.tv_nsec - (int64_t)clock_now_ns();
	if (runner->script->threads)
		thread_table_fill(runner->script->threads);
	TRY(tables_begin(&runner->tables));
	machine->start_ts = now = clock_now_ns();
	vector_each(hook, &runner->timers)
		(*hook)->due = (*hook)->period_ns ? now + (*hook)->period_ns : 0;
	if (runner->on_signal)
		interrupt_catch_sigusr1();
	banner_print(runner);
	runner->has_begun = !runner->begin || !runner->begin->cells.count;
	if (runner->begin)
		timer_run(runner, runner->begin, now);

	TRY(state_update(runner));
	return sink_flush(runner->printer.sink);
}

/* It runs after the events that came before it. */
static void signal_poll(struct runner *runner, uint64_t ts)
{
	if (runner->on_signal && !runner->on_signal->due && interrupt_take_sigusr1())
		runner->on_signal->due = script_needs_kernel(runner->script) ? clock_now_ns() : ts;
}

static struct error *runner_advance(struct consumer *consumer, uint64_t ts)
{
	struct runner *runner = runner_of(consumer);

	signal_poll(runner, ts);
	TRY(tables_advance(&runner->tables));
	TRY(overflow_watch(&runner->tables, ts));
	if (runner->has_begun) {
		TRY(timers_run(runner, ts, false));
		TRY(timers_run(runner, ts, true));
	}
	return state_update(runner);
}

static struct error *runner_halt(struct consumer *consumer)
{
	struct runner *runner = runner_of(consumer);

	signal_poll(runner, clock_now_ns());
	runner->end_ts = clock_now_ns();
	/* The last tick races with the end, and is not counted. */
	vector_each(hook, &runner->timers)
		if ((*hook)->cells.count && (*hook)->period_ns && !runner->machine.is_exiting &&
		    runner->end_ts > (*hook)->due)
			runner->missed_ticks +=
				(runner->end_ts - (*hook)->due) / (*hook)->period_ns;
	runner->awaits_end = runner->end && runner->end->cells.count;
	if (runner->awaits_end)
		timer_run(runner, runner->end, 0);
	TRY(tables_halt(&runner->tables, runner->end_ts));
	return state_update(runner);
}

static int map_compare(const void *left, const void *right)
{
	return strcmp((*(struct script_map *const *)left)->name,
		      (*(struct script_map *const *)right)->name);
}

static void remarks_report(const struct runner *runner)
{
	const struct machine *machine = &runner->machine;
	const struct {
		uint64_t count;
		const char *thing, *rest;
	} remarks[] = {
		{ machine->failed_reads, "read",
		  "of memory failed, and gave 0 or an empty string" },
		{ machine->cut_strings, "string",
		  "had to be cut, by max_strlen in config, by buf(), or after 16 words of join()" },
		{ machine->cut_stacks, "stack", "had to be cut before the outermost frame" },
		{ machine->cut_loops, "loop",
		  "ended early, at what the kernel had not read: a string there is "
		  "\"" BEYOND_REACH_TEXT "\", and a number 0" },
		{ machine->refused_keys, "update",
		  "found the map full at max_map_keys, or at its declared size" },
		{ machine->evicted_keys, "key", "had to make room in a full lruhash" },
		{ machine->zero_divisions, "division", "by 0 gave 1" },
		{ machine->negative_divisions, "division",
		  "took a number below 0 for a large unsigned one, as bpftrace does" },
		{ machine->stray_indexes, "element", "lay outside an array, and gave 0" },
		{ runner->missed_ticks + runner->tables.missed_ticks, "tick",
		  "of an interval could not run in time, as ftctl or its reader was busy" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(remarks); i++)
		if (remarks[i].count)
			report_note(runner->script->request->reporter, "%" PRIu64 " %s%s %s",
				    remarks[i].count, remarks[i].thing,
				    text_plural(remarks[i].count), remarks[i].rest);
	vector_each(fetcher, &runner->script->events)
		if (machine->gaps && !(*fetcher)->is_main) {
			report_note(runner->script->request->reporter,
				    "the loss is counted in records, and an event that reads "
				    "through a saved "
				    "pointer or a computed address takes two or more");
			break;
		}
}

static struct error *runner_finish(struct consumer *consumer, struct losses *losses)
{
	struct runner *runner = runner_of(consumer);
	struct machine *machine = &runner->machine;
	struct script *script = runner->script;

	if (runner->has_begun && script_needs_kernel(script))
		TRY(timers_run(runner, runner->end_ts, false));
	tables_apply(&runner->tables, UINT64_MAX);
	overflow_account(&runner->tables, losses);
	machine->is_inexact |= !losses_are_none(losses);
	memcpy(machine->cells, runner->end_cells, sizeof(machine->cells));
	machine->event = NULL;
	machine->ts = runner->end_ts;
	machine->is_exiting = true;
	if (runner->end)
		hook_run(machine, runner->end);
	TRY(state_update(runner));
	if (!script_is_new(script) || !machine_prints_json(machine))
		buffer_add_text(&runner->printer.sink->buffer, "\n\n");
	vector_sort(&script->maps, map_compare);
	vector_each(map, &script->maps)
		if (script->config.prints_maps && !(*map)->is_hidden && (*map)->value.kind)
			map_print_last(machine, *map);
	TRY(sink_flush(runner->printer.sink));
	remarks_report(runner);
	return NULL;
}

struct printer *script_printer(struct script *script)
{
	struct arena *arena = script->program.arena;
	struct runner *runner = arena_make(arena, struct runner);
	struct consumer *consumer = &runner->printer.consumer;

	runner->script = runner->machine.script = script;
	runner->printer.arena = arena;
	runner->machine.printer = &runner->printer;
	runner->machine.weight = 1;
	runner->tables.machine = &runner->machine;
	vector_each(hook, &script->hooks) {
		if ((*hook)->provider == PROVIDER_SIGNAL)
			runner->on_signal = *hook;
		if ((*hook)->provider == PROVIDER_INTERVAL || *hook == runner->on_signal)
			vector_push(arena, &runner->timers, *hook);
		else if ((*hook)->provider == PROVIDER_BEGIN)
			runner->begin = *hook;
		else if ((*hook)->provider == PROVIDER_END)
			runner->end = *hook;
	}
	runner->ends_by_itself =
		script_is_new(script) &&
		!vector_any(hook, &script->hooks, (*hook)->provider > PROVIDER_END);
	maps_start(script);
	printer_start(&runner->printer);
	*consumer =
		(struct consumer){ runner_prepare, runner_event, runner_lost,	 consumer->flush,
				   runner_finish,  runner_begin, runner_advance, runner_halt };
	return &runner->printer;
}
