/*
 * The operator '&'. What is in the traced memory has its real address. A variable or a map has
 * none, so a pointer to one is only a number by which builtins/addresses.c finds it again. Its type
 * has a `referent`, which keeps it from being calculated with, or kept beyond its action.
 */
#include "check.h"

static struct error *memory_address_check(struct checker *checker, struct node *node)
{
	const struct node *operand = child_of(node, 0);
	const struct type *target = type_as_c(checker->arena, &operand->type);

	if (operand->kind == NODE_LOAD && operand->load.form == LOAD_NUMBER && !operand->load.width)
		node->children.items[0] = child_of(operand, 0);
	else if (operand->type.kind != KIND_OBJECT)
		return check_error(
			checker, node,
			"only a variable, a map without keys, and what is in memory have "
			"an address");
	node->kind = NODE_CAST;
	node->op = OP_NONE;
	node->type = (struct value_type){ KIND_POINTER, .bits = 64, .c = target };
	return NULL;
}

struct error *address_check(struct checker *checker, struct node *node)
{
	struct node *operand = child_of(node, 0);

	TRY(node_check(checker, operand));
	if (operand->type.kind == KIND_OBJECT ||
	    (operand->kind != NODE_VARIABLE && !node_is_whole_map(operand)))
		return memory_address_check(checker, node);
	node_set_call(checker, node, "&");
	node->type = (struct value_type){ KIND_POINTER, .bits = 64, .c = type_void(),
					  .referent = arena_copy(checker->arena, &operand->type,
								 sizeof(operand->type)) };
	return NULL;
}

void referent_read(struct checker *checker, struct node *node)
{
	const struct value_type *referent = node->type.referent;

	if (!referent)
		return;
	node_wrap(checker, node, NODE_CALL);
	node_set_call(checker, node, "*");
	node->type = *referent;
}
