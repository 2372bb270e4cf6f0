#include "lower.h"

#include "ftctl/probe/stand_in.h"
#include "guesses.h"
#include "lowerer.h"

static const struct origins origins_event_array = {
	.obstacle = "no fetch can start from an element of a tracepoint's array; for a system "
		    "call's arguments, probe tracepoint:syscalls:sys_enter_NAME"
};

/* Replaces each saved pointer that the hook may find again. The others stay, to be refused. */
static const struct origins *entries_replace(struct lowerer *lowerer, const struct origins *address)
{
	struct origins *all =
		arena_init(lowerer->arena, struct origins, .obstacle = address->obstacle);

	vector_each(origin, address) {
		struct origins guesses = { 0 };

		if (origin_is_entry(origin) && origin_is_near(origin))
			guesses = entry_guesses(&lowerer->addresser, origin, &lowerer->stores);
		for (size_t i = 0; i < guesses.count; i++)
			origins_add(lowerer->arena, all, guesses.items[i]);
		if (!guesses.count)
			origins_add(lowerer->arena, all, *origin);
	}
	return all;
}

static const struct origins *load_lower(struct lowerer *lowerer, struct node *node)
{
	const struct origins *address = node_lower(lowerer, child_of(node, 0));
	struct origins *value = arena_make(lowerer->arena, struct origins);

	if (lowerer->addresser.script->lacks_chain)
		address = entries_replace(lowerer, address);
	if (address->obstacle)
		address_refuse(&lowerer->addresser, node, "read from this address",
			       address->obstacle);
	for (size_t i = 0; i < address->count && lowerer->addresser.hook->cells.count <= CELL_LIMIT;
	     i++) {
		struct origin origin = address->items[i];
		struct cell *parent, *cell;
		unsigned int distance;

		if (!walk_reaches(lowerer, node, &origin, &distance))
			continue;
		parent = address_parent(&lowerer->addresser, node, &origin);

		if (!parent && origin.offset < NULL_PAGE_END) {
			origins_add(lowerer->arena, value, (struct origin){ 0 });
			continue;
		}
		cell = hook_cell(lowerer->arena, lowerer->addresser.hook,
				 (struct cell){ CELL_LOAD, .at = node->at, .load = node->load,
						.parent = parent, .offset = (int64_t)origin.offset,
						.anchor = parent ? parent->anchor : NULL,
						.distance = distance });
		if (!vector_any(known, &node->cells, *known == cell))
			vector_push(lowerer->arena, &node->cells, cell);
		origins_add(lowerer->arena, value, (struct origin){ cell });
	}
	if (node->load.form != LOAD_NUMBER || (node->load.width && node->type.is_signed))
		return &origins_computed;
	if (node->load.width)
		return origins_bitfield(lowerer->arena, value, node->load.shift, node->load.width);
	return origins_cast(lowerer->arena, value, node->load.size * 8, node->type.is_signed);
}

static const struct origins *tuple_lower(struct lowerer *lowerer, struct node *node)
{
	struct origins *parts = arena_alloc(lowerer->arena, node->children.count * sizeof(*parts));

	for (size_t i = 0; i < node->children.count; i++)
		parts[i] = *node_lower(lowerer, child_of(node, i));
	return origins_tuple(lowerer->arena, parts, node->children.count);
}

/* Several keys, and one that is a tuple of them, are the same. */
static const struct origins *keys_lower(struct lowerer *lowerer, struct node *entry)
{
	const struct origins *given = tuple_lower(lowerer, entry)->parts;
	struct origins *keys;

	if (entry->children.count != 1 || child_of(entry, 0)->type.kind != KIND_TUPLE)
		return given;
	keys = arena_alloc(lowerer->arena, entry->map->key.count * sizeof(*keys));
	for (size_t i = 0; i < entry->map->key.count; i++)
		keys[i] = *origins_part(lowerer->arena, given, i);
	return keys;
}

static const struct origins *assign_lower(struct lowerer *lowerer, struct node *node)
{
	struct node *target = child_of(node, 0);
	const struct origins *value = &origins_zero, *old;

	if (node->children.count > 1)
		value = node_lower(lowerer, child_of(node, 1));
	if (target->kind == NODE_MAP) {
		const struct origins *keys = keys_lower(lowerer, target);

		vector_push(lowerer->arena, &lowerer->stores,
			    (struct store){ lowerer->addresser.hook, target, keys,
					    node->op ? &origins_computed : value });
		return &origins_computed;
	}
	old = lowerer->variables[target->number];
	if (node->op)
		value = origins_apply(lowerer->arena, node, old, value);
	if (node->truncates)
		value = origins_cast(lowerer->arena, value, node->type.bits, node->type.is_signed);
	lowerer->variables[target->number] = value;
	return node->yields ? old : value;
}

/* The kernel's copy of a map is from before this probe, so what it has just stored counts too. */
static const struct origins *entry_lower(struct lowerer *lowerer, struct node *entry)
{
	const struct origins *kept =
		origins_of(lowerer->arena, (struct origin){ .entry = entry,
							    .entry_scale = 1,
							    .keys = keys_lower(lowerer, entry) });

	for (size_t i = lowerer->stores.count;
	     i-- > 0 && lowerer->stores.items[i].hook == lowerer->addresser.hook;) {
		const struct store *store = &lowerer->stores.items[i];

		if (store->node->map == entry->map && origins_sole(store->value) &&
		    store->value->items->cell)
			return origins_either(lowerer->arena, kept, store->value);
	}
	return kept;
}

const struct origins *children_lower(struct lowerer *lowerer, struct node *node)
{
	const struct origins *last = &origins_computed;

	vector_each(child, &node->children)
		last = node_lower(lowerer, *child);
	return last;
}

static bool is_false(const struct origins *origins)
{
	uint64_t number;

	return origins_number(origins, &number) && !number;
}

static bool is_true(const struct origins *origins)
{
	uint64_t number;

	return origins_number(origins, &number) && number;
}

static const struct origins *binary_lower(struct lowerer *lowerer, struct node *node)
{
	const struct origins *left = node_lower(lowerer, child_of(node, 0)), *right;

	if (node->op > OP_AND)
		return origins_apply(lowerer->arena, node, left,
				     node_lower(lowerer, child_of(node, 1)));
	right = branches_lower(lowerer, child_of(node, 1), NULL, false);
	if (node->op == OP_OR && (is_true(left) || is_true(right)))
		return origins_of(lowerer->arena, (struct origin){ .offset = 1 });
	if (node->op == OP_AND && (is_false(left) || is_false(right)))
		return &origins_zero;
	return origins_apply(lowerer->arena, node, left, right);
}

static bool is_event_array(const struct node *node)
{
	return node->kind == NODE_CELL && (*node->cells.items)->plain;
}

const struct origins *node_lower(struct lowerer *lowerer, struct node *node)
{
	const struct origins *first;

	lowerer->unrolled_nodes += lowerer->unrolling_depth > 0;
	switch (node->kind) {
	case NODE_NUMBER:
		return origins_of(lowerer->arena, (struct origin){ .offset = node->number });
	case NODE_CELL:
		if (node->cells.items[0]->load.form != LOAD_NUMBER)
			return &origins_computed;
		return origins_of(lowerer->arena, (struct origin){ *node->cells.items });
	case NODE_VARIABLE:
		return lowerer->variables[node->number];
	case NODE_MAP:
		return entry_lower(lowerer, node);
	case NODE_LOAD:
		return load_lower(lowerer, node);
	case NODE_ASSIGN:
	case NODE_LET:
		return assign_lower(lowerer, node);
	case NODE_CAST:
		first = children_lower(lowerer, node);
		if (node->type.kind == KIND_POINTER || node->type.kind == KIND_OBJECT)
			return first;
		if (node->type.is_boolean || node->type.kind == KIND_ARRAY)
			return &origins_computed;
		return origins_cast(lowerer->arena, first, node->type.bits, node->type.is_signed);
	case NODE_BLOCK:
		return node->is_unrolled ? rounds_lower(lowerer, node)
					 : children_lower(lowerer, node);
	case NODE_CONDITIONAL:
		first = node_lower(lowerer, child_of(node, 0));
		return branches_lower(lowerer, child_of(node, 1), child_of(node, 2),
				      is_true(first));
	case NODE_BINARY:
		return binary_lower(lowerer, node);
	case NODE_TUPLE:
		return tuple_lower(lowerer, node);
	case NODE_ELEMENT:
		first = node_lower(lowerer, child_of(node, 0));
		node_lower(lowerer, child_of(node, 1));
		if (is_event_array(child_of(node, 0)))
			return &origins_event_array;
		if (child_of(node, 0)->type.kind != KIND_TUPLE)
			return &origins_computed;
		return origins_part(lowerer->arena, first, child_of(node, 1)->number);
	case NODE_WHILE:
	case NODE_FOR_RANGE:
	case NODE_FOR_MAP:
		loop_lower(lowerer, node);
		return &origins_computed;
	case NODE_BREAK:
	case NODE_CONTINUE:
	case NODE_RETURN:
		jump_lower(lowerer, node);
		return &origins_computed;
	default:
		children_lower(lowerer, node);
		return &origins_computed;
	}
}

void actions_lower(struct lowerer *lowerer)
{
	struct hook *hook = lowerer->addresser.hook;

	vector_each(action, &hook->actions) {
		lowerer->variable_count = action->variable_count;
		lowerer->variables = arena_alloc(
			lowerer->arena, action->variable_count * sizeof(*lowerer->variables));
		for (size_t i = 0; i < action->variable_count; i++)
			lowerer->variables[i] = &origins_zero;
		if (action->predicate)
			node_lower(lowerer, action->predicate);
		node_lower(lowerer, action->body);
		if (hook->cells.count > CELL_LIMIT)
			address_refuse(&lowerer->addresser, action->body, "read all this",
				       "a probe has room for 128 values");
	}
}

/* A guess needs the stores at the entry, wherever the script has those. */
static bool hook_goes_last(const struct script *script, const struct hook *hook)
{
	return script->lacks_chain && !hook_is_timer(hook) &&
	       (hook->target->is_return || target_syscall(hook->target, "sys_exit_"));
}

struct error *script_lower(struct script *script)
{
	struct lowerer lowerer = { { script }, script->program.arena };

	vector_each(hook, &script->hooks)
		if (!hook_goes_last(script, *hook))
			hook_lower(&lowerer, *hook);
	vector_each(hook, &script->hooks)
		if (hook_goes_last(script, *hook))
			hook_lower(&lowerer, *hook);
	vector_each(store, &lowerer.stores)
		for (struct script_map *map = store->node->map; map && map->is_followed;
		     map = map->next_part)
			store_mirror(&lowerer.addresser, store, map);
	return lowerer.addresser.error;
}
