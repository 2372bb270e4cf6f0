#include "counting.h"

#include "chain.h"
#include "pushdown.h"

/* The kernel's table cannot forget a key, so a map that is cleared may have only few. */
static bool can_count_by(const struct script_map *map, const struct node *key)
{
	const struct cell *cell = node_kernel_cell(key);

	if (key->kind <= NODE_STRING)
		return true;
	if (!cell)
		return false;
	if (cell->kind == CELL_COMM || cell->kind == CELL_CPU)
		return true;
	return cell->load.form != LOAD_TEXT && !map->is_cleared;
}

/* `@[KEYS] = count()`, `@[KEYS]++` or `@[KEYS] += NUMBER`. */
static bool statement_counts(const struct node *node)
{
	const struct node *target, *value;

	if (node->kind != NODE_ASSIGN || child_of(node, 0)->kind != NODE_MAP)
		return false;
	target = child_of(node, 0);
	value = child_of(node, 1);
	vector_each(key, &target->children)
		if (!can_count_by(target->map, *key))
			return false;
	if (node->op)
		return node->op == OP_ADD && value->kind == NODE_NUMBER;
	return value->type.kind == KIND_COUNT;
}

static bool hook_only_counts(const struct script *script, const struct hook *hook)
{
	auto_arena struct arena *arena = arena_new();
	bool has_predicate = false, is_exact;

	vector_each(action, &hook->actions) {
		has_predicate |= action->predicate || action->epilogue;
		vector_each(statement, &action->body->children)
			if (!statement_counts(*statement))
				return false;
	}
	predicates_push(arena, hook, NULL, &is_exact);
	/* A chain needs one key to tell its hooks apart. */
	return (!has_predicate || is_exact) &&
	       counted_keys(arena, hook).count + hook_needs_chain(script, hook) <= HIST_KEY_LIMIT;
}

bool script_only_counts(const struct script *script)
{
	bool has_events = false;

	vector_each(hook, &script->hooks) {
		if (hook_is_timer(*hook) ? (*hook)->cells.count > 0
					 : !hook_only_counts(script, *hook))
			return false;
		has_events |= !hook_is_timer(*hook);
	}
	return has_events;
}
