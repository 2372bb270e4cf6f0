#include "counting.h"

#include "chain.h"
#include "pushdown.h"

static bool statement_counts(const struct node *node)
{
	const struct node *value = node->kind == NODE_ASSIGN ? child_of(node, 1) : NULL;

	if (!value || child_of(node, 0)->kind != NODE_MAP ||
	    (node->op ? node->op != OP_ADD || value->kind != NODE_NUMBER
		      : value->type.kind != KIND_COUNT))
		return false;
	/* The kernel's table cannot forget a key, so a map that is cleared may have only keys that
	 * are few. */
	vector_each(key, &child_of(node, 0)->children) {
		const struct cell *cell = node_kernel_cell(*key);

		if ((*key)->kind > NODE_STRING &&
		    (!cell || (cell->load.form == LOAD_TEXT && cell->kind != CELL_COMM) ||
		     (child_of(node, 0)->map->is_cleared && cell->kind != CELL_COMM &&
		      cell->kind != CELL_CPU)))
			return false;
	}
	return true;
}

cell_list counted_keys(struct arena *arena, const struct hook *hook)
{
	bool is_used[CELL_LIMIT + 1] = { 0 };
	cell_list keys = { 0 };

	vector_each(action, &hook->actions)
		vector_each(statement, &action->body->children)
			vector_each(key, &child_of(*statement, 0)->children)
				if (node_kernel_cell(*key))
					is_used[node_kernel_cell(*key)->index] = true;
	vector_each(cell, &hook->cells)
		if (is_used[(*cell)->index])
			vector_push(arena, &keys, *cell);
	return keys;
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
