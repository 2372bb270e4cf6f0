/*
 * A bounded loop that follows pointers may ask for more than a probe can read:
 *
 * 	for $i : 0..35 {
 * 		print(str($d.d_name.name));
 * 		if ($d == $root) { $d = $m.mnt_mountpoint; $m = $m.mnt_parent; ... continue; }
 * 		$d = $d.d_parent;
 * 	}
 *
 * It is then cut: it gets the cells that are nearest to its start, as many as fit. A cell's
 * distance is that of its parent, plus 1 for a read that every round makes, and more for one under
 * an `if`, which is less likely to be wanted. So here the cells go further up the first mount than
 * the second:
 *
 * 	$d.d_parent			1	$m.mnt_mountpoint			3
 * 	$d.d_parent.d_parent		2	$m.mnt_mountpoint.d_parent		4
 * 	$d.d_parent.d_parent.d_parent	3	$m.mnt_parent.mnt_mountpoint		6
 *
 * A loop that counts up to a value of the probe, such as `for $i : 0..$length`, is cut too. It gets
 * the cells of its first rounds.
 *
 * The loop runs for as long as it finds its cells. eval/misses.c has what happens after that.
 */
#include "lowerer.h"

#include "ftctl/base/text.h"

#define DISTANCE_PER_CONDITION 2
#define REACH_MAX 127
/* A loop that could not even follow this many pointers is refused. */
#define STEPS_MIN 3
#define ROUNDS_MAX 32
#define ROUNDS_MIN 4

/* What a hook had before it was lowered. */
struct start {
	size_t cells, stores, unrolled_nodes;
};

void walk_enter(struct lowerer *lowerer, struct node *loop)
{
	struct walk *walk = &lowerer->walk;

	if (walk->loop)
		return;
	walk->loop = loop;
	walk->outer_conditions = walk->conditions;
	walk->has_loop = lowerer->addresser.restarts_twice = true;
}

void walk_leave(struct lowerer *lowerer, const struct node *loop)
{
	if (lowerer->walk.loop != loop)
		return;
	lowerer->walk.loop = NULL;
	lowerer->addresser.restarts_twice = false;
}

void walk_cut(struct lowerer *lowerer)
{
	struct walk *walk = &lowerer->walk;

	walk->loop->is_cut = true;
	walk->cut = walk->cut ?: walk->loop;
}

bool walk_reaches(struct lowerer *lowerer, const struct node *load, const struct origin *address,
		  unsigned int *distance)
{
	const struct cell *base = address->cell ?: address->term.cell;
	struct walk *walk = &lowerer->walk;
	bool is_checkable;

	*distance = base ? base->distance : 0;
	if (!walk->loop || load->load.is_sure)
		return true;
	*distance += 1 + DISTANCE_PER_CONDITION * (walk->conditions - walk->outer_conditions);
	is_checkable = address_is_checkable(&lowerer->addresser, address);
	if (!walk->reach || (*distance <= walk->reach && is_checkable)) {
		walk->has_unchecked |= !is_checkable;
		return true;
	}
	walk->skips++;
	walk_cut(lowerer);
	return false;
}

static void node_reset(struct node *node)
{
	node->is_cut = false;
	if (node->kind == NODE_LOAD)
		node->cells = (typeof(node->cells)){ 0 };
	vector_each(child, &node->children)
		node_reset(*child);
}

static bool hook_fits(const struct lowerer *lowerer)
{
	return !lowerer->addresser.error && !lowerer->walk.has_unchecked &&
	       arguments_fit(lowerer->addresser.hook);
}

/* Lowers the hook afresh, and says whether the kernel can read all its cells. */
static bool reach_try(struct lowerer *lowerer, const struct start *start, unsigned int reach)
{
	struct hook *hook = lowerer->addresser.hook;

	error_free(lowerer->addresser.error);
	lowerer->addresser.error = NULL;
	hook->cells.count = start->cells;
	lowerer->stores.count = start->stores;
	lowerer->unrolled_nodes = start->unrolled_nodes;
	lowerer->walk = (struct walk){ reach };
	vector_each(action, &hook->actions) {
		if (action->predicate)
			node_reset(action->predicate);
		node_reset(action->body);
	}
	actions_lower(lowerer);
	return hook_fits(lowerer);
}

/* How many reads in a loop the longest path has. */
static unsigned int steps_most(const struct hook *hook)
{
	unsigned int most = 0;

	vector_each(last, &hook->cells) {
		unsigned int steps = 0;

		for (const struct cell *cell = *last; cell && cell->distance;
		     cell = cell->parent ?: cell->index_term.cell)
			steps += cell->kind == CELL_LOAD;
		most = MAX(most, steps);
	}
	return most;
}

/* The greatest with which the hook fits; or 0. */
static unsigned int reach_find(struct lowerer *lowerer, const struct start *start)
{
	unsigned int low = 0, high = REACH_MAX;

	while (low < high) {
		unsigned int middle = (low + high + 1) / 2;

		if (reach_try(lowerer, start, middle))
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

static void cut_warn(const struct lowerer *lowerer)
{
	struct script *script = lowerer->addresser.script;
	auto_error struct error *warning = node_error(
		&script->program, lowerer->walk.cut,
		"this loop can read more than a probe has room for. Where it gets over %u "
		"pointers deep, or fewer after a branch, it ends early, and a string "
		"there is \"" BEYOND_REACH_TEXT "\"",
		steps_most(lowerer->addresser.hook));

	context_note(script->context, "%s", warning->message);
}

/* Many rounds of a long path fill the line of a definition before they use up its arguments. */
static bool rounds_fit(struct lowerer *lowerer, const struct start *start)
{
	return reach_try(lowerer, start, 0) && definitions_fit(&lowerer->addresser);
}

static void rounds_cut(struct lowerer *lowerer, const struct start *start)
{
	struct script *script = lowerer->addresser.script;
	auto_error struct error *warning = NULL;

	lowerer->round_limit = ROUNDS_MAX;
	while (lowerer->round_limit >= ROUNDS_MIN && !rounds_fit(lowerer, start))
		lowerer->round_limit /= 2;
	if (lowerer->round_limit < ROUNDS_MIN || !lowerer->walk.cut) {
		lowerer->round_limit = 0;
		reach_try(lowerer, start, 0);
		return;
	}
	warning = node_error(&script->program, lowerer->walk.cut,
			     "this loop has no constant bound, and the kernel reads for its first "
			     "%u rounds. After those it ends early",
			     lowerer->round_limit);
	context_note(script->context, "%s", warning->message);
}

static void loops_fit(struct lowerer *lowerer, struct hook *hook)
{
	const struct start start = { hook->cells.count, lowerer->stores.count,
				     lowerer->unrolled_nodes };
	unsigned int reach;

	lowerer->addresser.hook = hook;
	lowerer->round_limit = 0;
	if (lowerer->addresser.error || reach_try(lowerer, &start, 0) || !lowerer->walk.has_loop)
		return;
	if (lowerer->walk.has_endless) {
		rounds_cut(lowerer, &start);
		return;
	}
	reach = reach_find(lowerer, &start);
	if (reach && reach_try(lowerer, &start, reach) && lowerer->walk.cut &&
	    steps_most(hook) >= STEPS_MIN) {
		cut_warn(lowerer);
		return;
	}
	reach_try(lowerer, &start, 0);
	if (lowerer->addresser.error && reach && lowerer->addresser.script->lacks_chain)
		error_hint(lowerer->addresser.error,
			   "with hist triggers and eprobes, which this kernel lacks, a loop can "
			   "follow longer paths");
}

void hook_lower(struct lowerer *lowerer, struct hook *hook)
{
	loops_fit(lowerer, hook);
	buffers_extend(&lowerer->addresser);
}
