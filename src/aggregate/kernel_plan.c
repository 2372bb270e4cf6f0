/*
 * The hist triggers that sum in the kernel. A count is a table on the event itself. A histogram
 * goes through a synthetic event, whose field x is the value's magnitude plus 1: the kernel's .log2
 * rounds up, and that of x is the magnitude's length in bits. For a latency, x is worked out by a
 * table on the end from the time that a table on the start has kept.
 */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "ftctl/base/text.h"
#include "ftctl/event/hist_file.h"
#include "ftctl/plan/relay.h"
#include "ftctl/plan/trigger.h"
#include "live.h"

#define CARRIED_LIMIT 8
#define ROWS_DEFAULT 4096
#define KEYED_PAIR_ROWS 32768
#define ROWS_OF_ALL 65536
#define BUCKET_ROWS 256
#define TOP_BIT "0x8000000000000000"

/* An event on the way, and the names that the columns and the keys have in it. */
struct hop {
	struct event_name event;
	struct arming where;
	const char *filter;
	const char *columns[COLUMN_LIMIT], *keys[COLUMN_LIMIT], *stack_pointer;
};

struct builder {
	struct aggregate *aggregate;
	struct plan *plan;
	struct arena *arena;
	size_t sharers; /* how many probes there are */
	struct table_column columns[COLUMN_LIMIT];
};

static const char *builtin_name(enum builtin builtin)
{
	return builtin == BUILTIN_TID ? "common_pid" : builtin == BUILTIN_CPU ? "common_cpu" : NULL;
}

static const char *name_of(const struct source *source, const struct probe_field *field,
			   const struct column *column)
{
	return field ? probe_field_name(field, &source->event) : builtin_name(column->builtin);
}

static bool is_text(const struct probe_field *field)
{
	return field && reading_is_string(field->readings);
}

/* A buffer's list of CPUs does not hold for triggers. */
static struct hop hop_of(const struct builder *builder, const struct source *source)
{
	const struct aggregate *aggregate = builder->aggregate;
	struct hop hop = { source->event.name, { source->instance, source->event.phase } };

	vector_each(cpu, &aggregate->request->cpus)
		hop.filter = arena_printf(builder->arena, "%s%sCPU == %d", hop.filter ?: "",
					  hop.filter ? " || " : "", *cpu);
	hop.filter = filters_both(builder->arena, source->event.filter, hop.filter);
	for (size_t i = 0; i < aggregate->columns.count; i++)
		hop.columns[i] = name_of(source, source->columns[i], &aggregate->columns.items[i]);
	for (size_t i = 0; i < aggregate->keys.count; i++)
		hop.keys[i] = name_of(source, source->keys[i], &aggregate->keys.items[i]);
	hop.stack_pointer = source->stack_pointer ? source->stack_pointer->name : NULL;
	return hop;
}

static const char *columns_choose(struct builder *builder, const struct source *first,
				  const struct source *second)
{
	const struct aggregate *aggregate = builder->aggregate;
	size_t keys = aggregate->request->kind != AGGREGATE_COUNT, texts = 0;

	for (size_t i = 0; i < aggregate->columns.count; i++) {
		const struct source *source = second && second->columns[i] ? second : first;
		const struct probe_field *field = source->columns[i];
		const char *name = name_of(source, field, &aggregate->columns.items[i]);

		if (!field && aggregate->columns.items[i].builtin >= BUILTIN_KSTACK)
			return "the kernel's tables cut stacks short";
		builder->columns[i] =
			(struct table_column){ name, source->feed, is_text(field),
					       is_text(field) ? field->readings->count : 0 };
		keys += name && i < aggregate->by_count;
		texts += is_text(field) && i < aggregate->by_count;
	}
	if (aggregate->request->max_keys > TABLE_SIZE_MAX)
		return "the kernel's tables are not that large";
	if (aggregate->request->cpus.count > 128)
		return "too many CPUs are listed";
	if (keys > HIST_KEY_LIMIT || aggregate->columns.count > CARRIED_LIMIT)
		return "the kernel's tables take three keys, a histogram's bucket included";
	return texts > 1 ? "the kernel's tables take one string" : NULL;
}

static uint64_t rows_of(const struct builder *builder, uint64_t usual)
{
	uint64_t rows =
		builder->aggregate->request->max_keys ?: MIN(usual, ROWS_OF_ALL / builder->sharers);

	return MAX(rows, TABLE_SIZE_MIN);
}

static const char *odd_text_filter(const struct builder *builder, const struct hop *hop)
{
	for (size_t i = 0; i < builder->aggregate->by_count; i++)
		if (builder->columns[i].is_text)
			return filter_odd_text(builder->arena, hop->columns[i]);
	return NULL;
}

/* Lets the events that a table cannot take go to the reader. */
static void rest_enable(struct builder *builder, const struct hop *hop, const char *rest)
{
	struct arming where = { builder->plan->instance, hop->where.phase };

	if (!rest)
		return;
	plan_filter(builder->plan, where, hop->event,
		    filters_both(builder->arena, hop->filter, rest));
	plan_enable(builder->plan, where, hop->event, true);
}

/* The string comes last among the keys, where its end is certain. */
static struct kernel_table *table_plan(struct builder *builder, const struct hop *hop,
				       struct feed *feed, const char *bucket, const char *value,
				       const char *filter)
{
	struct aggregate *aggregate = builder->aggregate;
	struct kernel_table *table = arena_make(builder->arena, struct kernel_table);
	struct arena *arena = builder->arena;
	string_list keys = { 0 };
	uint64_t rows;

	if (bucket)
		vector_push(arena, &keys, bucket);
	for (int texts = 0; texts < 2; texts++)
		for (size_t i = 0; i < aggregate->by_count; i++)
			if (hop->columns[i] && builder->columns[i].is_text == texts)
				vector_push(arena, &keys, hop->columns[i]);
	rows = keys.count > (size_t)(bucket && !aggregate->request->step)
		       ? rows_of(builder, ROWS_DEFAULT)
	       : bucket ? TABLE_SIZE_MIN
			: (uint64_t)MAX(sysconf(_SC_NPROCESSORS_CONF), TABLE_SIZE_MIN);
	plan_trigger(builder->plan, hop->where, hop->event,
		     arena_printf(arena, "hist:keys=%s%s%s:size=%" PRIu64,
				  keys.count ? text_join(arena, &keys, ",") : "common_cpu",
				  value ? ":vals=" : "", value ?: "", rows),
		     filter);
	*table = (struct kernel_table){ instance_path(arena, hop->where.instance,
						      event_path(arena, hop->event, "hist")),
					feed, .seen = { sizeof(struct tally_cell) } };
	memcpy(table->columns, builder->columns, sizeof(table->columns));
	dict_defer(arena, &table->seen);
	vector_push(arena, &aggregate->tables, table);
	return table;
}

/* With the constant first, a number's type is u64. */
static const char *passed(const struct builder *builder, const char *expression, bool text)
{
	return text ? expression : arena_printf(builder->arena, "0+%s", expression);
}

/* Keeps a field in a variable. */
static const char *variable_add(struct builder *builder, string_list *variables,
				const char *expression, bool text)
{
	const char *name = plan_serial_name(builder->plan, "v");

	vector_push(builder->arena, variables,
		    arena_printf(builder->arena, "%s=%s", name, passed(builder, expression, text)));
	return arena_printf(builder->arena, "$%s", name);
}

/* A synthetic event with `first`, and then each column that the kernel knows. */
static struct hop hop_new(struct builder *builder, const char *first, struct arming where)
{
	struct hop hop = { .where = where };

	for (size_t i = 0; i < builder->aggregate->columns.count; i++) {
		if (!builder->columns[i].name)
			continue;
		hop.columns[i] = arena_printf(builder->arena, "c%zu", i);
		first = arena_printf(builder->arena, "%s; %s %s%s", first,
				     builder->columns[i].is_text ? "char" : "u64", hop.columns[i],
				     builder->columns[i].is_text ? "[]" : "");
	}
	hop.event = plan_synthetic(builder->plan, plan_serial_name(builder->plan, "sum"), first);
	return hop;
}

static const char *bucket_key(const struct builder *builder)
{
	uint64_t step = builder->aggregate->request->step;

	return step ? arena_printf(builder->arena, "x.buckets=%" PRIu64, step) : "x.log2";
}

static void side_plan(struct builder *builder, const struct source *source, const struct hop *from,
		      const char *magnitude, const char *filter, bool is_negative)
{
	struct arena *arena = builder->arena;
	struct hop sum =
		hop_new(builder, "u64 x", (struct arming){ from->where.instance, PHASE_ARM });
	string_list values = { 0 };

	vector_push(arena, &values, magnitude);
	for (size_t i = 0; i < builder->aggregate->columns.count; i++)
		if (from->columns[i])
			vector_push(arena, &values,
				    passed(builder, from->columns[i], builder->columns[i].is_text));
	table_plan(builder, &sum, source->feed, bucket_key(builder), "x", NULL)->is_negative =
		is_negative;
	plan_relay(builder->plan, from->where, from->event, filter, &values, sum.event);
}

const char *kernel_samples_plan(struct aggregate *aggregate, struct plan *plan,
				const struct source *source, size_t sharers)
{
	struct builder builder = { aggregate, plan, plan->arena, sharers };
	struct arena *arena = plan->arena;
	const struct reading *reading = source->value ? source->value->readings : NULL;
	const char *value =
		aggregate->value.label ? name_of(source, source->value, &aggregate->value) : NULL;
	const char *rest, *limit = probe_kernel_limit(source->probe, &source->event, &rest)
					   ?: columns_choose(&builder, source, NULL);
	bool is_signed = reading && reading->kind == MARK_SIGNED;
	struct hop hop = hop_of(&builder, source);
	const char *filter;

	if (limit || (value && !reading))
		return limit ?: "the value is no field";
	rest = filters_either(arena, rest, odd_text_filter(&builder, &hop));
	/* The kernel cannot round up a magnitude that has the top bit. */
	if (aggregate->request->kind == AGGREGATE_HIST && reading && reading->bits == 64)
		rest = filters_either(
			arena, rest,
			arena_printf(arena,
				     is_signed ? "%s < -9223372036854775807" : "%s & " TOP_BIT,
				     value));
	filter = filter_without(arena, hop.filter, rest);
	rest_enable(&builder, &hop, rest);
	if (aggregate->request->kind == AGGREGATE_COUNT) {
		table_plan(&builder, &hop, source->feed, NULL, value, filter);
		return NULL;
	}
	side_plan(&builder, source, &hop,
		  arena_printf(arena, "%" PRIu64 "+%s", aggregate_bias(aggregate), value),
		  filters_both(arena, filter,
			       is_signed ? arena_printf(arena, "%s >= 0", value) : NULL),
		  false);
	if (is_signed)
		side_plan(&builder, source, &hop,
			  arena_printf(arena, "%s-%s",
				       aggregate_bias(aggregate) ? "1" : "18446744073709551615",
				       value),
			  filters_both(arena, filter, arena_printf(arena, "%s < 0", value)), true);
	return NULL;
}

/* A table's variables cannot be seen from another instance, but a synthetic event can. */
static struct hop start_bring_over(struct builder *builder, const struct hop *from,
				   const struct feed *feed)
{
	struct arena *arena = builder->arena;
	string_list values = { 0 }, fields = { 0 };
	struct hop to = { .where = { builder->plan->instance, PHASE_ARM } };

	for (size_t i = 0; i < 2 * COLUMN_LIMIT; i++) {
		bool is_key = i >= COLUMN_LIMIT, text = !is_key && builder->columns[i].is_text;
		const char *name = is_key			      ? from->keys[i - COLUMN_LIMIT]
				   : builder->columns[i].feed == feed ? from->columns[i]
								      : NULL;

		if (!name)
			continue;
		*(is_key ? &to.keys[i - COLUMN_LIMIT] : &to.columns[i]) =
			arena_printf(arena, "c%zu", i);
		vector_push(arena, &fields,
			    arena_printf(arena, text ? "char c%zu[]" : "u64 c%zu", i));
		vector_push(arena, &values, passed(builder, name, text));
	}
	to.event = plan_synthetic(builder->plan, plan_serial_name(builder->plan, "start"),
				  text_join(arena, &fields, "; "));
	plan_relay(builder->plan, from->where, from->event, from->filter, &values, to.event);
	return to;
}

/* Some of a pair's events, and what tells them apart there. */
struct lane {
	const char *filter, *start_key, *end_key;
	uint64_t rows;
};

/* `moved` is how far the stack pointer has moved, which shows whether the end is that call's own.
 */
static void lane_plan(struct builder *builder, const struct hop *start, const struct hop *end,
		      const struct feed *start_feed, const struct hop *sum, struct lane lane)
{
	struct arena *arena = builder->arena;
	string_list kept = { 0 }, variables = { 0 }, parameters = { 0 };
	const char *since = variable_add(builder, &kept, "common_timestamp", true);
	const char *moved =
		start->stack_pointer
			? arena_printf(arena, "%s-%s", end->stack_pointer,
				       variable_add(builder, &kept, start->stack_pointer, true))
			: "0";

	vector_push(arena, &parameters,
		    variable_add(builder, &variables,
				 arena_printf(arena, "%s%s-%s",
					      aggregate_bias(builder->aggregate) ? "1+" : "",
					      "common_timestamp", since),
				 true));
	vector_push(arena, &parameters, variable_add(builder, &variables, moved, true));
	for (size_t i = 0; i < builder->aggregate->columns.count; i++) {
		bool is_starts = builder->columns[i].feed == start_feed;

		if (builder->columns[i].name)
			vector_push(arena, &parameters,
				    variable_add(builder, is_starts ? &kept : &variables,
						 (is_starts ? start : end)->columns[i],
						 builder->columns[i].is_text));
	}
	plan_trigger(builder->plan, start->where, start->event,
		     arena_printf(arena, "hist:keys=%s:%s:size=%" PRIu64 ":clock=mono",
				  lane.start_key, text_join(arena, &kept, ":"), lane.rows),
		     filters_both(arena, start->filter, lane.filter));
	plan_trigger(
		builder->plan,
		(struct arming){ end->where.instance, MAX(start->where.phase, end->where.phase) },
		end->event,
		arena_printf(arena, "hist:keys=%s:%s:size=%" PRIu64 ":clock=mono%s", lane.end_key,
			     text_join(arena, &variables, ":"), lane.rows,
			     trigger_emit(arena, start->event, sum->event,
					  text_join(arena, &parameters, ","))),
		filters_both(arena, end->filter, lane.filter));
}

static const char *keys_join(struct builder *builder, const struct hop *hop)
{
	return text_join(builder->arena,
			 &(string_list){ (const char **)hop->keys, builder->aggregate->keys.count },
			 ",");
}

/*
 * A table never frees a row, and a task's kernel stack starts at a random place in each system
 * call. So the stack pointer can be a key only in programs, in interrupts and in the idle task.
 */
static void lanes_plan(struct builder *builder, const struct source *source,
		       const struct hop *start, const struct hop *end, const struct hop *sum)
{
	struct arena *arena = builder->arena;
	const char *outside = arena_printf(arena, "common_pid == 0 || common_flags & %d",
					   EVENT_FLAGS_OF_INTERRUPTS);
	struct lane lane = { NULL, "common_pid", "common_pid", rows_of(builder, ROWS_DEFAULT) };
	struct lane placed = { outside, "common_cpu", "common_cpu",
			       rows_of(builder,
				       MAX(sysconf(_SC_NPROCESSORS_CONF) * 16, BUCKET_ROWS)) };
	const struct target *target = source->probe->target;

	if (start->stack_pointer) {
		placed.start_key = arena_printf(arena, "%s+%u", start->stack_pointer,
						arch_host()->stack_argument_start);
		placed.end_key = end->stack_pointer;
	}
	if (builder->aggregate->keys.count) {
		lane = (struct lane){ NULL, keys_join(builder, start), keys_join(builder, end),
				      rows_of(builder, KEYED_PAIR_ROWS) };
	} else if (target->sites.items->file && start->stack_pointer) {
		lane.start_key = arena_printf(arena, "common_pid,%s", placed.start_key);
		lane.end_key = arena_printf(arena, "common_pid,%s", placed.end_key);
	} else if (!target->sites.items->file && !strstr(target->label, "syscalls:")) {
		lane_plan(builder, start, end, source->feed, sum, placed);
		lane.filter = arena_printf(arena, "!(%s)", outside);
	}
	lane_plan(builder, start, end, source->feed, sum, lane);
}

static const char *pair_limit(struct builder *builder, const struct source *start,
			      const struct source *end)
{
	const char *start_doubt, *end_doubt;
	const char *limit = probe_kernel_limit(start->probe, &start->event, &start_doubt)
				    ?: probe_kernel_limit(end->probe, &end->event, &end_doubt) ?: columns_choose(builder, start, end);

	if (limit)
		return limit;
	if (start_doubt || end_doubt)
		return "a field is read from memory, which can fail";
	if (text_equal(start->feed->label, end->feed->label))
		return "one event is both start and end";
	for (size_t i = 0; i < builder->aggregate->keys.count; i++)
		if (i == HIST_KEY_LIMIT || is_text(start->keys[i]) ||
		    !name_of(start, start->keys[i], &builder->aggregate->keys.items[i]))
			return "the kernel's tables pair by up to three numbers";
	return NULL;
}

const char *kernel_pairs_plan(struct aggregate *aggregate, struct plan *plan,
			      const struct source *start, const struct source *end, size_t sharers)
{
	struct builder builder = { aggregate, plan, plan->arena, sharers };
	const char *limit = pair_limit(&builder, start, end), *rest;
	struct hop first = hop_of(&builder, start), last = hop_of(&builder, end), sum;
	uint64_t over = aggregate->request->over_ns;
	struct arena *arena = plan->arena;

	if (limit)
		return limit;
	/* The events of a buffer that is off get their time from another clock. */
	if (!aggregate->tables.count)
		plan_set(plan, PHASE_INSTANCE, plan->instance, "tracing_on", "1");
	sum = hop_new(&builder, "u64 x; u64 moved", (struct arming){ plan->instance, PHASE_ARM });
	sum.filter = arena_printf(arena, "moved == %u && !(x & " TOP_BIT ")",
				  first.stack_pointer ? arch_host()->stack_argument_start : 0);
	rest = filters_either(
		arena, odd_text_filter(&builder, &sum),
		over ? arena_printf(arena, "x >= %" PRIu64, over + aggregate_bias(aggregate))
		     : NULL);
	table_plan(&builder, &sum, start->feed, bucket_key(&builder), "x",
		   filter_without(arena, sum.filter, rest))
		->synthetic = sum.event;
	rest_enable(&builder, &sum, rest);
	if (rest)
		vector_push(arena, &plan->events, (struct planned_event){ sum.event });
	if (start->instance != plan->instance)
		first = start_bring_over(&builder, &first, start->feed);
	lanes_plan(&builder, start, &first, &last, &sum);
	vector_push(arena, &aggregate->start_tables,
		    instance_path(arena, plan->instance, event_path(arena, first.event, "hist")));
	return NULL;
}
