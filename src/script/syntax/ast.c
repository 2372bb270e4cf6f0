#include "ast.h"

struct node *node_alloc(struct program *program, const struct node *fields)
{
	program->node_count++;
	return arena_copy(program->arena, fields, sizeof(*fields));
}

/* Most nodes have one or two children, and a vector would start with room for more. */
struct node *node_adopt(struct program *program, struct node *parent, struct node *child)
{
	if (!parent->children.capacity)
		parent->children =
			(node_list){ arena_alloc(program->arena, 2 * sizeof(child)), 0, 2 };
	vector_push(program->arena, &parent->children, child);
	parent->height = MAX(parent->height, child->height + 1);
	return parent;
}

struct node *node_adopt_two(struct program *program, struct node *parent, struct node *first,
			    struct node *second)
{
	return node_adopt(program, node_adopt(program, parent, first), second);
}

struct node *node_copy(struct program *program, const struct node *node)
{
	struct node *copy;

	if (!node)
		return NULL;
	copy = node_alloc(program, node);
	copy->children = (node_list){ 0 };
	copy->cells.capacity = copy->cells.count;
	vector_each(child, &node->children)
		node_adopt(program, copy,
			   program->node_count > NODE_LIMIT ? *child : node_copy(program, *child));
	return copy;
}

struct error *node_limits_check(const struct program *program, const struct node *node)
{
	if (node->height > 4 * NESTING_LIMIT)
		return node_error(program, node,
				  "this is nested too deeply: the limit is %d operations",
				  4 * NESTING_LIMIT);
	if (program->node_count > NODE_LIMIT)
		return node_error(program, node,
				  "with its macros, unroll() and probes spelt out, the script has "
				  "over %d parts",
				  NODE_LIMIT);
	return NULL;
}
