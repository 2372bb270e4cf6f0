/* Blocks, loops and the other statements. */
#include "parser.h"

static struct node *node_here(struct parser *parser, enum node_kind kind)
{
	return node_new(parser->program, kind, parser->token.at);
}

static struct error *child_parse(struct parser *parser, struct node *parent,
				 struct error *(*parse)(struct parser *, struct node **))
{
	struct node *child;

	TRY(parse(parser, &child));
	return node_limits_check(parser->program, node_adopt(parser->program, parent, child));
}

/* An "else if" is a level of the tree, but none of nesting. */
struct error *if_parse(struct parser *parser, struct node **node)
{
	node_list chain = { 0 };
	bool has_more = true;

	while (has_more && token_is(&parser->token, "if")) {
		*node = *vector_push(parser->program->arena, &chain,
				     node_here(parser, NODE_CHOICE));
		TRY(parser_advance(parser) ?: parser_accept(parser, "comptime", &has_more));
		TRY(child_parse(parser, *node, expression_parse)
			    ?: child_parse(parser, *node, block_parse));
		TRY(parser_accept(parser, "else", &has_more));
	}
	*node = node_here(parser, NODE_BLOCK);
	TRY(has_more ? block_parse(parser, node) : NULL);
	while (chain.count) {
		*node = node_adopt(parser->program, chain.items[--chain.count], *node);
		TRY(node_limits_check(parser->program, *node));
	}
	return NULL;
}

static struct error *variable_parse(struct parser *parser, struct node **node)
{
	if (parser->token.kind != TOKEN_VARIABLE)
		return parser_error(parser, "a variable, such as $x");
	*node = node_here(parser, NODE_VARIABLE);
	(*node)->text = parser->token.text;
	return parser_advance(parser);
}

static struct error *for_parse(struct parser *parser, struct node *node)
{
	bool has_bracket, is_range;

	TRY(parser_accept(parser, "(", &has_bracket));
	TRY(child_parse(parser, node, variable_parse));
	if (token_is(&parser->token, "="))
		return error_hint(parser_error(parser, "':'"),
				  "a loop is written: for ($i : 0..10) { ... }");
	TRY(parser_expect(parser, ":") ?: child_parse(parser, node, expression_parse));
	TRY(parser_accept(parser, "..", &is_range));
	node->kind = is_range ? NODE_FOR_RANGE : NODE_FOR_MAP;
	TRY(is_range ? child_parse(parser, node, expression_parse) : NULL);
	TRY(has_bracket ? parser_expect(parser, ")") : NULL);
	return child_parse(parser, node, block_parse);
}

static struct error *let_parse(struct parser *parser, struct node *node)
{
	struct node *type = NULL;
	bool has_type, has_value;

	TRY(child_parse(parser, node, variable_parse) ?: parser_accept(parser, ":", &has_type));
	TRY(has_type ? type_node_parse(parser, &type) : NULL);
	TRY(parser_accept(parser, "=", &has_value));
	TRY(has_value ? child_parse(parser, node, expression_parse) : NULL);
	if (type)
		node_adopt(parser->program, node, type);
	return NULL;
}

static struct error *statement_parse(struct parser *parser, struct node **node)
{
	static const struct {
		const char *word;
		enum node_kind kind;
	} keywords[] = { { "while", NODE_WHILE },  { "unroll", NODE_UNROLL },
			 { "for", NODE_FOR_MAP },  { "let", NODE_LET },
			 { "break", NODE_BREAK },  { "continue", NODE_CONTINUE },
			 { "return", NODE_RETURN } };

	if (token_is(&parser->token, "if"))
		return if_parse(parser, node);
	if (token_is(&parser->token, "{"))
		return block_parse(parser, node);
	for (size_t i = 0; i < ARRAY_COUNT(keywords); i++) {
		if (!token_is(&parser->token, keywords[i].word))
			continue;
		*node = node_here(parser, keywords[i].kind);
		TRY(parser_advance(parser));
		if (keywords[i].kind == NODE_WHILE || keywords[i].kind == NODE_UNROLL)
			return child_parse(parser, *node, expression_parse)
				       ?: child_parse(parser, *node, block_parse);
		if (keywords[i].kind == NODE_FOR_MAP)
			return for_parse(parser, *node);
		return keywords[i].kind == NODE_LET ? let_parse(parser, *node) : NULL;
	}
	return expression_parse(parser, node);
}

static bool ends_in_block(const struct node *node)
{
	return (node->kind >= NODE_BLOCK && node->kind <= NODE_FOR_MAP) ||
	       (node->kind == NODE_CHOICE && child_of(node, 1)->kind == NODE_BLOCK);
}

struct error *block_parse(struct parser *parser, struct node **node)
{
	bool in_predicate = parser->in_predicate, is_ended;

	*node = node_here(parser, NODE_BLOCK);
	TRY(parser_descend(parser) ?: parser_expect(parser, "{"));
	parser->in_predicate = false;
	while (!token_is(&parser->token, "}")) {
		TRY(parser_accept(parser, ";", &is_ended));
		(*node)->yields = !is_ended;
		if (is_ended)
			continue;
		if (parser->token.kind == TOKEN_END)
			return parser_error(parser, "'}'");
		TRY(child_parse(parser, *node, statement_parse));
		if (!token_is(&parser->token, ";") && !token_is(&parser->token, "}") &&
		    !ends_in_block(child_of(*node, (*node)->children.count - 1)))
			return parser_error(parser, "';' or '}'");
	}
	parser->in_predicate = in_predicate;
	parser->depth--;
	return parser_advance(parser);
}
