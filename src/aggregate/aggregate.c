/* The consumer: takes samples, and prints the tally at the end of each interval. */
#include "ftctl/aggregate/aggregate.h"

#include <sys/ioctl.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "pairing.h"
#include "recorded.h"
#include "samples.h"
#include "tables_read.h"
#include "view.h"

#define USER_KEYS_DEFAULT 1000000
#define CLEAR_SCREEN "\033[H\033[J"
#define HEADING_LINES 5
/* A synthetic event is stamped within this time of the end that fires it. */
#define HELD_NS (200 * NS_PER_MS)

static struct aggregate *aggregate_of(struct consumer *consumer)
{
	return container_of(consumer, struct aggregate, printer.consumer);
}

/* On a terminal each whole interval replaces the one before, unless slow events come between. */
static void tally_print(struct aggregate *aggregate, uint64_t ts, bool is_last)
{
	const struct aggregate_request *request = aggregate->request;
	struct sink *sink = aggregate->printer.sink;
	struct view view = { aggregate, &sink->buffer, ts, request->top, .is_partial = is_last };
	struct winsize size;

	if (request->interval_ns && aggregate->printer.format == FORMAT_TEXT) {
		if (!request->over_ns && !aggregate->is_recorded && !is_last &&
		    ioctl(sink->fd, TIOCGWINSZ, &size) == 0) {
			buffer_add_text(&sink->buffer, CLEAR_SCREEN);
			if (size.ws_row > HEADING_LINES && request->kind == AGGREGATE_COUNT)
				view.top = view.top ?: (uint64_t)size.ws_row - HEADING_LINES;
		} else if (aggregate->intervals) {
			buffer_add_char(&sink->buffer, '\n');
		}
		buffer_printf(&sink->buffer,
			      "Interval %" PRIu64 ", up to %" PRIu64 ".%06" PRIu64 "%s\n",
			      aggregate->intervals + 1, ts / NS_PER_SECOND, ts / 1000 % 1000000,
			      is_last ? " (cut short)" : "");
	} else if (request->over_ns && aggregate->printer.format == FORMAT_TEXT) {
		buffer_add_char(&sink->buffer, '\n');
	}
	aggregate->is_inexact |= aggregate->tally.dropped > 0;
	view_print(&view);
	dict_clear(&aggregate->tally.cells);
	aggregate->intervals++;
}

/* The empty intervals of a recording's long silence are left out. */
static struct error *intervals_pass(struct aggregate *aggregate, uint64_t ts)
{
	uint64_t length = aggregate->request->interval_ns, skipped;

	if (!length || ts < aggregate->interval_end)
		return NULL;
	if (!aggregate->interval_end) {
		aggregate->interval_end = ts + length;
		return NULL;
	}
	TRY(kernel_tables_read(aggregate, true));
	tally_print(aggregate, aggregate->tables.count ? ts : aggregate->interval_end, false);
	skipped = (ts - aggregate->interval_end) / length;
	aggregate->intervals += skipped;
	aggregate->interval_end += (skipped + 1) * length;
	return sink_offer(aggregate->printer.sink);
}

static void aggregate_prepare(struct consumer *consumer, struct event_type *type)
{
	samples_prepare(aggregate_of(consumer), type);
}

static struct error *aggregate_event(struct consumer *consumer, const struct event *event)
{
	struct aggregate *aggregate = aggregate_of(consumer);
	const int_list *cpus = &aggregate->request->cpus;

	if (event->ts < aggregate->begin_ts || (cpus->count && !number_listed(cpus, event->cpu)))
		return NULL;
	if (!aggregate->tables.count)
		TRY(intervals_pass(aggregate, event->ts));
	aggregate->last_ts = MAX(aggregate->last_ts, event->ts);
	samples_take(aggregate, event);
	return sink_offer(aggregate->printer.sink);
}

static struct error *aggregate_lost(struct consumer *consumer, int cpu, int64_t count)
{
	aggregate_of(consumer)->is_inexact = true;
	samples_forget_starts(aggregate_of(consumer));
	return NULL;
}

static void due_set(struct aggregate *aggregate)
{
	uint64_t due = aggregate->interval_end;

	if (!due || (aggregate->next_look && aggregate->next_look < due))
		due = aggregate->next_look;
	aggregate->printer.consumer.due = due;
}

/* The tables have been counting since they were armed, one after another. */
static struct error *aggregate_begin(struct consumer *consumer, uint64_t now)
{
	struct aggregate *aggregate = aggregate_of(consumer);

	TRY(kernel_tables_read(aggregate, false));
	TRY(pairings_read(aggregate, true));
	aggregate->begin_ts = aggregate->tables.count ? now : 0;
	TRY(intervals_pass(aggregate, now));
	due_set(aggregate);
	return NULL;
}

/* A table can only be read as it is now. */
static struct error *aggregate_advance(struct consumer *consumer, uint64_t ts)
{
	struct aggregate *aggregate = aggregate_of(consumer);

	samples_release_held(aggregate, ts - MIN(ts, HELD_NS));
	TRY(intervals_pass(aggregate, aggregate->tables.count ? clock_now_ns() : ts));
	TRY(pairings_watch(aggregate));
	due_set(aggregate);
	return NULL;
}

static struct error *aggregate_halt(struct consumer *consumer)
{
	struct aggregate *aggregate = aggregate_of(consumer);

	aggregate->last_ts = clock_now_ns();
	TRY(pairings_read(aggregate, false));
	return kernel_tables_read(aggregate, true);
}

static const char *unpaired_reason(const struct aggregate *aggregate)
{
	if (aggregate->filters_ends)
		return "their end did not pass its filter";
	if (aggregate->tables.count && aggregate->feeds.items[0]->nests)
		return "overtaken by a nested call, which --user-space tells apart";
	return "followed by another with the same key";
}

static void remarks_report(const struct aggregate *aggregate, uint64_t unpaired)
{
	if (aggregate->unreadable)
		report_note(aggregate->reporter,
			    "%s could not be read in %" PRIu64 " event%s, and is left out there",
			    aggregate->value.label ?: "a key", aggregate->unreadable,
			    text_plural(aggregate->unreadable));
	if (unpaired)
		report_note(aggregate->reporter,
			    "%" PRIu64 " start%s found no end: still under way, or %s", unpaired,
			    text_plural(unpaired), unpaired_reason(aggregate));
	if (aggregate->suits_table)
		report_note(aggregate->reporter, "for one line for each key, add --table");
}

static struct error *aggregate_finish(struct consumer *consumer, struct losses *losses)
{
	struct aggregate *aggregate = aggregate_of(consumer);

	if (aggregate->is_recorded && !consumer_is_done(consumer) && !interrupt_requested())
		TRY(recorded_check(aggregate));
	samples_release_held(aggregate, UINT64_MAX);
	pairings_account(aggregate, losses);
	loss_add(losses, LOSS_TABLE_FULL, aggregate->tally.dropped);
	loss_add(losses, LOSS_UNREADABLE, aggregate->unreadable);
	loss_add(losses, LOSS_UNPAIRED,
		 aggregate->starts - MIN(aggregate->pairs, aggregate->starts));
	aggregate->is_inexact |= !losses_are_none(losses);
	if (!aggregate->intervals || aggregate->tally.cells.count)
		tally_print(aggregate, aggregate->last_ts, true);
	TRY(printer_finish(consumer, losses));
	remarks_report(aggregate, losses->counts[LOSS_UNPAIRED]);
	return NULL;
}

static void aggregate_release(void *aggregate)
{
	samples_forget_starts(aggregate);
}

/* Several probes are told apart, unless the user says by what. */
static bool needs_event_column(const struct aggregate_request *request)
{
	const char *first = request->probes.count ? text_skip_blanks(*request->probes.items) : "";

	return !request->by.count &&
	       (request->probes.count > 1 || strcspn(first, "*?[") < strcspn(first, BLANKS));
}

/* A slow event is shown with its keys, and with the fields that its probes name. */
static struct error *details_add(struct aggregate *aggregate)
{
	const struct aggregate_request *request = aggregate->request;
	const char *texts[] = { request->from ?: *request->probes.items, request->to };
	struct arena *arena = aggregate->arena;
	column_list details = aggregate->keys;

	details.capacity = details.count;
	for (size_t i = 0; i < ARRAY_COUNT(texts) && texts[i]; i++) {
		field_spec_list fields = { 0 };
		struct probe_spec spec;

		if (!error_drop(probe_spec_parse(arena, texts[i], &spec)))
			TRY(probe_spec_fields(arena, &spec, &fields));
		vector_each(field, &fields)
			column_add(arena, &details, field);
	}
	vector_each(detail, &details)
		if (aggregate->columns.count < COLUMN_LIMIT &&
		    !vector_any(column, &aggregate->columns,
				text_equal(column->label, detail->label)))
			vector_push(arena, &aggregate->columns, *detail);
	return NULL;
}

static struct error *columns_make(struct aggregate *aggregate)
{
	const struct aggregate_request *request = aggregate->request;
	struct arena *arena = aggregate->arena;
	column_list values = { 0 };

	if (needs_event_column(request))
		TRY(columns_parse(arena, "event", &aggregate->columns));
	vector_each(text, &request->by)
		TRY(columns_parse(arena, *text, &aggregate->columns));
	aggregate->by_count = aggregate->columns.count;
	vector_each(text, &request->key)
		TRY(columns_parse(arena, *text, &aggregate->keys));
	if (request->value)
		TRY(columns_parse(arena, request->value, &values));
	if (values.count > 1)
		return error_usage("one field can be summed or drawn, and '%s' is %zu",
				   request->value, values.count);
	aggregate->value = values.count ? *values.items : (struct column){ 0 };
	return request->over_ns ? details_add(aggregate) : NULL;
}

struct error *aggregate_new(struct arena *arena, const struct aggregate_request *request,
			    struct reporter *reporter, struct aggregate **out)
{
	struct aggregate *aggregate = *out = arena_make(arena, struct aggregate);
	struct consumer *consumer = &aggregate->printer.consumer;

	*aggregate = (struct aggregate){
		{ .arena = arena },
		arena,
		reporter,
		request,
		.tally = { { sizeof(struct tally_cell) }, request->step, USER_KEYS_DEFAULT },
		.open = { sizeof(void *) }
	};
	if (request->max_keys > HIST_SIZE_MAX || (request->max_keys && request->kernel_limit))
		aggregate->tally.limit = request->max_keys;
	dict_defer(arena, &aggregate->tally.cells);
	arena_defer(arena, aggregate_release, aggregate);
	printer_start(&aggregate->printer);
	aggregate->printer.call = NULL;
	*consumer = (struct consumer){ aggregate_prepare, aggregate_event,  aggregate_lost,
				       consumer->flush,	  aggregate_finish, aggregate_begin,
				       aggregate_advance, aggregate_halt };
	return columns_make(aggregate);
}

bool aggregate_wants_stack(const struct aggregate *aggregate, bool of_kernel)
{
	return columns_have(&aggregate->columns, of_kernel ? BUILTIN_KSTACK : BUILTIN_USTACK);
}

struct printer *aggregate_printer(struct aggregate *aggregate)
{
	return &aggregate->printer;
}
