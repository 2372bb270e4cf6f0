/* C's constant expressions: the sizes of arrays, the values of enums, and the conditions of #if. */
#include "arithmetic.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "parser.h"

static uint64_t constant_evaluate(struct parser *parser, const struct node *node);

static uint64_t name_evaluate(struct parser *parser, const struct node *node)
{
	int64_t value = 0;

	if (!c_constant_find(parser->program->types, node->text, &value))
		parser_try(
			parser,
			error_hint(node_error(parser->program, node, "%s has no value here",
					      node->text),
				   "the system's headers are not read: give it one with #define"));
	return (uint64_t)value;
}

static const struct type *type_evaluate(struct parser *parser, const struct node *node)
{
	const struct type *type = type_void();
	struct error *error = error_new("a type is needed here");

	if (node->text && (node->kind == NODE_TYPE || node->kind == NODE_NAME) && error_drop(error))
		error = c_type_find(parser->program->types, node->text, &type);
	if (!error)
		return type;
	parser_try(parser, source_blame(&parser->program->source, node->at, error));
	return type_void();
}

static uint64_t cast_evaluate(struct parser *parser, const struct node *node)
{
	const struct type *type = type_evaluate(parser, child_of(node, 1));
	uint64_t value = constant_evaluate(parser, child_of(node, 0));

	if (!type->size || type->size > 8)
		return value;
	return number_extend(value, type->size * 8, type->is_signed);
}

static uint64_t binary_evaluate(struct parser *parser, const struct node *node)
{
	uint64_t left = constant_evaluate(parser, child_of(node, 0)), right;

	if ((node->op == OP_AND && !left) || (node->op == OP_OR && left))
		return left != 0;
	right = constant_evaluate(parser, child_of(node, 1));
	if (!right && (node->op == OP_DIVIDE || node->op == OP_REMAINDER))
		parser_fail(parser, node->at, "this divides by 0");
	return constants_apply(node->op, true, left, right);
}

static uint64_t constant_evaluate(struct parser *parser, const struct node *node)
{
	const struct node *first = child_find(node, 0);

	if (node->kind == NODE_NUMBER)
		return node->number;
	if (node->kind == NODE_NAME)
		return name_evaluate(parser, node);
	if (node->kind == NODE_BINARY)
		return binary_evaluate(parser, node);
	if (node->kind == NODE_CAST)
		return cast_evaluate(parser, node);
	if (first && node->kind == NODE_CONDITIONAL)
		return constant_evaluate(parser,
					 child_of(node, constant_evaluate(parser, first) ? 1 : 2));
	if (first && node->kind == NODE_CALL && text_equal(node->text, "sizeof"))
		return type_evaluate(parser, first)->size;
	if (first && node->op == OP_NOT)
		return !constant_evaluate(parser, first);
	if (first && node->op == OP_INVERT)
		return ~constant_evaluate(parser, first);
	if (first && node->op == OP_NEGATE)
		return -constant_evaluate(parser, first);
	parser_fail(parser, node->at, "a constant number is needed here");
	return 0;
}

uint64_t constant_parse(struct parser *parser)
{
	const struct node *node = expression_parse(parser);

	return parser->error ? 0 : constant_evaluate(parser, node);
}
