#include "chain.h"

#include "ftctl/symbols/elf_symbols.h"

/* More than any kernel's graph has. */
#define LEVEL_COUNT 256

/* The last call that one function made to another. */
struct node {
	struct callee *callee;
	bool has_value;
	uint64_t value;
	uint64_t order;	   /* in which they left */
	int earlier_error; /* of the latest call before it that failed */
	uint64_t earlier_order;
	struct node *callees; /* the latest first */
	struct node *next;
};

struct level {
	struct callee *open; /* or NULL, if its entry was not seen */
	bool has_value;
	uint64_t value;
	struct node *left; /* the calls at this depth since their caller began */
};

struct call_tree {
	int top, deepest;
	uint64_t order;
	struct level levels[LEVEL_COUNT + 1];
};

struct call_tree *call_tree_new(void)
{
	struct call_tree *tree = memory_new(sizeof(*tree));

	tree->top = -1;
	return tree;
}

static void nodes_free(struct node *node)
{
	for (struct node *next; node; node = next) {
		next = node->next;
		nodes_free(node->callees);
		free(node);
	}
}

/* Forgets the calls at that depth and below. */
static void levels_clear(struct call_tree *tree, int depth)
{
	for (int i = depth; i <= tree->deepest; i++) {
		nodes_free(tree->levels[i].left);
		tree->levels[i] = (struct level){ 0 };
	}
	tree->deepest = MIN(tree->deepest, depth);
}

void call_tree_free(struct call_tree *tree)
{
	if (tree)
		levels_clear(tree, 0);
	free(tree);
}

static struct node *node_find(struct node *node, const struct callee *callee)
{
	while (node && node->callee != callee)
		node = node->next;
	return node;
}

static int node_error(const struct node *node)
{
	return node->has_value ? callee_error(node->callee, node->value) : 0;
}

void call_tree_enter(struct call_tree *tree, struct callee *callee, int depth)
{
	if (depth < 0 || depth >= LEVEL_COUNT)
		return;
	levels_clear(tree, depth + 1);
	tree->levels[depth].open = callee;
	tree->levels[depth].has_value = false;
	tree->deepest = MAX(tree->deepest, depth);
	tree->top = depth;
}

/* Takes an earlier call of the same function out of the list, and notes if it failed. */
static void earlier_replace(struct node *node)
{
	struct node **link = &node->next, *old;

	while (*link && (*link)->callee != node->callee)
		link = &(*link)->next;
	old = *link;
	if (!old)
		return;
	node->earlier_error = node_error(old) ?: old->earlier_error;
	node->earlier_order = node_error(old) ? old->order : old->earlier_order;
	*link = old->next;
	old->next = NULL;
	nodes_free(old);
}

void call_tree_leave(struct call_tree *tree, struct callee *callee, int depth)
{
	struct level *level;
	struct node *node;

	if (depth < 0 || depth >= LEVEL_COUNT)
		return;
	level = &tree->levels[depth];
	tree->top = depth - 1;
	if (callee->is_probe_handler) {
		levels_clear(tree, depth + 1);
		return;
	}
	node = memory_new(sizeof(*node));
	*node = (struct node){ callee, level->has_value && level->open == callee, level->value,
			       ++tree->order, .next = level->left };
	if (callee->result != RESULT_NONE) {
		node->callees = level[1].left;
		level[1].left = NULL;
	}
	earlier_replace(node);
	*level = (struct level){ .left = node };
	levels_clear(tree, depth + 1);
	tree->deepest = MAX(tree->deepest, depth);
}

static void node_value_set(struct node *node, uint64_t value)
{
	node->has_value = true;
	node->value = value;
}

/*
 * The probe's own handlers may be open above the function. If that calls itself, the value may be
 * of either call, and both get it.
 */
void call_tree_value(struct call_tree *tree, struct callee *callee, uint64_t value)
{
	for (int depth = tree->top + 1; depth >= 0; depth--) {
		struct level *level = &tree->levels[depth];
		struct node *left = node_find(level->left, callee);

		if (depth <= tree->top && level->open == callee) {
			level->has_value = true;
			level->value = value;
			return;
		}
		if (left && (!depth || level[-1].open != callee)) {
			node_value_set(left, value);
			return;
		}
		if (left && !left->has_value)
			node_value_set(left, value);
	}
}

struct linker {
	struct arena *arena;
	int error;
	struct chain chain;
};

static bool is_unwatched(const struct node *node)
{
	return !node->has_value && !node->callee->has_fprobe && node->callee->result != RESULT_NONE;
}

/* Whether the last of its callees whose result is known left something else in the register. */
static bool register_was_overwritten(const struct node *node)
{
	for (const struct node *inner = node->callees; inner; inner = inner->next) {
		if (inner->has_value)
			return (uint32_t)inner->value != (uint32_t)node->value;
		if (inner->callee->has_fprobe)
			return true;
	}
	return false;
}

/* One with no type may be void, and may have found the error in the register when it was called. */
static bool surely_failed(const struct linker *linker, const struct node *node)
{
	if (node_error(node) != linker->error)
		return false;
	if (node->callee->result != RESULT_UNTYPED || register_was_overwritten(node))
		return true;
	for (const struct node *inner = node->callees; inner; inner = inner->next)
		if (surely_failed(linker, inner))
			return true;
	return false;
}

/* "getname_flags.part.0" is the rest of getname_flags, so either is the same origin. */
static bool is_part_of(const struct callee *part, const struct callee *whole)
{
	size_t length = symbol_original_length(whole->name);

	return symbol_is_part(part->name) && symbol_original_length(part->name) == length &&
	       strncmp(part->name, whole->name, length) == 0;
}

static const struct node *cause_find(const struct linker *linker, const struct node *node)
{
	for (const struct node *inner = node->callees; inner; inner = inner->next)
		if (surely_failed(linker, inner))
			return inner;
	for (const struct node *inner = node->callees; inner; inner = inner->next)
		if (node_error(inner) == linker->error && is_part_of(inner->callee, node->callee))
			return inner;
	return NULL;
}

/* What speaks for a callee of a failed function, other than `cause`, which may be NULL. */
static enum doubt callee_doubt(const struct linker *linker, const struct node *inner,
			       const struct node *cause)
{
	uint64_t since = cause ? cause->order : 0;
	bool is_typed = inner->callee->result != RESULT_UNTYPED;

	if (is_unwatched(inner) && inner->order > since)
		return DOUBT_UNWATCHED;
	if (is_typed && inner->earlier_error == linker->error && inner->earlier_order > since)
		return DOUBT_RETRIED;
	if (cause)
		return DOUBT_NONE;
	if (node_error(inner) == linker->error || inner->earlier_error == linker->error)
		return DOUBT_UNTYPED;
	if (inner->callee->has_error_parameter &&
	    (inner->callee->result == RESULT_NONE || !inner->has_value || !inner->value))
		return DOUBT_POINTER;
	return DOUBT_NONE;
}

/* Keeps the first doubt of enum doubt that any callee raises, and all that raise it. */
static void doubts_gather(struct linker *linker, const struct node *node, const struct node *cause)
{
	struct chain *chain = &linker->chain;

	for (const struct node *inner = node->callees; inner; inner = inner->next) {
		enum doubt doubt = callee_doubt(linker, inner, cause);

		if (!doubt || (chain->doubt && doubt > chain->doubt))
			continue;
		if (doubt != chain->doubt)
			chain->suspects.count = 0;
		chain->doubt = doubt;
		vector_push(linker->arena, &chain->suspects, inner->callee);
	}
	if (chain->doubt && cause)
		vector_push(linker->arena, &chain->suspects, cause->callee);
}

/* Nothing matters that ran below a function that succeeded, or before the last that failed. */
static void unwatched_gather(struct linker *linker, const struct node *node)
{
	for (const struct node *inner = node->callees; inner; inner = inner->next) {
		if (is_unwatched(inner))
			vector_push(linker->arena, &linker->chain.unwatched, inner->callee);
		if (is_unwatched(inner) || node_error(inner) == linker->error)
			unwatched_gather(linker, inner);
		if (surely_failed(linker, inner))
			return;
	}
}

static void links_add(struct linker *linker, const struct node *node, int depth)
{
	const struct node *cause = cause_find(linker, node);
	struct chain *chain = &linker->chain;

	doubts_gather(linker, node, cause);
	if (chain->doubt == DOUBT_UNWATCHED || chain->doubt == DOUBT_UNTYPED)
		unwatched_gather(linker, node);
	if (chain->unwatched.count)
		chain->doubt = DOUBT_UNWATCHED;
	if (!chain->doubt && cause)
		links_add(linker, cause, depth + 1);
	else if (!chain->doubt && !node->callees && depth >= DEPTH_RECORDED - 1)
		chain->doubt = DOUBT_DEEP;
	vector_push(linker->arena, &chain->links, node->callee);
}

struct chain call_tree_link(const struct call_tree *tree, struct arena *arena,
			    const struct callee *root, int depth, int error)
{
	struct linker linker = { arena, error };
	const struct node *node = NULL;

	if (depth >= 0 && depth < LEVEL_COUNT)
		node = node_find(tree->levels[depth].left, root);
	if (!node)
		return (struct chain){ .doubt = DOUBT_NO_GRAPH };
	links_add(&linker, node, depth);
	return linker.chain;
}
