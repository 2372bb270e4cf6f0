#include "lower.h"

#include <string.h>

#include "operators.h"

#define ORIGIN_LIMIT 8

/* A value that is a cell, a map's entry or nothing, plus a constant. */
struct origin {
	struct cell *cell;
	const struct node *entry;
	const struct origins *keys; /* of the entry, one for each */
	uint64_t offset;
};

/* All that a value can be. With an obstacle, it can also be anything else. */
struct origins {
	struct origin items[ORIGIN_LIMIT];
	size_t count;
	const char *obstacle;
};

/* An assignment to a map, in case its pointers turn out to be followed. */
struct store {
	struct hook *hook;
	const struct node *node;
	const struct origins *keys, *value;
};

struct lowerer {
	struct script *script;
	struct arena *arena;
	struct hook *hook;
	const struct origins **variables;
	size_t variable_count;
	VECTOR(struct store) stores;
	struct error *error;
};

static const struct origins computed = {
	.obstacle = "it is worked out from values that the probe reads"
};
static const struct origins looping = {
	.obstacle = "it changes in a loop, and the kernel cannot follow pointers in one"
};
static const struct origins zero = { .count = 1 };

static const struct origins *node_lower(struct lowerer *lowerer, struct node *node);

static const struct origins *single(struct lowerer *lowerer, struct origin origin)
{
	return arena_copy(lowerer->arena, &(struct origins){ { origin }, 1 },
			  sizeof(struct origins));
}

static void origin_add(struct origins *origins, struct origin origin)
{
	for (size_t i = 0; i < origins->count; i++)
		if (memcmp(&origins->items[i], &origin, sizeof(origin)) == 0)
			return;
	if (origins->count < ORIGIN_LIMIT)
		origins->items[origins->count++] = origin;
	else
		origins->obstacle = "it can come from too many places";
}

static const struct origins *either(struct lowerer *lowerer, const struct origins *a,
				    const struct origins *b)
{
	struct origins *both;

	if (a == b || a->obstacle || b->obstacle)
		return a->obstacle ? a : b;
	both = arena_copy(lowerer->arena, a, sizeof(*a));
	for (size_t i = 0; i < b->count; i++)
		origin_add(both, b->items[i]);
	return both;
}

static bool is_constant(const struct origins *origins)
{
	return !origins->obstacle && origins->count == 1 && !origins->items->cell &&
	       !origins->items->entry;
}

/* The cell that a value is, if it is just that. */
static struct cell *cell_of(const struct origins *origins)
{
	return !origins->obstacle && origins->count == 1 && !origins->items->offset
		       ? origins->items->cell
		       : NULL;
}

static void refuse(struct lowerer *lowerer, const struct node *node, const char *what,
		   const char *why)
{
	if (!lowerer->error)
		lowerer->error = error_hint(node_error(&lowerer->script->program, node,
						       "tracefs cannot %s: %s", what, why),
					    "it reads through a probe's values, constants, and "
					    "pointers kept by thread or by an argument");
}

/* The kernel looks the pointer up as the probe fires, by the thread or else by one of the probe's
 * values. */
static struct cell *saved_cell(struct lowerer *lowerer, const struct origin *origin)
{
	const struct node *entry = origin->entry;
	struct script_map *map = entry->map;
	struct cell *key = NULL;
	size_t chosen = 0;

	for (size_t i = 0; i < entry->children.count; i++) {
		struct cell *cell = cell_of(&origin->keys[i]);

		if (cell && cell->kind <= CELL_ROOT && cell->kind != CELL_COMM &&
		    cell->load.form == LOAD_NUMBER &&
		    (map->is_followed ? i == map->followed_key : !key || cell->kind == CELL_TID)) {
			key = cell;
			chosen = i;
		}
	}
	if (entry->children.count && !key)
		refuse(lowerer, entry, "read through this pointer",
		       "its key must hold tid, cpu or an argument, and the same everywhere");
	map->is_followed = true;
	map->followed_key = chosen;
	map->is_by_task = key && key->kind == CELL_TID;
	return hook_cell(lowerer->arena, lowerer->hook,
			 (struct cell){ CELL_SAVED, .at = entry->at, .load.size = 8, .map = map,
					.key = key });
}

static const struct origins *load_lower(struct lowerer *lowerer, struct node *node)
{
	const struct origins *address = node_lower(lowerer, child_of(node, 0));
	struct origins *value = arena_make(lowerer->arena, struct origins);

	if (address->obstacle)
		refuse(lowerer, node, "read from this address", address->obstacle);
	node->cells.count = node->cells.capacity = 0;
	for (const struct origin *origin = address->items; origin < address->items + address->count;
	     origin++) {
		struct cell *parent = origin->entry ? saved_cell(lowerer, origin) : origin->cell,
			    *cell;

		if (!parent && origin->offset < NULL_PAGE_END) {
			origin_add(value, (struct origin){ 0 });
			continue;
		}
		if (lowerer->hook->cells.count > CELL_LIMIT)
			break;
		if (parent && (parent->kind < CELL_ROOT ||
			       origin->offset != (uint64_t)(int32_t)origin->offset))
			refuse(lowerer, node, "read from this address",
			       "it is no pointer plus a small offset");
		cell = hook_cell(lowerer->arena, lowerer->hook,
				 (struct cell){ CELL_LOAD, .at = node->at, .load = node->load,
						.parent = parent, .offset = (int64_t)origin->offset });
		vector_push(lowerer->arena, &node->cells, cell);
		origin_add(value, (struct origin){ cell });
	}

	return node->load.form != LOAD_NUMBER || node->load.width ||
			       (node->type.is_signed && node->load.size < 8)
		       ? &computed
		       : value;
}

static const struct origins *sum_of(struct lowerer *lowerer, const struct node *node,
				    const struct origins *left, const struct origins *right)
{
	struct origins *sum;

	if (is_constant(left) && is_constant(right))
		return single(lowerer,
			      (struct origin){ .offset = infix_apply(node->op, node->is_signed,
								     left->items->offset,
								     right->items->offset) });
	if (node->op == OP_ADD && is_constant(left))
		return sum_of(lowerer, node, right, left);
	if ((node->op != OP_ADD && node->op != OP_SUBTRACT) || !is_constant(right))
		return left == &looping || right == &looping ? &looping : &computed;
	sum = arena_copy(lowerer->arena, left, sizeof(*left));
	for (size_t i = 0; i < sum->count; i++)
		sum->items[i].offset =
			infix_apply(node->op, false, sum->items[i].offset, right->items->offset);
	return sum;
}

static const struct origins *keys_lower(struct lowerer *lowerer, struct node *entry)
{
	struct origins *keys = arena_alloc(lowerer->arena, entry->children.count * sizeof(*keys));

	for (size_t i = 0; i < entry->children.count; i++)
		keys[i] = *node_lower(lowerer, child_of(entry, i));
	return keys;
}

static const struct origins *assign_lower(struct lowerer *lowerer, struct node *node)
{
	struct node *target = child_of(node, 0);
	const struct origins *value = node->children.count > 1
					      ? node_lower(lowerer, child_of(node, 1))
					      : &zero,
			     *old;

	if (target->kind == NODE_MAP) {
		const struct origins *keys = keys_lower(lowerer, target);

		vector_push(lowerer->arena, &lowerer->stores,
			    (struct store){ lowerer->hook, target, keys,
					    node->op ? &computed : value });
		return &computed;
	}
	old = lowerer->variables[target->number];
	lowerer->variables[target->number] = node->op ? sum_of(lowerer, node, old, value) : value;
	return node->yields ? old : lowerer->variables[target->number];
}

/* Either branch may be NULL, for one that does nothing. */
static const struct origins *branches_lower(struct lowerer *lowerer, struct node *first,
					    struct node *second)
{
	size_t size = lowerer->variable_count * sizeof(*lowerer->variables);
	auto_free const struct origins **other =
		memcpy(memory_new(size + 1), lowerer->variables, size);
	const struct origins *value = node_lower(lowerer, first);

	for (size_t i = 0; i < lowerer->variable_count; i++) {
		const struct origins *after = lowerer->variables[i];

		lowerer->variables[i] = other[i];
		other[i] = after;
	}
	value = second ? either(lowerer, value, node_lower(lowerer, second)) : &computed;
	for (size_t i = 0; i < lowerer->variable_count; i++)
		lowerer->variables[i] = either(lowerer, lowerer->variables[i], other[i]);
	return value;
}

static void assigned_forget(struct lowerer *lowerer, const struct node *node)
{
	bool assigns = node->kind == NODE_ASSIGN || node->kind == NODE_LET ||
		       node->kind == NODE_FOR_RANGE || node->kind == NODE_FOR_MAP;

	if (assigns && child_of(node, 0)->kind == NODE_VARIABLE)
		lowerer->variables[child_of(node, 0)->number] = &looping;
	vector_each(child, &node->children)
		assigned_forget(lowerer, *child);
}

static const struct origins *children_lower(struct lowerer *lowerer, struct node *node)
{
	const struct origins *last = &computed;

	vector_each(child, &node->children)
		last = node_lower(lowerer, *child);
	return last;
}

static const struct origins *node_lower(struct lowerer *lowerer, struct node *node)
{
	const struct origins *first;

	switch (node->kind) {
	case NODE_NUMBER:
		return single(lowerer, (struct origin){ .offset = node->number });
	case NODE_CELL:
		return single(lowerer, (struct origin){ *node->cells.items });
	case NODE_VARIABLE:
		return lowerer->variables[node->number];
	case NODE_MAP:
		return single(lowerer,
			      (struct origin){ .entry = node, .keys = keys_lower(lowerer, node) });
	case NODE_LOAD:
		return load_lower(lowerer, node);
	case NODE_ASSIGN:
	case NODE_LET:
		return assign_lower(lowerer, node);
	case NODE_CAST:
		first = children_lower(lowerer, node);
		return node->type.kind != KIND_INTEGER || node->type.bits == 64 ? first : &computed;
	case NODE_BLOCK:
		return children_lower(lowerer, node);
	case NODE_CHOICE:
		node_lower(lowerer, child_of(node, 0));
		return branches_lower(lowerer, child_of(node, 1), child_of(node, 2));
	case NODE_BINARY:
		first = node_lower(lowerer, child_of(node, 0));
		if (node->op <= OP_AND)
			return branches_lower(lowerer, child_of(node, 1), NULL);
		return sum_of(lowerer, node, first, node_lower(lowerer, child_of(node, 1)));
	case NODE_WHILE:
	case NODE_FOR_RANGE:
	case NODE_FOR_MAP:
		assigned_forget(lowerer, node);
		children_lower(lowerer, node);
		assigned_forget(lowerer, node);
		return &computed;
	default:
		children_lower(lowerer, node);
		return &computed;
	}
}

static void store_mirror(struct lowerer *lowerer, const struct store *store)
{
	struct script_map *map = store->node->map;
	struct save save = { map, map->followed_key < store->node->children.count
					  ? cell_of(&store->keys[map->followed_key])
					  : NULL };
	const char *why = store->value->obstacle;

	for (const struct origin *origin = store->value->items;
	     origin < store->value->items + store->value->count; origin++) {
		if (!origin->cell && !origin->entry && !origin->offset)
			continue;
		if (!origin->cell || origin->cell->map || save.pointer)
			why = "it must be one of this probe's own values";
		save.pointer = origin->cell;
		save.offset = (int64_t)origin->offset;
	}
	if (save.pointer && store->node->children.count &&
	    (!save.key || save.key->map || (save.key->kind == CELL_TID) != map->is_by_task))
		why = "its key must be as where it is read";
	if (why)
		refuse(lowerer, store->node, "keep this pointer for another probe to read through",
		       why);
	else if (save.pointer)
		vector_push(lowerer->arena, &store->hook->saves, save);
}

struct error *script_lower(struct script *script)
{
	struct lowerer lowerer = { script, script->program.arena };

	vector_each(hook, &script->hooks) {
		lowerer.hook = *hook;
		vector_each(action, &(*hook)->actions) {
			lowerer.variable_count = action->variable_count;
			lowerer.variables = arena_alloc(
				lowerer.arena, action->variable_count * sizeof(*lowerer.variables));
			for (size_t i = 0; i < action->variable_count; i++)
				lowerer.variables[i] = &zero;
			if (action->predicate)
				node_lower(&lowerer, action->predicate);
			node_lower(&lowerer, action->body);
			if ((*hook)->cells.count > CELL_LIMIT)
				refuse(&lowerer, action->body, "read all this",
				       "a probe has room for 128 values");
		}
	}
	vector_each(store, &lowerer.stores)
		if (store->node->map->is_followed)
			store_mirror(&lowerer, store);
	return lowerer.error;
}
