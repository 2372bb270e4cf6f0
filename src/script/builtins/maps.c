/* The functions that sum up into a map, and those that act on one. */
#include "script/eval/maps.h"
#include "builtins.h"

#define LINEAR_BUCKETS_MAX 1000
#define EXTRA_BITS_MAX 5

static struct error *sign_check(struct checker *checker, struct node *node)
{
	node->type.is_signed = child_of(node, 0)->type.is_signed;
	return NULL;
}

/*
 * As in bpftrace, an error in a raw `retval` counts as below 0. A type that the script or a struct
 * states is believed.
 */
static struct error *below_zero_check(struct checker *checker, struct node *node)
{
	const struct node *value = child_of(node, 0);
	bool is_stated = value->kind == NODE_CAST || value->kind == NODE_NUMBER ||
			 value->kind == NODE_LOAD || value->type.kind == KIND_POINTER;

	node->type.is_signed = value->type.is_signed || value->type.bits < 64 || !is_stated;
	return NULL;
}

/* The map does the summing. */
static struct datum sample_run(struct machine *machine, const struct node *node)
{
	return argument_run(machine, node, 0);
}

static int64_t constant_of(const struct node *call, size_t index)
{
	return index < call->children.count ? (int64_t)child_of(call, index)->number : 0;
}

/* As in bpftrace, a value with its top bit set is below 0, whatever its type. */
static struct error *hist_check(struct checker *checker, struct node *node)
{
	node->type.is_signed = true;
	if ((uint64_t)constant_of(node, 1) > EXTRA_BITS_MAX)
		return check_error(checker, child_of(node, 1), "hist() takes 0 to %d extra bits",
				   EXTRA_BITS_MAX);
	return NULL;
}

static struct error *lhist_check(struct checker *checker, struct node *node)
{
	__int128 range = (__int128)constant_of(node, 2) - constant_of(node, 1),
		 step = constant_of(node, 3);

	node->type.is_signed = true;
	if (step <= 0 || range < step)
		return check_error(checker, node,
				   "lhist() takes a value, a minimum, a greater maximum, and a "
				   "step that fits between them");
	if (range / step > LINEAR_BUCKETS_MAX)
		return check_error(checker, node,
				   "lhist() may have %d buckets: choose a larger step",
				   LINEAR_BUCKETS_MAX);
	return NULL;
}

struct error *buckets_agree(struct checker *checker, struct script_map *map,
			    const struct node *call)
{
	bool is_linear = call->type.kind == KIND_LHIST;
	int64_t low = is_linear ? constant_of(call, 1) : 0, high = constant_of(call, 2),
		step = constant_of(call, is_linear ? 3 : 1);

	if (map->has_buckets && (map->low != low || map->high != high || map->step != step))
		return check_error(checker, call, "%s has other buckets elsewhere", map->name);
	map->has_buckets = true;
	map->low = low;
	map->high = high;
	map->step = step;
	return NULL;
}

/* "f(@map, key)" becomes "f(@map[key])". Older scripts may also name several entries. */
static struct error *entry_check(struct checker *checker, struct node *node)
{
	struct node *map = child_of(node, 0);

	if (node->children.count > 1 && map->kind == NODE_MAP && !map->children.count) {
		for (size_t i = 1; i < node->children.count; i++)
			node_adopt(checker->program, map, child_of(node, i));
		node->children.count = 1;
	}
	vector_each(entry, &node->children)
		TRY(map_keys_check(checker, *entry));
	node->type.is_boolean = true;
	return NULL;
}

static struct datum delete_run(struct machine *machine, const struct node *node)
{
	struct entry *entry = NULL;

	vector_each(target, &node->children)
		if ((entry = map_entry_find(machine, *target)))
			map_entry_remove(machine, (*target)->map, entry);
	return datum_number(entry != NULL);
}

static struct datum has_key_run(struct machine *machine, const struct node *node)
{
	return datum_number(map_entry_find(machine, child_of(node, 0)) != NULL);
}

static struct error *clear_check(struct checker *checker, struct node *node)
{
	child_of(node, 0)->map->is_cleared |= checker->action->provider != PROVIDER_END;
	return NULL;
}

static struct datum clear_run(struct machine *machine, const struct node *node)
{
	map_clear(machine, child_of(node, 0)->map);
	return datum_number(0);
}

static struct datum zero_run(struct machine *machine, const struct node *node)
{
	map_zero(child_of(node, 0)->map);
	return datum_number(0);
}

static struct error *len_check(struct checker *checker, struct node *node)
{
	struct node *argument = child_of(node, 0);

	if (argument->kind == NODE_MAP && !argument->children.count)
		return map_whole_check(checker, argument);
	TRY(value_check(checker, argument));
	return argument->type.kind == KIND_STACK
		       ? NULL
		       : check_error(checker, argument, "len() takes a map or a stack");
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
	{ "hist", "i?I", KIND_HIST, hist_check, sample_run },
	{ "lhist", "iIII", KIND_LHIST, lhist_check, sample_run },
	{ "delete", "_?_.", KIND_INTEGER, entry_check, delete_run },
	{ "has_key", "__?_.", KIND_INTEGER, entry_check, has_key_run },
	{ "clear", "m", KIND_VOID, clear_check, clear_run },
	{ "zero", "m", KIND_VOID, NULL, zero_run },
	{ "len", "_", KIND_INTEGER, len_check, len_run },
	{ 0 },
};
