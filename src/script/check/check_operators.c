/*
 * The types of operators. One whose operands are constants is folded into its result. Both dialects
 * work in 64 bits, and differ in when that counts as signed:
 *
 * 			0.17			new
 * 	uint64 + int8	unsigned		signed, unless the int8 is a literal of 0 or more
 * 	uint64 - uint64	unsigned		signed
 * 	a < b		0 or 1			false or true
 * 	-8 / 2		a large number		-4, but only for literals
 */
#include "check.h"

#include "ftctl/base/text.h"
#include "script/model/operators.h"

/* As in bpftrace 0.17, a cast, a '*' and a variable keep their width, and a member is widened. */
static bool keeps_width(const struct node *unchecked)
{
	return unchecked->kind == NODE_CAST || unchecked->kind == NODE_VARIABLE ||
	       (unchecked->kind == NODE_UNARY && unchecked->op == OP_DEREFERENCE);
}

static bool literal_is_negative(const struct node *node)
{
	return node->type.is_signed && (int64_t)node->number < 0;
}

static void unary_literal_fold(struct checker *checker, struct node *node)
{
	const struct node *operand = child_of(node, 0);

	if (node->op == OP_INVERT)
		node_set_literal(checker, node, ~operand->number, false);
	else
		node_set_literal(checker, node, -operand->number, !literal_is_negative(operand));
}

struct error *unary_check(struct checker *checker, struct node *node)
{
	struct node *operand = child_of(node, 0);
	bool is_narrow = checks_new(checker) || keeps_width(operand);
	struct value_type type;

	if (node->op == OP_DEREFERENCE)
		return dereference_check(checker, node);
	if (node->op == OP_ADDRESS)
		return address_check(checker, node);
	TRY(integer_check(checker, operand));
	if (operand->is_literal && node->op != OP_NOT) {
		unary_literal_fold(checker, node);
		return NULL;
	}
	type = type_of_integer(is_narrow ? operand->type.bits : 64, operand->type.is_signed);
	if (node->op == OP_NOT)
		type = truth_type(checker);
	if (operand->kind == NODE_NUMBER)
		node_set_number(node, unary_apply(node->op, &type, operand->number),
				type.is_signed);
	node->type = type;
	if (checks_new(checker) && !type.is_boolean && type.bits < 64) {
		if (node->kind != NODE_NUMBER)
			node_wrap(checker, node, NODE_CAST);
		node->type.bits = 64;
	}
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

static bool gives_truth(enum operation op)
{
	return op <= OP_AND || (op >= OP_EQUAL && op <= OP_AT_LEAST);
}

static bool operands_are_signed(const struct checker *checker, const struct node *node)
{
	const struct value_type *a = &child_of(node, 0)->type, *b = &child_of(node, 1)->type;

	if (!checks_new(checker))
		return a->is_signed &&
		       (b->is_signed || node->op == OP_SHIFT_LEFT || node->op == OP_SHIFT_RIGHT);
	if (a->is_flexible || b->is_flexible)
		return a->is_signed && b->is_signed;
	return a->is_signed || b->is_signed;
}

/* Strings, tuples and the like. */
static struct error *values_type(struct checker *checker, struct node *node)
{
	const struct node *left = child_of(node, 0), *right = child_of(node, 1);
	bool compares = node->op == OP_EQUAL || node->op == OP_UNEQUAL;
	bool are_texts = left->kind == NODE_STRING && left->type.kind == KIND_STRING &&
			 right->kind == NODE_STRING && right->type.kind == KIND_STRING;

	if (are_texts && node->op == OP_ADD) {
		const char *both = arena_printf(checker->arena, "%s%s", left->text, right->text);

		checker->program->node_count += strlen(both) / sizeof(*node);
		node_set_string(node, both);
		return NULL;
	}
	if (!compares || !types_agree(&left->type, &right->type))
		return check_error(checker, node, "this operator cannot join %s and %s",
				   type_name(checker->arena, &left->type),
				   type_name(checker->arena, &right->type));
	if (are_texts)
		node_set_boolean(node,
				 text_equal(left->text, right->text) == (node->op == OP_EQUAL));
	node->type = truth_type(checker);
	return NULL;
}

static struct error *literals_fold(struct checker *checker, struct node *node)
{
	const struct node *left = child_of(node, 0), *right = child_of(node, 1);
	bool is_signed = literal_is_negative(left) || literal_is_negative(right);
	uint64_t a = left->number, b = right->number;
	uint64_t result = constants_apply(node->op, is_signed, a, b);

	if (!b && (node->op == OP_DIVIDE || node->op == OP_REMAINDER))
		return check_error(checker, node, "this divides by 0");
	if (gives_truth(node->op))
		node_set_boolean(node, result);
	else
		node_set_literal(checker, node, result,
				 is_signed || (node->op == OP_SUBTRACT && a < b));
	return NULL;
}

/* A division that has to be reported is left for when it runs. */
static void constants_fold(struct node *node)
{
	const struct node *left = child_of(node, 0), *right = child_of(node, 1);

	if (left->kind != NODE_NUMBER || right->kind != NODE_NUMBER ||
	    is_negative_division(node, left->number, right->number) ||
	    is_division_by_zero(node, right->number))
		return;
	*node = (struct node){ NODE_NUMBER, .at = node->at, .type = node->type,
			       .number = binary_apply(node->op, node->is_signed, left->number,
						      right->number) };
}

struct error *binary_type(struct checker *checker, struct node *node)
{
	struct node *left = child_of(node, 0), *right = child_of(node, 1);
	enum kind a = left->type.kind, b = right->type.kind;
	bool is_new = checks_new(checker), adds = node->op == OP_ADD || node->op == OP_SUBTRACT;

	if (!kind_is_number(a) || !kind_is_number(b))
		return values_type(checker, node);
	if ((left->type.referent || right->type.referent) && !gives_truth(node->op))
		return check_error(checker, node,
				   "the address of a variable cannot be calculated with");
	if (left->is_literal && right->is_literal)
		return literals_fold(checker, node);
	node->is_signed = operands_are_signed(checker, node);
	node->type = type_of_integer(64, node->is_signed || (is_new && node->op == OP_SUBTRACT));
	if (gives_truth(node->op))
		node->type = truth_type(checker);
	if (a == KIND_POINTER && b == KIND_INTEGER && adds)
		TRY(pointer_sum_type(checker, node, left, right));
	else if (a == KIND_INTEGER && b == KIND_POINTER && node->op == OP_ADD)
		TRY(pointer_sum_type(checker, node, right, left));
	constants_fold(node);
	node->is_checked = true;
	if (is_new && left->type.is_boolean && right->type.is_boolean && !node->type.is_boolean) {
		node_wrap(checker, node, NODE_CAST);
		node->type = type_of_boolean();
	}
	return NULL;
}

struct error *binary_check(struct checker *checker, struct node *node)
{
	vector_each(operand, &node->children)
		TRY(value_check(checker, *operand));
	return binary_type(checker, node);
}
