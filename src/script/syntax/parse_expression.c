/* Expressions, by precedence climbing. */
#include "parser.h"

#include "ftctl/base/text.h"

static const struct infix {
	const char *text;
	enum operation op;
	int precedence;
} infixes[] = {
	{ "||", OP_OR, 1 },	     { "&&", OP_AND, 2 },      { "|", OP_BIT_OR, 3 },
	{ "^", OP_BIT_XOR, 4 },	     { "&", OP_BIT_AND, 5 },   { "==", OP_EQUAL, 6 },
	{ "!=", OP_UNEQUAL, 6 },     { "<", OP_LESS, 7 },      { "<=", OP_AT_MOST, 7 },
	{ ">", OP_GREATER, 7 },	     { ">=", OP_AT_LEAST, 7 }, { "<<", OP_SHIFT_LEFT, 8 },
	{ ">>", OP_SHIFT_RIGHT, 8 }, { "+", OP_ADD, 9 },       { "-", OP_SUBTRACT, 9 },
	{ "*", OP_MULTIPLY, 10 },    { "/", OP_DIVIDE, 10 },   { "%", OP_REMAINDER, 10 },
};

static struct node *unary_parse(struct parser *parser);

static struct node *node_around(struct parser *parser, enum node_kind kind, struct node *child)
{
	return node_adopt(parser->program, node_here(parser, kind), child);
}

/* Adds the items to the node, and says whether a comma follows the last. Here a '/' divides. */
static bool list_parse(struct parser *parser, struct node *node, const char *close)
{
	bool in_predicate = parser->in_predicate, has_comma = true;

	parser->in_predicate = false;
	while (has_comma && !parser_at(parser, close)) {
		bool is_type = node->kind == NODE_CALL && token_starts_type(&parser->token);

		/* A member may be called u64. */
		if (is_type && (!node->children.count || !text_equal(node->text, "offsetof")))
			node_adopt(parser->program, node, type_node_parse(parser));
		else
			node_adopt(parser->program, node, expression_parse(parser));
		has_comma = parser_accept(parser, ",");
	}
	parser->in_predicate = in_predicate;
	if (!parser_accept(parser, close))
		parser_expected(parser, *close == ')' ? "',' or ')'" : "',' or ']'");
	return has_comma;
}

struct record_field {
	struct token name;
	struct node *value;
	size_t position;
};

static int field_compare(const void *left, const void *right)
{
	const struct record_field *a = left, *b = right;

	return strcmp(a->name.text, b->name.text) ?: THREE_WAY(a->position, b->position);
}

/* "(b = 1, a = 2)" is a tuple with names. It is sorted, so that it equals "(a = 2, b = 1)". */
static struct node *record_parse(struct parser *parser, struct node *node)
{
	struct arena *arena = parser->program->arena;
	VECTOR(struct record_field) fields = { 0 };
	bool in_predicate = parser->in_predicate;
	size_t *order;

	parser->in_predicate = false;
	do {
		struct record_field field = { parser->token, .position = fields.count };

		if (field.name.kind != TOKEN_NAME)
			parser_expected(parser, "a field's name");
		parser_advance(parser);
		parser_expect(parser, "=");
		field.value = expression_parse(parser);
		vector_push(arena, &fields, field);
	} while (parser_accept(parser, ",") && !parser_at(parser, ")"));
	parser->in_predicate = in_predicate;
	parser_expect(parser, ")");
	vector_sort(&fields, field_compare);
	node->type.names = arena_alloc(arena, fields.count * sizeof(*node->type.names));
	node->type.order = order = arena_alloc(arena, fields.count * sizeof(*order));
	for (size_t i = 0; i < fields.count; i++) {
		const struct record_field *field = &fields.items[i];

		if (i && text_equal(node->type.names[i - 1], field->name.text))
			parser_fail(parser, field->name.at, "this record has a field %s already",
				    field->name.text);
		node->type.names[i] = field->name.text;
		order[field->position] = i;
		node_adopt(parser->program, node, field->value);
	}
	return node;
}

/* Only a name that looks like one of the kernel's is looked up, as that reads its BTF. */
static bool name_is_typedef(struct c_types *types, const char *name)
{
	const char *suffix = strrchr(name, '_');
	const struct type *type;

	if (map_get(&types->typedefs, name))
		return true;
	return (text_after(name, "__") || (suffix && text_equal(suffix, "_t"))) &&
	       !error_drop(c_type_find(types, name, &type));
}

/*
 * A name that is no keyword is taken for a type before "*)", or before ")" and an operand. Only the
 * name tells "(pid_t)-1" from "(pid)-1".
 */
static bool cast_follows(struct parser *parser)
{
	const struct token *second, *third;

	if (token_starts_type(&parser->token))
		return true;
	if (parser->token.kind != TOKEN_NAME)
		return false;
	second = parser_peek(parser, 1);
	third = parser_peek(parser, 2);
	if (token_is(second, "["))
		return token_is(&parser->token, "string");
	if (token_is(second, "*"))
		return token_is(third, ")") || token_is(third, "*");
	if (!token_is(second, ")") || third->kind == TOKEN_END)
		return false;
	if (third->kind != TOKEN_PUNCTUATOR || word_is_among(third->text, "( ~ !"))
		return true;
	return word_is_among(third->text, "- * &") &&
	       name_is_typedef(parser->program->types, parser->token.text);
}

/* A cast, a tuple, a record, or an expression in brackets. */
static struct node *bracket_parse(struct parser *parser)
{
	struct node *node = node_here(parser, NODE_TUPLE);

	parser_expect(parser, "(");
	if (parser->token.kind == TOKEN_NAME && token_is(parser_peek(parser, 1), "="))
		return record_parse(parser, node);
	if (cast_follows(parser)) {
		struct node *type = type_node_parse(parser);

		node->kind = NODE_CAST;
		parser_expect(parser, ")");
		return node_adopt_two(parser->program, node, unary_parse(parser), type);
	}
	if (parser_at(parser, ")"))
		parser_expected(parser, "a value");
	if (!list_parse(parser, node, ")") && node->children.count == 1)
		return child_of(node, 0);
	return node;
}

static struct node *primary_parse(struct parser *parser)
{
	static const enum node_kind kinds[TOKEN_PUNCTUATOR + 1] = {
		[TOKEN_NAME] = NODE_NAME,	    [TOKEN_NUMBER] = NODE_NUMBER,
		[TOKEN_STRING] = NODE_STRING,	    [TOKEN_VARIABLE] = NODE_VARIABLE,
		[TOKEN_PARAMETER] = NODE_PARAMETER, [TOKEN_MAP] = NODE_MAP
	};
	const struct token *token = &parser->token;
	struct node *node;

	if (parser_at(parser, "("))
		return bracket_parse(parser);
	if (parser_at(parser, "{"))
		return block_parse(parser);
	if (parser_at(parser, "if"))
		return if_parse(parser);
	if (token->kind == TOKEN_END || token->kind == TOKEN_PUNCTUATOR)
		parser_expected(parser, "a value");
	node = node_here(parser, kinds[token->kind], .text = token->text, .number = token->number);
	parser_advance(parser);
	if (node->kind == NODE_NAME && parser_accept(parser, "(")) {
		node->kind = NODE_CALL;
		list_parse(parser, node, ")");
	} else if (node->kind == NODE_MAP && parser_accept(parser, "[")) {
		if (parser_at(parser, "]"))
			parser_expected(parser, "a key");
		list_parse(parser, node, "]");
	}
	return node;
}

/* "++x" is "x += 1". */
static struct node *increment_make(struct program *program, struct token token, struct node *target)
{
	enum operation op = token_is(&token, "++") ? OP_ADD : OP_SUBTRACT;

	return node_adopt_two(program, node_new(program, NODE_ASSIGN, token.at, .op = op), target,
			      node_new(program, NODE_NUMBER, token.at, .number = 1));
}

static struct node *postfix_parse(struct parser *parser, struct node *node)
{
	for (;;) {
		parser_try(parser, node_limits_check(parser->program, node));
		if (parser_accept(parser, "->") || parser_accept(parser, ".")) {
			if (parser->token.kind != TOKEN_NAME && parser->token.kind != TOKEN_NUMBER)
				parser_expected(parser, "a member's name");
			node = node_around(parser, NODE_MEMBER, node);
			node->number = parser->token.number;
			node->text = parser_advance(parser).text;
		} else if (parser_at(parser, "[")) {
			node = node_around(parser, NODE_INDEX, node);
			parser_advance(parser);
			list_parse(parser, node, "]");
			if (node->children.count != 2)
				parser_fail(parser, node->at, "an array takes one index");
		} else if (parser_at(parser, "++") || parser_at(parser, "--")) {
			node = increment_make(parser->program, parser_advance(parser), node);
			node->yields = true;
		} else {
			return node;
		}
	}
}

static enum operation prefix_find(const struct token *token)
{
	static const char *const prefixes[] = { [OP_NOT] = "!",
						[OP_INVERT] = "~",
						[OP_NEGATE] = "-",
						[OP_DEREFERENCE] = "*",
						[OP_ADDRESS] = "&" };

	for (enum operation op = OP_NOT; op <= OP_ADDRESS; op++)
		if (token_is(token, prefixes[op]))
			return op;
	return OP_NONE;
}

static struct node *unary_parse(struct parser *parser)
{
	struct token token = parser->token;
	struct node *node;

	parser_descend(parser);
	if (parser_accept(parser, "comptime")) {
		node = node_new(parser->program, NODE_CALL, token.at, .text = token.text);
		node_adopt(parser->program, node, unary_parse(parser));
	} else if (parser_accept(parser, "++") || parser_accept(parser, "--")) {
		node = increment_make(parser->program, token, unary_parse(parser));
	} else if (prefix_find(&parser->token)) {
		node = node_here(parser, NODE_UNARY, .op = prefix_find(&token));
		parser_advance(parser);
		node_adopt(parser->program, node, unary_parse(parser));
	} else {
		node = postfix_parse(parser, primary_parse(parser));
	}
	parser->depth--;
	return node;
}

/* The operator that the token is, with `suffix` after it; or OP_NONE, with a precedence of 0. */
static struct infix infix_find(const struct token *token, const char *suffix)
{
	for (size_t i = 0; token->kind == TOKEN_PUNCTUATOR && i < ARRAY_COUNT(infixes); i++) {
		const char *rest = text_after(token->text, infixes[i].text);

		if (rest && text_equal(rest, suffix))
			return infixes[i];
	}
	return (struct infix){ 0 };
}

static struct node *binary_parse(struct parser *parser, int least_precedence)
{
	struct node *node = unary_parse(parser);
	struct infix infix;

	while ((infix = infix_find(&parser->token, "")).precedence >= least_precedence) {
		const struct token *next = parser_peek(parser, 1);

		if (parser->in_predicate && infix.op == OP_DIVIDE &&
		    (token_is(next, "{") || next->kind == TOKEN_END))
			break;
		node = node_around(parser, NODE_BINARY, node);
		node->op = infix.op;
		parser_advance(parser);
		child_add(parser, node, binary_parse(parser, infix.precedence + 1));
	}
	return node;
}

/* Conditionals and assignments bind the least, and from the right. */
struct node *expression_parse(struct parser *parser)
{
	struct node *node = binary_parse(parser, 1);
	enum operation update = infix_find(&parser->token, "=").op;
	bool is_conditional = parser_at(parser, "?");

	if (!is_conditional && !update && !parser_at(parser, "="))
		return node;
	node = node_around(parser, is_conditional ? NODE_CONDITIONAL : NODE_ASSIGN, node);
	node->op = update;
	parser_descend(parser);
	parser_advance(parser);
	/* As in bpftrace, "a ?: b" works `a` out twice. */
	if (is_conditional && parser_at(parser, ":"))
		child_add(parser, node, node_copy(parser->program, child_of(node, 0)));
	else
		node_adopt(parser->program, node, expression_parse(parser));
	if (is_conditional) {
		parser_expect(parser, ":");
		node_adopt(parser->program, node, expression_parse(parser));
	}
	parser->depth--;
	return node;
}
