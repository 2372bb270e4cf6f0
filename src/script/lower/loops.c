/* Branches and loops, where a variable can come to have several origins. */
#include "lowerer.h"

#include "script/model/operators.h"

/* How many nodes the unrolling of all loops may go through. */
#define UNROLLED_NODE_LIMIT 50000

/* A loop that is being unrolled: its variables where it may end, and at a `continue`. */
struct unrolling {
	variable_set at_exit, at_continue;
	unsigned int doubts; /* the lowerer's, at its start */
	bool has_ended;	     /* this round is sure to leave it */
};

static variable_set variables_copy(const struct lowerer *lowerer)
{
	size_t size = lowerer->variable_count * sizeof(*lowerer->variables);

	return memcpy(memory_new(size + 1), lowerer->variables, size);
}

static void variables_join(const struct lowerer *lowerer, variable_set all, variable_set more)
{
	for (size_t i = 0; more && i < lowerer->variable_count; i++)
		all[i] = origins_either(lowerer->arena, all[i], more[i]);
}

/* Adds the variables as they are now to a set, which starts as NULL and is to be freed. */
static void variables_merge_into(const struct lowerer *lowerer, variable_set *all)
{
	*all = *all ?: variables_copy(lowerer);
	variables_join(lowerer, *all, lowerer->variables);
}

const struct origins *branches_lower(struct lowerer *lowerer, struct node *first,
				     struct node *second, bool takes_first)
{
	auto_free variable_set other = variables_copy(lowerer);
	const struct origins *value;

	lowerer->walk.conditions++;
	lowerer->doubts += !takes_first;
	value = node_lower(lowerer, first);
	lowerer->doubts += takes_first;

	for (size_t i = 0; i < lowerer->variable_count; i++) {
		const struct origins *after = lowerer->variables[i];

		lowerer->variables[i] = other[i];
		other[i] = after;
	}
	if (second)
		value = origins_either(lowerer->arena, value, node_lower(lowerer, second));
	variables_join(lowerer, lowerer->variables, other);
	lowerer->walk.conditions--;
	lowerer->doubts--;
	return value;
}

static void assigned_forget(struct lowerer *lowerer, const struct node *node)
{
	bool assigns = node->kind == NODE_ASSIGN || node->kind == NODE_LET ||
		       node->kind == NODE_FOR_RANGE || node->kind == NODE_FOR_MAP;

	if (assigns && child_of(node, 0)->kind == NODE_VARIABLE)
		lowerer->variables[child_of(node, 0)->number] = &origins_looping;
	vector_each(child, &node->children)
		assigned_forget(lowerer, *child);
}

/* Whether a test is "$i < ...", or has that as a part, where $i is known. */
static bool test_counts(const struct lowerer *lowerer, const struct node *test)
{
	const struct node *counter = child_find(test, 0);

	if (test->kind != NODE_BINARY)
		return false;
	if (test->op == OP_AND)
		return test_counts(lowerer, counter) || test_counts(lowerer, child_of(test, 1));
	return (test->op == OP_LESS || test->op == OP_AT_MOST) && counter->kind == NODE_VARIABLE &&
	       origins_number(lowerer->variables[counter->number], &(uint64_t){ 0 });
}

/* Returns false if the loop does not end in time. */
static bool loop_unroll(struct lowerer *lowerer, struct node *loop, struct unrolling *unrolling)
{
	const struct node *variable = child_of(loop, 0);
	bool is_range = loop->kind == NODE_FOR_RANGE, is_known = false;
	uint64_t at = 0, end = 0;

	if (is_range && !origins_number(node_lower(lowerer, child_of(loop, 1)), &at))
		return false;
	if (is_range)
		is_known = origins_number(node_lower(lowerer, child_of(loop, 2)), &end);
	for (unsigned int round = 0; lowerer->unrolled_nodes < UNROLLED_NODE_LIMIT; at++, round++) {
		size_t cells = lowerer->addresser.hook->cells.count, skips = lowerer->walk.skips;
		uint64_t goes_on = binary_apply(OP_LESS, variable->type.is_signed, at, end);

		if (!is_range)
			is_known = origins_number(node_lower(lowerer, child_of(loop, 0)), &goes_on);
		if (!is_known || !goes_on)
			variables_merge_into(lowerer, &unrolling->at_exit);
		if (is_known && !goes_on)
			return true;
		if (!is_known && round && round == lowerer->round_limit &&
		    (is_range || test_counts(lowerer, child_of(loop, 0)))) {
			walk_cut(lowerer);
			return true;
		}
		if (is_range)
			lowerer->variables[variable->number] =
				origins_of(lowerer->arena, (struct origin){ .offset = at });
		node_lower(lowerer, child_last(loop));
		if (unrolling->has_ended)
			return true;
		variables_join(lowerer, lowerer->variables, unrolling->at_continue);
		free(unrolling->at_continue);
		unrolling->at_continue = NULL;
		lowerer->unrolled_nodes += lowerer->variable_count;
		/* Further rounds would read nothing more. */
		if (lowerer->walk.skips > skips && lowerer->addresser.hook->cells.count == cells) {
			variables_merge_into(lowerer, &unrolling->at_exit);
			return true;
		}
	}
	return false;
}

/* If an address changes in the loop, each round has cells of its own, as if it were unrolled. */
void loop_lower(struct lowerer *lowerer, struct node *loop)
{
	auto_free variable_set before = variables_copy(lowerer);
	size_t size = lowerer->variable_count * sizeof(*before), stores = lowerer->stores.count;
	struct error **error = &lowerer->addresser.error, *refusal;
	struct unrolling unrolling = { .doubts = lowerer->doubts }, *outer = lowerer->unrolling;
	bool was_refused = *error;

	lowerer->unrolling = NULL;
	assigned_forget(lowerer, loop);
	children_lower(lowerer, loop);
	assigned_forget(lowerer, loop);
	if (*error && !was_refused && loop->kind != NODE_FOR_MAP) {
		refusal = *error;
		*error = NULL;
		memcpy(lowerer->variables, before, size);
		lowerer->stores.count = stores;
		lowerer->unrolling = &unrolling;
		lowerer->unrolling_depth++;
		walk_enter(lowerer, loop);
		if (loop_unroll(lowerer, loop, &unrolling)) {
			memcpy(lowerer->variables, unrolling.at_exit, size);
			error_free(refusal);
		} else {
			error_free(*error);
			*error = refusal;
			lowerer->walk.has_endless = true;
		}
		walk_leave(lowerer, loop);
		lowerer->unrolling_depth--;
		free(unrolling.at_exit);
		free(unrolling.at_continue);
	}
	lowerer->unrolling = outer;
}

const struct origins *rounds_lower(struct lowerer *lowerer, struct node *block)
{
	walk_enter(lowerer, block);
	children_lower(lowerer, block);
	walk_leave(lowerer, block);

	return &origins_computed;
}

void jump_lower(struct lowerer *lowerer, const struct node *jump)
{
	struct unrolling *unrolling = lowerer->unrolling;

	if (!unrolling)
		return;
	if (jump->kind == NODE_CONTINUE) {
		variables_merge_into(lowerer, &unrolling->at_continue);
		return;
	}
	variables_merge_into(lowerer, &unrolling->at_exit);
	unrolling->has_ended |= lowerer->doubts == unrolling->doubts && !unrolling->at_continue;
}
