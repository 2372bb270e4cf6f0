/*
 * A count is a sum (request/sum.h) on the event itself. A histogram is one on a synthetic event,
 * whose field x is the value's magnitude plus 1: the kernel's .log2 rounds up, and so gives the
 * magnitude's length in bits. Values below 0 have an event of their own. For a latency, a pair
 * (request/pair.h) works x out. So `ftctl latency syscall:read --by fd` is
 *
 *   s:sum1          u64 x; u64 moved; u64 c0
 *   sum1            hist:keys=x.log2,c0:vals=x  if moved == 0 && !(x & 0x8000000000000000)
 *   sys_enter_read  hist:keys=common_pid:v2=common_timestamp:v3=0+fd
 *   sys_exit_read   hist:keys=common_pid:v4=1+common_timestamp-$v2:v5=0
 *                       :onmatch(sys_enter_read).trace(sum1,$v4,$v5,$v3)
 *
 * `moved` is how far the stack pointer has moved. It shows whether a return is the call's own.
 */
#include "tables_plan.h"

#include "ftctl/base/text.h"
#include "ftctl/event/interrupts.h"
#include "ftctl/request/pair.h"
#include "pairing.h"

#define CARRIED_LIMIT 8
#define LISTED_CPUS_LIMIT 128
#define ROWS_DEFAULT 4096
#define THREAD_PAIR_ROWS 16384
#define KEYED_PAIR_ROWS 32768
#define ROWS_OF_ALL 65536
#define NESTED_ROWS_PER_CPU 16
#define NESTED_ROWS_MIN 256
#define TOP_BIT "0x8000000000000000"

/* An event in the chain of triggers, and the names that the columns and the keys have in it. */
struct link {
	struct event_use use;
	const char *columns[COLUMN_LIMIT];
	string_list keys;
	const char *stack_pointer;
};

struct builder {
	struct aggregate *aggregate;
	const struct source *source;
	struct arena *arena;
	struct plan *plan;
	size_t sharers;
	struct table_column columns[COLUMN_LIMIT];
};

/* NULL for what the kernel need not know: the name of the event. */
static const char *name_of(const struct source *source, const struct probe_field *field,
			   const struct column *column)
{
	if (field)
		return probe_field_name(field, &source->event);
	if (column->builtin == BUILTIN_TID)
		return "common_pid";
	return column->builtin == BUILTIN_CPU ? "common_cpu" : NULL;
}

static bool is_text(const struct probe_field *field)
{
	return field && reading_is_string(field->readings);
}

static bool is_swapped(const struct probe_field *field)
{
	return field && notation_is_swapped(field->notation);
}

static struct builder builder_make(struct aggregate *aggregate, const struct source *start)
{
	struct builder builder = { aggregate, start, aggregate->arena };

	for (size_t i = 0; i < aggregate->columns.count; i++) {
		const struct source *source =
			start->end && start->end->columns[i] ? start->end : start;
		const struct probe_field *field = source->columns[i];

		builder.columns[i] =
			(struct table_column){ name_of(source, field, &aggregate->columns.items[i]),
					       source->feed, is_text(field),
					       is_text(field) ? field->readings->count : 0 };
	}
	return builder;
}

/* A buffer's list of CPUs does not hold for triggers. */
static struct link link_of(const struct builder *builder, const struct source *source)
{
	const struct aggregate *aggregate = builder->aggregate;
	struct link link = { { source->event.name, { source->instance, source->event.phase } } };
	struct arena *arena = builder->arena;
	string_list cpus = { 0 };

	vector_each(cpu, &aggregate->request->cpus)
		strings_printf(arena, &cpus, "CPU == %d", *cpu);
	link.use.filter = filters_both(arena, source->event.filter,
				       cpus.count ? text_join(arena, &cpus, " || ") : NULL);
	for (size_t i = 0; i < aggregate->columns.count; i++)
		link.columns[i] = name_of(source, source->columns[i], &aggregate->columns.items[i]);
	for (size_t i = 0; i < aggregate->keys.count; i++)
		vector_push(arena, &link.keys,
			    name_of(source, source->keys[i], &aggregate->keys.items[i]));
	link.stack_pointer = source->stack_pointer ? source->stack_pointer->name : NULL;
	return link;
}

/* A histogram's bucket, and then the columns that part the rows. */
static sum_key_list keys_of(const struct builder *builder, const struct link *link)
{
	const struct aggregate_request *request = builder->aggregate->request;
	struct arena *arena = builder->arena;
	sum_key_list keys = { 0 };

	if (request->step)
		vector_push(arena, &keys,
			    (struct sum_key){
				    arena_printf(arena, "x.buckets=%" PRIu64, request->step) });
	else if (request->kind != AGGREGATE_COUNT)
		vector_push(arena, &keys, (struct sum_key){ "x.log2" });
	for (size_t i = 0; i < builder->aggregate->by_count; i++)
		if (builder->columns[i].name)
			vector_push(
				arena, &keys,
				(struct sum_key){ link->columns[i], builder->columns[i].is_text });
	return keys;
}

static const char *columns_limit(const struct builder *builder, const struct link *link)
{
	const struct aggregate *aggregate = builder->aggregate;
	sum_key_list keys = keys_of(builder, link);

	for (size_t i = 0; i < aggregate->columns.count; i++) {
		enum builtin builtin = aggregate->columns.items[i].builtin;

		if (!builder->columns[i].name &&
		    (builtin == BUILTIN_KSTACK || builtin == BUILTIN_USTACK))
			return "the kernel's tables cut stacks short";
		if (!builder->columns[i].name && builtin == BUILTIN_COMM)
			return NO_EPROBES_LIMIT;
	}
	if (aggregate->request->max_keys > HIST_SIZE_MAX)
		return "the kernel's tables are not that large";
	if (aggregate->request->cpus.count > LISTED_CPUS_LIMIT)
		return "too many CPUs are listed";
	if (aggregate->columns.count > CARRIED_LIMIT && !sum_keys_limit(&keys))
		return "the kernel's triggers pass on eight fields";
	return sum_keys_limit(&keys);
}

const char *tables_limit(struct aggregate *aggregate, const struct source *source)
{
	struct builder builder = builder_make(aggregate, source);
	struct link link = link_of(&builder, source);
	const struct source *end = source->end;
	const char *start_failed, *end_failed = NULL;
	const char *limit = probe_kernel_limit(source->probe, &source->event, &start_failed);

	if (!limit && end)
		limit = probe_kernel_limit(end->probe, &end->event, &end_failed);
	if (!limit)
		limit = columns_limit(&builder, &link);
	if (limit)
		return limit;
	if (is_swapped(source->value))
		return "the value is big-endian";
	for (size_t i = 0; end && i < aggregate->keys.count; i++)
		if (is_swapped(source->keys[i]) != is_swapped(end->keys[i]))
			return "a key is big-endian at only one end";
	if (!end)
		return aggregate->value.label && !source->value ? "the value is no field" : NULL;
	if (source->feed->tests_subject)
		return "the kernel cannot tell which side of a switch or a wake-up is traced";
	if (start_failed || end_failed)
		return "a field is read from memory, which can fail";
	if (text_equal(source->feed->label, end->feed->label))
		return "one event is both start and end";
	for (size_t i = 0; i < link.keys.count; i++)
		if (i == HIST_KEY_LIMIT || is_text(source->keys[i]) || !link.keys.items[i])
			return "the kernel's tables pair by up to three numbers";
	return NULL;
}

static uint64_t rows_of(const struct builder *builder, uint64_t usual)
{
	return builder->aggregate->request->max_keys ?: MIN(usual, ROWS_OF_ALL / builder->sharers);
}

static struct kernel_table *table_plan(struct builder *builder, const struct link *link,
				       const char *value)
{
	struct kernel_table *table = arena_make(builder->arena, struct kernel_table);
	sum_key_list keys = keys_of(builder, link);
	/* There are only 65 powers of two. */
	bool is_small = keys.count == 1 && text_equal(keys.items->expression, "x.log2");

	table->sum = sum_plan(builder->plan, link->use, keys, value,
			      is_small ? HIST_SIZE_MIN : rows_of(builder, ROWS_DEFAULT));
	table->feed = builder->source->feed;
	memcpy(table->columns, builder->columns, sizeof(table->columns));
	vector_push(builder->arena, &builder->aggregate->tables, table);
	return table;
}

/* Passes on a column, under the name that it has in every synthetic event. */
static void column_relay(const struct builder *builder, size_t index, const char *value,
			 struct relayed *relayed, struct link *to)
{
	to->columns[index] = arena_printf(builder->arena, "c%zu", index);
	relayed_add(builder->arena, relayed, to->columns[index], value,
		    builder->columns[index].is_text);
}

static const struct synthetic *link_define(struct builder *builder, const char *stem,
					   const struct relayed *relayed, struct link *link)
{
	struct plan *plan = builder->plan;
	const struct synthetic *synthetic =
		plan_synthetic(plan, plan_serial_name(plan, stem), relayed->fields);

	link->use = (struct event_use){ synthetic->event, { plan->instance, PHASE_ARM } };
	return synthetic;
}

/* The histogram of the values of one sign. */
static void side_plan(struct builder *builder, struct link from, const char *magnitude,
		      const char *filter, bool is_negative)
{
	const struct synthetic *synthetic;
	struct relayed relayed = { 0 };
	struct link to = { 0 };

	relayed_add(builder->arena, &relayed, "x", magnitude, false);
	for (size_t i = 0; i < builder->aggregate->columns.count; i++)
		if (from.columns[i])
			column_relay(builder, i, from.columns[i], &relayed, &to);
	synthetic = link_define(builder, "sum", &relayed, &to);
	table_plan(builder, &to, "x")->is_negative = is_negative;
	from.use.filter = filters_both(builder->arena, from.use.filter, filter);
	plan_relay(builder->plan, from.use, synthetic, relayed.values);
}

static void histogram_plan(struct builder *builder, struct link link, const char *value,
			   const char *failed)
{
	const struct reading *reading = builder->source->value->readings;
	uint64_t bias = aggregate_bias(builder->aggregate);
	bool is_signed = reading->kind == MARK_SIGNED;
	sum_key_list keys = keys_of(builder, &link);
	struct arena *arena = builder->arena;
	const char *too_large = NULL;

	/* The kernel cannot round up a magnitude that has the top bit. */
	if (reading->bits == 64)
		too_large = arena_printf(
			arena, is_signed ? "%s < -9223372036854775807" : "%s & " TOP_BIT, value);
	sum_divert(builder->plan, &link.use, &keys, filters_either(arena, failed, too_large));
	side_plan(builder, link, arena_printf(arena, "%" PRIu64 "+%s", bias, value),
		  is_signed ? arena_printf(arena, "%s >= 0", value) : NULL, false);
	/* With --step, the magnitude of a value below 0 is its complement. */
	if (is_signed)
		side_plan(builder, link,
			  arena_printf(arena, "%" PRIu64 "-%s", bias ?: UINT64_MAX, value),
			  arena_printf(arena, "%s < 0", value), true);
}

static void samples_plan(struct builder *builder)
{
	const struct source *source = builder->source;
	const char *value = source->value ? probe_field_name(source->value, &source->event) : NULL;
	struct link link = link_of(builder, source);
	sum_key_list keys = keys_of(builder, &link);
	const char *failed;

	probe_kernel_limit(source->probe, &source->event, &failed);
	if (builder->aggregate->request->kind == AGGREGATE_HIST) {
		assert(source->value);
		histogram_plan(builder, link, value, failed);
		return;
	}
	sum_divert(builder->plan, &link.use, &keys, failed);
	table_plan(builder, &link, value);
}

/* A hist's variables cannot be seen from another instance, but a synthetic event can. */
static struct link start_bring_over(struct builder *builder, const struct link *from)
{
	struct arena *arena = builder->arena;
	struct relayed relayed = { 0 };
	struct link to = { 0 };

	for (size_t i = 0; i < builder->aggregate->columns.count; i++)
		if (builder->columns[i].feed == builder->source->feed && from->columns[i])
			column_relay(builder, i, from->columns[i], &relayed, &to);
	vector_each(key, &from->keys) {
		const char *name = arena_printf(arena, "c%zu", COLUMN_LIMIT + to.keys.count);

		vector_push(arena, &to.keys, name);
		relayed_add(arena, &relayed, name, *key, false);
	}
	plan_relay(builder->plan, from->use, link_define(builder, "start", &relayed, &to),
		   relayed.values);
	return to;
}

/* Pairs the hits of two events that pass `filter`, by the links' keys. */
static void pair_plan(struct builder *builder, const struct link *start, const struct link *end,
		      const struct synthetic *sum, const char *filter, uint64_t rows)
{
	struct plan *plan = builder->plan;
	struct arena *arena = builder->arena;
	struct pair pair = pair_make(start->use.event, start->keys, rows_of(builder, rows));
	const char *since = pair_keep(plan, &pair, "v", "common_timestamp");
	const char *bias = aggregate_bias(builder->aggregate) ? "1+" : "";
	string_list values =
		strings_of(arena, arena_printf(arena, "%scommon_timestamp-%s", bias, since), "0");
	struct event_use last = end->use;
	const struct planned_hist *starts;

	if (start->stack_pointer)
		values.items[1] = arena_printf(arena, "%s-%s", end->stack_pointer,
					       pair_keep(plan, &pair, "v", start->stack_pointer));
	for (size_t i = 0; i < builder->aggregate->columns.count; i++) {
		bool is_of_start = builder->columns[i].feed == builder->source->feed;
		const char *value = is_of_start ? start->columns[i] : end->columns[i];

		if (!builder->columns[i].name)
			continue;
		if (!builder->columns[i].is_text)
			value = hist_widen(arena, value);
		vector_push(arena, &values,
			    is_of_start ? pair_keep(plan, &pair, "v", value) : value);
	}
	starts = pair_start_plan(plan, &pair, start->use.where,
				 filters_both(arena, start->use.filter, filter));
	vector_push(arena, &builder->source->feed->pairing->tables, (struct start_table){ starts });
	vector_push(arena, &plan->backed_hists, starts);
	last.where.phase = MAX(start->use.where.phase, last.where.phase);
	last.filter = filters_both(arena, last.filter, filter);
	vector_push(arena, &plan->backed_hists,
		    pair_end_plan(plan, &pair, last, end->keys, sum, values));
}

/* Keys both by that field, if it is not NULL, and by where the call's stack frame is. */
static void frame_keys_set(struct arena *arena, struct link *start, struct link *end,
			   const char *field)
{
	start->keys = end->keys = field ? strings_of(arena, field) : (string_list){ 0 };
	if (!start->stack_pointer)
		return;
	strings_printf(arena, &start->keys, "%s+%u", start->stack_pointer,
		       arch_host()->stack_argument_start);
	vector_push(arena, &end->keys, end->stack_pointer);
}

static bool has_kprobe_end(const struct source *start)
{
	return start->probe->target->kind == &kind_kprobe ||
	       start->end->probe->target->kind == &kind_kprobe;
}

/*
 * A table never frees a row, and a task's kernel stack starts at a random place in each system
 * call. So the stack pointer can be a key only in programs, in interrupts and in the idle task.
 */
static void pairs_plan(struct builder *builder, struct link start, struct link end,
		       const struct synthetic *sum)
{
	const struct target *target = builder->source->probe->target;
	struct arena *arena = builder->arena;
	const char *outside_tasks =
		arena_printf(arena, "common_pid == 0 || common_flags & %d",
			     interrupts_shared_mask(arch_host(), has_kprobe_end(builder->source)));

	if (start.keys.count) {
		pair_plan(builder, &start, &end, sum, NULL, KEYED_PAIR_ROWS);
		return;
	}
	if (target->sites.items->file || strstr(target->label, "syscalls:")) {
		frame_keys_set(arena, &start, &end, "common_pid");
		pair_plan(builder, &start, &end, sum, NULL, THREAD_PAIR_ROWS);
		return;
	}
	frame_keys_set(arena, &start, &end, start.stack_pointer ? NULL : "common_cpu");
	pair_plan(builder, &start, &end, sum, outside_tasks,
		  MAX(hist_size_per_cpu(NESTED_ROWS_PER_CPU), NESTED_ROWS_MIN));
	start.keys = end.keys = strings_of(arena, "common_pid");
	pair_plan(builder, &start, &end, sum, filter_without(arena, NULL, outside_tasks),
		  THREAD_PAIR_ROWS);
}

static void pairing_add(struct builder *builder, struct event_use synthetic)
{
	const struct source *start = builder->source;
	struct pairing *pairing =
		arena_init(builder->arena, struct pairing, .start = link_of(builder, start).use,
			   .end = link_of(builder, start->end).use, .synthetic = synthetic);

	start->feed->pairing = start->end->feed->pairing = pairing;
	vector_push(builder->arena, &builder->aggregate->pairings, pairing);
}

static void latency_plan(struct builder *builder)
{
	struct aggregate *aggregate = builder->aggregate;
	struct link start = link_of(builder, builder->source), span = { 0 };
	uint64_t over = aggregate->request->over_ns;
	struct arena *arena = builder->arena;
	struct plan *plan = builder->plan;
	const struct synthetic *sum;
	struct relayed fields = { 0 };
	const char *slow = NULL;
	sum_key_list keys;

	/* The events of a buffer that is off get their time from another clock. */
	if (!aggregate->tables.count)
		plan_set(plan, PHASE_INSTANCE, plan->instance, "tracing_on", "1");
	relayed_add(arena, &fields, "x", "", false);
	relayed_add(arena, &fields, "moved", "", false);
	for (size_t i = 0; i < aggregate->columns.count; i++)
		if (builder->columns[i].name)
			column_relay(builder, i, "", &fields, &span);
	sum = link_define(builder, "sum", &fields, &span);
	span.use.filter = arena_printf(arena, "moved == %u && !(x & " TOP_BIT ")",
				       start.stack_pointer ? arch_host()->stack_argument_start : 0);
	if (over)
		slow = arena_printf(arena, "x >= %" PRIu64, over + aggregate_bias(aggregate));
	keys = keys_of(builder, &span);
	pairing_add(builder, span.use);
	sum_divert(plan, &span.use, &keys, slow);
	vector_push(arena, &plan->events, (struct planned_event){ sum->event });
	table_plan(builder, &span, "x")->synthetic = sum->event;
	if (builder->source->instance != plan->instance)
		start = start_bring_over(builder, &start);
	pairs_plan(builder, start, link_of(builder, builder->source->end), sum);
}

void tables_plan(struct aggregate *aggregate, struct plan *plan, const struct source *source,
		 size_t sharers)
{
	struct builder builder = builder_make(aggregate, source);

	builder.plan = plan;
	builder.sharers = sharers;
	if (source->end)
		latency_plan(&builder);
	else
		samples_plan(&builder);
}
