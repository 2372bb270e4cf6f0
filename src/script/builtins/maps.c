/* The aggregations, and the functions that act on a map. */
#include "builtins.h"

#define LINEAR_BUCKETS_MAX 1000
#define EXTRA_BITS_MAX 5
#define INTERVALS_MAX 1000000

static struct error *sign_check(struct checker *checker, struct node *node)
{
	node->type.is_signed = child_of(node, 0)->type.is_signed;
	return NULL;
}

/*
 * As in bpftrace 0.17, an error in a raw `retval` counts as below 0. A type that the script or a
 * struct states is believed.
 */
static struct error *below_zero_check(struct checker *checker, struct node *node)
{
	const struct node *value = child_of(node, 0);
	bool is_stated = value->kind == NODE_CAST || value->kind == NODE_NUMBER ||
			 value->kind == NODE_LOAD || value->type.kind == KIND_POINTER;

	if (checks_new(checker))
		return sign_check(checker, node);
	node->type.is_signed = value->type.is_signed || value->type.bits < 64 || !is_stated;
	return NULL;
}

/* entry_store() does the aggregating. */
static struct datum sample_run(struct machine *machine, const struct node *node)
{
	return argument_run(machine, node, 0);
}

static struct error *hist_check(struct checker *checker, struct node *node)
{
	const struct node *bits = child_find(node, 1);

	if (bits && bits->number > EXTRA_BITS_MAX)
		return check_error(checker, bits, "hist() takes 0 to %d extra bits",
				   EXTRA_BITS_MAX);
	return NULL;
}

static struct error *lhist_check(struct checker *checker, struct node *node)
{
	int64_t low = (int64_t)child_of(node, 1)->number, high = (int64_t)child_of(node, 2)->number;
	uint64_t range = (uint64_t)high - low;
	int64_t step = (int64_t)child_of(node, 3)->number;

	if (step <= 0 || high < low || range < (uint64_t)step)
		return check_error(checker, node,
				   "lhist() takes a value, a minimum, a greater maximum, and a "
				   "step that fits between them");
	if (checks_new(checker) && (int64_t)child_of(node, 1)->number < 0)
		return check_error(checker, child_of(node, 1), "lhist() starts at 0 or above");
	if (range / step > LINEAR_BUCKETS_MAX)
		return check_error(checker, node,
				   "lhist() may have %d buckets: choose a larger step",
				   LINEAR_BUCKETS_MAX);
	return NULL;
}

/* tseries(value, interval, count, "sum"). The node's number is how an interval aggregates. */
static struct error *tseries_check(struct checker *checker, struct node *node)
{
	static const char *const ways[] = {
		[KIND_SUM] = "sum", [KIND_MIN] = "min", [KIND_MAX] = "max", [KIND_AVG] = "avg"
	};
	const struct node *interval = child_of(node, 1), *count = child_of(node, 2);
	const struct node *way = child_find(node, 3);

	if ((int64_t)interval->number <= 0)
		return check_error(checker, interval, "an interval is a time above 0, such as 1s");
	if (!count->number || count->number > INTERVALS_MAX)
		return check_error(checker, count, "tseries() keeps 1 to %d intervals",
				   INTERVALS_MAX);
	for (size_t kind = KIND_SUM; way && kind < ARRAY_COUNT(ways); kind++)
		if (text_equal(way->text, ways[kind]))
			node->number = kind;
	if (way && !node->number)
		return check_error(checker, way, "tseries() aggregates by avg, max, min or sum");
	return sign_check(checker, node);
}

/* "f(@map, key)" becomes "f(@map[key])". Older scripts may also name several entries. */
static struct error *entry_check(struct checker *checker, struct node *node)
{
	struct node *map = child_of(node, 0);

	if (node->children.count > 1 && node_is_whole_map(map)) {
		for (size_t i = 1; i < node->children.count; i++)
			node_adopt(checker->program, map, child_of(node, i));
		node->children.count = 1;
	}
	vector_each(entry, &node->children)
		TRY(map_keys_check(checker, *entry));
	node->type = type_of_boolean();
	node->type.bits = checks_new(checker) ? 8 : 64;
	return NULL;
}

static struct datum delete_run(struct machine *machine, const struct node *node)
{
	struct entry *entry = NULL;

	vector_each(target, &node->children)
		if ((entry = map_entry_find(machine, *target)))
			machine->map_bytes -= map_entry_remove((*target)->map, entry);
	return datum_number(entry != NULL);
}

static struct datum has_key_run(struct machine *machine, const struct node *node)
{
	return datum_number(map_entry_find(machine, child_of(node, 0)) != NULL);
}

static struct datum clear_run(struct machine *machine, const struct node *node)
{
	order_give(machine, (struct map_order){ ORDER_CLEAR, child_of(node, 0)->map });
	return datum_number(0);
}

static struct datum zero_run(struct machine *machine, const struct node *node)
{
	order_give(machine, (struct map_order){ ORDER_ZERO, child_of(node, 0)->map });
	return datum_number(0);
}

static struct error *len_check(struct checker *checker, struct node *node)
{
	struct node *argument = child_of(node, 0);

	if (node_is_whole_map(argument))
		return map_whole_check(checker, argument);
	TRY(value_check(checker, argument));
	if (argument->type.kind != KIND_STACK)
		return check_error(checker, argument, "len() takes a map or a stack");
	return NULL;
}

static struct datum len_run(struct machine *machine, const struct node *node)
{
	struct cursor lines, frame;
	uint64_t count = 0;

	if (child_of(node, 0)->type.kind != KIND_STACK)
		return datum_number(child_of(node, 0)->map->entries.count);
	for (lines = datum_bytes(argument_run(machine, node, 0)); stack_line_take(&lines, &frame);)
		count++;
	return datum_number(count);
}

const struct builtin map_builtins[] = {
	{ "count", "", KIND_COUNT, NULL, sample_run },
	{ "sum", "i", KIND_SUM, sign_check, sample_run },
	{ "min", "i", KIND_MIN, below_zero_check, sample_run },
	{ "max", "i", KIND_MAX, below_zero_check, sample_run },
	{ "avg", "i", KIND_AVG, below_zero_check, sample_run },
	{ "stats", "i", KIND_STATS, below_zero_check, sample_run },
	/* As in bpftrace, a value with its top bit set is below 0, whatever its type. */
	{ "hist", "i?I", KIND_HIST, hist_check, sample_run, .is_signed = true },
	{ "lhist", "iIII", KIND_LHIST, lhist_check, sample_run, .is_signed = true },
	{ "tseries", "iII?S", KIND_TSERIES, tseries_check, sample_run },
	{ "delete", "_?_.", KIND_INTEGER, entry_check, delete_run },
	{ "has_key", "__?_.", KIND_INTEGER, entry_check, has_key_run },
	{ "clear", "m", KIND_VOID, NULL, clear_run },
	{ "zero", "m", KIND_VOID, NULL, zero_run },
	{ "len", "_", KIND_INTEGER, len_check, len_run },
	{ 0 },
};
