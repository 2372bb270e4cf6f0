#include "check.h"

#include <sys/param.h>

#include "script/model/operators.h"
#include "script/model/value_type.h"

static struct value_type type_of_truth(void)
{
	return type_of_integer(64, false);
}

/* As in bpftrace, a cast, a '*' and a variable keep their width, and a member is widened. */
static bool keeps_width(const struct node *unchecked)
{
	return unchecked->kind == NODE_CAST || unchecked->kind == NODE_VARIABLE ||
	       (unchecked->kind == NODE_UNARY && unchecked->op == OP_FOLLOW);
}

struct error *unary_check(struct checker *checker, struct node *node)
{
	struct node *operand = child_of(node, 0);
	bool is_narrow = keeps_width(operand);
	struct value_type type;

	if (node->op == OP_FOLLOW)
		return follow_check(checker, node);
	TRY(integer_check(checker, operand));
	type = node->op == OP_NOT ? type_of_truth()
				  : type_of_integer(is_narrow ? operand->type.bits : 64,
						    operand->type.is_signed);
	if (operand->kind == NODE_NUMBER)
		number_become(node, prefix_apply(node->op, &type, operand->number), type.is_signed);
	node->type = type;
	return NULL;
}

static bool is_comparison(enum operation op)
{
	return op >= OP_EQUAL && op <= OP_AT_LEAST;
}

/* "pointer + 1" moves by one of what it points to. */
static struct error *pointer_sum_type(struct checker *checker, struct node *node,
				      struct node *pointer, struct node *amount)
{
	struct node *size = node_new(checker->program, NODE_NUMBER, node->at);

	number_become(size, MAX(pointer->type.c->size, 1), true);
	node_wrap(checker, amount, NODE_BINARY);
	amount->op = OP_MULTIPLY;
	node_adopt(checker->program, amount, size);
	node->type = pointer->type;
	return binary_type(checker, amount);
}

/* As in bpftrace, all is worked out in 64 bits, and is signed only if both sides are. */
struct error *binary_type(struct checker *checker, struct node *node)
{
	struct node *left = child_of(node, 0), *right = child_of(node, 1);
	enum kind a = left->type.kind, b = right->type.kind;

	if (!kind_is_number(a) || !kind_is_number(b)) {
		node->type = type_of_truth();
		if ((node->op == OP_EQUAL || node->op == OP_UNEQUAL) &&
		    types_agree(&left->type, &right->type))
			return NULL;
		return check_error(checker, node, "this operator cannot join %s and %s",
				   type_name(checker->arena, &left->type),
				   type_name(checker->arena, &right->type));
	}
	node->is_signed = left->type.is_signed &&
			  (right->type.is_signed || node->op == OP_LEFT || node->op == OP_RIGHT);
	node->type = is_comparison(node->op) || node->op <= OP_AND
			     ? type_of_truth()
			     : type_of_integer(64, node->is_signed);
	if (a == KIND_POINTER && b == KIND_INTEGER &&
	    (node->op == OP_ADD || node->op == OP_SUBTRACT))
		TRY(pointer_sum_type(checker, node, left, right));
	else if (a == KIND_INTEGER && b == KIND_POINTER && node->op == OP_ADD)
		TRY(pointer_sum_type(checker, node, right, left));
	if (left->kind == NODE_NUMBER && right->kind == NODE_NUMBER &&
	    !infix_misleads(node, left->number, right->number)) {
		struct value_type type = node->type;

		number_become(node,
			      infix_apply(node->op, node->is_signed, left->number, right->number),
			      false);
		node->type = type;
	}
	node->is_checked = true;
	return NULL;
}

struct error *binary_check(struct checker *checker, struct node *node)
{
	return value_check(checker, child_of(node, 0)) ?: value_check(checker, child_of(node, 1)) ?: binary_type(checker, node);
}
