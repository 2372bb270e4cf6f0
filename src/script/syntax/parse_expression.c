/* A Pratt parser. */
#include "parser.h"

#include <string.h>

#include "ftctl/base/text.h"

static const struct infix {
	const char *sign;
	enum operation op;
	int rank;
} infixes[] = {
	{ "||", OP_OR, 1 },	  { "&&", OP_AND, 2 },	    { "|", OP_BIT_OR, 3 },
	{ "^", OP_BIT_XOR, 4 },	  { "&", OP_BIT_AND, 5 },   { "==", OP_EQUAL, 6 },
	{ "!=", OP_UNEQUAL, 6 },  { "<", OP_LESS, 7 },	    { "<=", OP_AT_MOST, 7 },
	{ ">", OP_GREATER, 7 },	  { ">=", OP_AT_LEAST, 7 }, { "<<", OP_LEFT, 8 },
	{ ">>", OP_RIGHT, 8 },	  { "+", OP_ADD, 9 },	    { "-", OP_SUBTRACT, 9 },
	{ "*", OP_MULTIPLY, 10 }, { "/", OP_DIVIDE, 10 },   { "%", OP_REMAINDER, 10 },
};

static struct error *unary_parse(struct parser *parser, struct node **node);

static struct node *node_around(struct parser *parser, enum node_kind kind, struct node *child)
{
	return node_adopt(parser->program, node_new(parser->program, kind, parser->token.at),
			  child);
}

/* Within brackets a '/' always divides. */
static struct error *list_parse(struct parser *parser, struct node *node, const char *close)
{
	bool in_predicate = parser->in_predicate, has_more = true;
	struct node *item;

	parser->in_predicate = false;
	while (has_more && !token_is(&parser->token, close)) {
		TRY(expression_parse(parser, &item) ?: parser_accept(parser, ",", &has_more));
		node_adopt(parser->program, node, item);
		node->yields = has_more;
	}
	parser->in_predicate = in_predicate;
	return token_is(&parser->token, close)
		       ? parser_advance(parser)
		       : parser_error(parser, *close == ')' ? "',' or ')'" : "',' or ']'");
}

struct error *type_node_parse(struct parser *parser, struct node **node)
{
	struct node *operand;

	*node = node_new(parser->program, NODE_TYPE, parser->token.at);
	if (!token_is(&parser->token, "typeof"))
		return type_text_parse(parser, &(*node)->text);
	TRY(parser_descend(parser) ?: parser_advance(parser) ?: parser_expect(parser, "("));
	TRY(token_starts_type(&parser->token) ? type_node_parse(parser, &operand)
					      : expression_parse(parser, &operand));
	node_adopt(parser->program, *node, operand);
	parser->depth--;
	return parser_expect(parser, ")");
}

/* The first argument of sizeof() and offsetof() may be a type. */
static struct error *call_parse(struct parser *parser, struct node *node)
{
	struct node *type;
	bool has_comma;

	node->kind = NODE_CALL;
	TRY(parser_advance(parser));
	if ((text_equal(node->text, "sizeof") || text_equal(node->text, "offsetof")) &&
	    token_starts_type(&parser->token)) {
		TRY(type_node_parse(parser, &type) ?: parser_accept(parser, ",", &has_comma));
		node_adopt(parser->program, node, type);
	}
	return list_parse(parser, node, ")");
}

/* A name that is no keyword is taken for a type before "*)", or before ")" and an operand. */
static struct error *cast_detect(struct parser *parser, bool *is_cast)
{
	const struct token *second, *third;

	*is_cast = token_starts_type(&parser->token);
	if (*is_cast || parser->token.kind != TOKEN_NAME)
		return NULL;
	TRY(parser_peek(parser, 1, &second) ?: parser_peek(parser, 2, &third));
	if (token_is(second, "*"))
		*is_cast = token_is(third, ")") || token_is(third, "*");
	else if (token_is(second, ")"))
		*is_cast = third->kind != TOKEN_END &&
			   (third->kind != TOKEN_SIGN || token_is(third, "("));
	return NULL;
}

static struct error *bracket_parse(struct parser *parser, struct node **node)
{
	struct node *operand, *type;
	bool is_cast;

	*node = node_new(parser->program, NODE_TUPLE, parser->token.at);
	TRY(parser_advance(parser) ?: cast_detect(parser, &is_cast));
	if (is_cast) {
		(*node)->kind = NODE_CAST;
		TRY(type_node_parse(parser, &type) ?: parser_expect(parser, ")") ?: unary_parse(parser, &operand));
		node_adopt(parser->program, node_adopt(parser->program, *node, operand), type);
		return NULL;
	}
	if (token_is(&parser->token, ")"))
		return parser_error(parser, "a value");
	TRY(list_parse(parser, *node, ")"));
	if ((*node)->children.count == 1 && !(*node)->yields)
		*node = child_of(*node, 0);
	return NULL;
}

static struct error *primary_parse(struct parser *parser, struct node **node)
{
	static const enum node_kind kinds[] = {
		[TOKEN_NAME] = NODE_NAME,	    [TOKEN_NUMBER] = NODE_NUMBER,
		[TOKEN_STRING] = NODE_STRING,	    [TOKEN_VARIABLE] = NODE_VARIABLE,
		[TOKEN_PARAMETER] = NODE_PARAMETER, [TOKEN_MAP] = NODE_MAP
	};
	struct token token = parser->token;

	if (token_is(&token, "("))
		return bracket_parse(parser, node);
	if (token_is(&token, "{"))
		return block_parse(parser, node);
	if (token_is(&token, "if"))
		return if_parse(parser, node);
	if (token.kind == TOKEN_END || token.kind == TOKEN_SIGN)
		return parser_error(parser, "a value");
	*node = node_new(parser->program, kinds[token.kind], token.at);
	(*node)->text = token.text;
	(*node)->number = token.number;
	TRY(parser_advance(parser));
	if (token.kind == TOKEN_NAME && token_is(&parser->token, "("))
		return call_parse(parser, *node);
	if (token.kind != TOKEN_MAP || !token_is(&parser->token, "["))
		return NULL;
	TRY(parser_advance(parser));
	return token_is(&parser->token, "]") ? parser_error(parser, "a key")
					     : list_parse(parser, *node, "]");
}

static struct node *increment_make(struct parser *parser, const struct token *sign,
				   struct node *target)
{
	struct node *node = node_new(parser->program, NODE_ASSIGN, sign->at),
		    *one = node_new(parser->program, NODE_NUMBER, sign->at);

	one->number = 1;
	node->op = token_is(sign, "++") ? OP_ADD : OP_SUBTRACT;
	return node_adopt(parser->program, node_adopt(parser->program, node, target), one);
}

static struct error *postfix_parse(struct parser *parser, struct node **node)
{
	for (const struct token *token = &parser->token;;) {
		TRY(node_limits_check(parser->program, *node));
		if (token_is(token, "->") || token_is(token, ".")) {
			TRY(parser_advance(parser));
			if (token->kind != TOKEN_NAME && token->kind != TOKEN_NUMBER)
				return parser_error(parser, "a member's name");
			*node = node_around(parser, NODE_MEMBER, *node);
			(*node)->text = token->text;
			(*node)->number = token->number;
			TRY(parser_advance(parser));
		} else if (token_is(token, "[")) {
			*node = node_around(parser, NODE_INDEX, *node);
			TRY(parser_advance(parser) ?: list_parse(parser, *node, "]"));
			if ((*node)->children.count != 2)
				return node_error(parser->program, *node,
						  "an array takes one index");
		} else if (token_is(token, "++") || token_is(token, "--")) {
			*node = increment_make(parser, token, *node);
			(*node)->yields = true;
			TRY(parser_advance(parser));
		} else {
			return NULL;
		}
	}
}

static struct error *unary_parse(struct parser *parser, struct node **node)
{
	static const char signs[] = "!~-*";
	struct token token = parser->token;
	const char *sign =
		token.kind == TOKEN_SIGN && !token.text[1] ? strchr(signs, *token.text) : NULL;

	TRY(parser_descend(parser));
	if (token_is(&token, "&"))
		return source_error(&parser->program->source, token.at,
				    "the address of a value cannot be taken");
	if (sign || token_is(&token, "++") || token_is(&token, "--")) {
		TRY(parser_advance(parser) ?: unary_parse(parser, node));
		*node = sign ? node_around(parser, NODE_UNARY, *node)
			     : increment_make(parser, &token, *node);
		(*node)->op = sign ? (enum operation)(OP_NOT + (sign - signs)) : (*node)->op;
		(*node)->at = token.at;
	} else {
		TRY(primary_parse(parser, node) ?: postfix_parse(parser, node));
	}
	parser->depth--;
	return NULL;
}

/* With `length`, the operator is only the start of the token, as in "+=". */
static const struct infix *infix_find(const struct token *token, size_t length)
{
	for (size_t i = 0; token->kind == TOKEN_SIGN && i < ARRAY_COUNT(infixes); i++)
		if (strlen(infixes[i].sign) == length && text_after(token->text, infixes[i].sign))
			return &infixes[i];
	return NULL;
}

static struct error *binary_parse(struct parser *parser, int least_rank, struct node **node)
{
	TRY(unary_parse(parser, node));
	for (const struct infix *infix;
	     (infix = infix_find(&parser->token, strlen(parser->token.text))) &&
	     infix->rank >= least_rank;) {
		const struct token *next;
		struct node *right;

		TRY(parser_peek(parser, 1, &next));
		if (parser->in_predicate && infix->op == OP_DIVIDE &&
		    (token_is(next, "{") || next->kind == TOKEN_END))
			break;
		*node = node_around(parser, NODE_BINARY, *node);
		(*node)->op = infix->op;
		TRY(parser_advance(parser) ?: binary_parse(parser, infix->rank + 1, &right));
		TRY(node_limits_check(parser->program, node_adopt(parser->program, *node, right)));
	}
	return NULL;
}

struct error *expression_parse(struct parser *parser, struct node **node)
{
	const struct token *token = &parser->token;
	struct node *second, *third = NULL;

	TRY(binary_parse(parser, 1, node));
	if (token_is(token, "?")) {
		*node = node_around(parser, NODE_CHOICE, *node);
		TRY(parser_descend(parser) ?: parser_advance(parser) ?: expression_parse(parser, &second));
		TRY(parser_expect(parser, ":") ?: expression_parse(parser, &third));
	} else if (token->kind == TOKEN_SIGN && token->text[strlen(token->text) - 1] == '=') {
		const struct infix *infix = infix_find(token, strlen(token->text) - 1);

		*node = node_around(parser, NODE_ASSIGN, *node);
		(*node)->op = infix ? infix->op : OP_NONE;
		TRY(parser_descend(parser) ?: parser_advance(parser) ?: expression_parse(parser, &second));
	} else {
		return NULL;
	}
	node_adopt(parser->program, *node, second);
	if (third)
		node_adopt(parser->program, *node, third);
	parser->depth--;
	return NULL;
}
