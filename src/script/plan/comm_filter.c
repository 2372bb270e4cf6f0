#include "comm_filter.h"

#include "ftctl/base/text.h"
#include "pushdown.h"

#define NAME_OF_NO_TASK "(longer than any name)"

struct comm_tests {
	struct arena *arena;
	clause_list clauses;
	string_list names; /* that they compare it with */
};

static bool names_comm(const struct node *node)
{
	return (node->kind == NODE_CELL && (*node->cells.items)->kind == CELL_COMM) ||
	       vector_any(child, &node->children, names_comm(*child));
}

static bool is_logic(const struct node *node)
{
	return (node->kind == NODE_BINARY && node->op <= OP_AND) ||
	       (node->kind == NODE_UNARY && node->op == OP_NOT);
}

/* The literal of a comparison with one; or NULL. */
static const char *literal_of(const struct node *node)
{
	if (node->kind != NODE_BINARY || (node->op != OP_EQUAL && node->op != OP_UNEQUAL))
		return NULL;
	vector_each(child, &node->children)
		if ((*child)->kind == NODE_STRING)
			return (*child)->text;
	return NULL;
}

/* Returns whether the test depends on nothing but comm. */
static bool names_add(struct comm_tests *tests, const struct node *node)
{
	node = node_untest(node);
	if (is_logic(node))
		return !vector_any(child, &node->children, !names_add(tests, *child));
	if (!literal_of(node) || !names_comm(node))
		return false;
	vector_push(tests->arena, &tests->names, literal_of(node));
	return true;
}

/* Takes those of the parts between && that have comm. Returns false if one has more than that. */
static bool clauses_add(struct comm_tests *tests, const struct node *node)
{
	node = node_untest(node);
	if (node->kind == NODE_BINARY && node->op == OP_AND)
		return clauses_add(tests, child_of(node, 0)) &&
		       clauses_add(tests, child_of(node, 1));
	if (!names_comm(node))
		return true;
	vector_push(tests->arena, &tests->clauses, (struct clause){ node });
	return names_add(tests, node);
}

static bool name_passes(const struct node *node, const char *name)
{
	node = node_untest(node);
	if (!is_logic(node))
		return text_equal(literal_of(node), name) == (node->op == OP_EQUAL);
	if (node->kind == NODE_UNARY)
		return !name_passes(child_of(node, 0), name);
	if (node->op == OP_AND)
		return name_passes(child_of(node, 0), name) && name_passes(child_of(node, 1), name);
	return name_passes(child_of(node, 0), name) || name_passes(child_of(node, 1), name);
}

void comm_filter_choose(struct arena *arena, struct hook *hook)
{
	struct cell **comm = vector_find(cell, &hook->cells, (*cell)->kind == CELL_COMM);
	const struct action *action = hook->actions.items;
	struct comm_tests tests = { arena };
	const char *filter;

	if (!comm || hook->provider != PROVIDER_TRACEPOINT || hook->actions.count > 1 ||
	    vector_any(cell, &hook->cells, (*cell)->kind > CELL_ROOT))
		return;
	if (!predicates_push(arena, hook, NULL) || names_comm(action->body) ||
	    !clauses_add(&tests, action->predicate) ||
	    !clauses_push(arena, &tests.clauses, NULL, false, &filter))
		return;
	vector_push(arena, &tests.names, NAME_OF_NO_TASK);
	vector_each(name, &tests.names)
		if (!vector_any(clause, &tests.clauses, !name_passes(clause->test, *name)))
			(*comm)->passing_comm = *name;
}
