/* The types of operators. One whose operands are constants is folded into its result. */
#include "check.h"

#include "script/model/operators.h"

/* As in bpftrace, a cast, a '*' and a variable keep their width, and a member is widened. */
static bool keeps_width(const struct node *unchecked)
{
	return unchecked->kind == NODE_CAST || unchecked->kind == NODE_VARIABLE ||
	       (unchecked->kind == NODE_UNARY && unchecked->op == OP_DEREFERENCE);
}

struct error *unary_check(struct checker *checker, struct node *node)
{
	struct node *operand = child_of(node, 0);
	bool is_narrow = keeps_width(operand);
	struct value_type type;

	if (node->op == OP_DEREFERENCE)
		return dereference_check(checker, node);
	TRY(integer_check(checker, operand));
	type = type_of_integer(is_narrow ? operand->type.bits : 64, operand->type.is_signed);
	if (node->op == OP_NOT)
		type = type_of_integer(64, false);
	if (operand->kind == NODE_NUMBER)
		node_set_number(node, unary_apply(node->op, &type, operand->number),
				type.is_signed);
	node->type = type;
	return NULL;
}

/* "pointer + 1" moves by one of what it points to. */
static struct error *pointer_sum_type(struct checker *checker, struct node *node,
				      struct node *pointer, struct node *amount)
{
	operation_wrap(checker, amount, OP_MULTIPLY, MAX(pointer->type.c->size, 1));
	node->type = pointer->type;
	return binary_type(checker, amount);
}

/* As in bpftrace, all is worked out in 64 bits, and is signed only if both sides are. */
struct error *binary_type(struct checker *checker, struct node *node)
{
	struct node *left = child_of(node, 0), *right = child_of(node, 1);
	enum kind a = left->type.kind, b = right->type.kind;
	bool gives_truth = node->op <= OP_AND || (node->op >= OP_EQUAL && node->op <= OP_AT_LEAST);

	if (!kind_is_number(a) || !kind_is_number(b)) {
		node->type = type_of_integer(64, false);
		if ((node->op == OP_EQUAL || node->op == OP_UNEQUAL) &&
		    types_agree(&left->type, &right->type))
			return NULL;
		return check_error(checker, node, "this operator cannot join %s and %s",
				   type_name(checker->arena, &left->type),
				   type_name(checker->arena, &right->type));
	}
	node->is_signed =
		left->type.is_signed &&
		(right->type.is_signed || node->op == OP_SHIFT_LEFT || node->op == OP_SHIFT_RIGHT);
	node->type = type_of_integer(64, node->is_signed && !gives_truth);
	if (a == KIND_POINTER && b == KIND_INTEGER &&
	    (node->op == OP_ADD || node->op == OP_SUBTRACT))
		TRY(pointer_sum_type(checker, node, left, right));
	else if (a == KIND_INTEGER && b == KIND_POINTER && node->op == OP_ADD)
		TRY(pointer_sum_type(checker, node, right, left));
	if (left->kind == NODE_NUMBER && right->kind == NODE_NUMBER &&
	    !is_negative_division(node, left->number, right->number)) {
		uint64_t result =
			binary_apply(node->op, node->is_signed, left->number, right->number);

		*node = (struct node){ NODE_NUMBER, .at = node->at, .number = result,
				       .type = node->type };
	}
	node->is_checked = true;
	return NULL;
}

struct error *binary_check(struct checker *checker, struct node *node)
{
	vector_each(operand, &node->children)
		TRY(value_check(checker, *operand));
	return binary_type(checker, node);
}
