/* Blocks, loops and the other statements. */
#include "parser.h"

/* An "else if" is a level of the tree, but none of nesting. */
struct node *if_parse(struct parser *parser)
{
	node_list chain = { 0 };
	struct node *node;
	bool has_else;

	do {
		node = node_here(parser, NODE_CONDITIONAL);
		vector_push(parser->program->arena, &chain, node);
		parser_expect(parser, "if");

		child_add(parser, node, expression_parse(parser));
		child_add(parser, node, block_parse(parser));
		has_else = parser_accept(parser, "else");
	} while (has_else && parser_at(parser, "if"));
	node = has_else ? block_parse(parser) : node_here(parser, NODE_BLOCK);
	while (chain.count)
		node = child_add(parser, chain.items[--chain.count], node);
	return node;
}

static struct node *variable_parse(struct parser *parser)
{
	struct node *node = node_here(parser, NODE_VARIABLE, .text = parser->token.text);

	if (parser->token.kind != TOKEN_VARIABLE)
		parser_expected(parser, "a variable, such as $x");
	parser_advance(parser);
	return node;
}

/* These three get the statement's node, and start after its keyword. */
static void while_parse(struct parser *parser, struct node *node)
{
	child_add(parser, node, expression_parse(parser));
	child_add(parser, node, block_parse(parser));
}

static void for_parse(struct parser *parser, struct node *node)
{
	bool has_bracket = parser_accept(parser, "(");

	child_add(parser, node, variable_parse(parser));
	if (parser_at(parser, "=")) {
		parser_expected(parser, "':'");
		error_hint(parser->error, "a loop is written: for ($i : 0..10) { ... }");
	}
	parser_expect(parser, ":");
	child_add(parser, node, expression_parse(parser));
	if (parser_accept(parser, "..")) {
		node->kind = NODE_FOR_RANGE;
		child_add(parser, node, expression_parse(parser));
	}
	if (has_bracket)
		parser_expect(parser, ")");
	child_add(parser, node, block_parse(parser));
}

static void let_parse(struct parser *parser, struct node *node)
{
	struct node *type;

	child_add(parser, node, variable_parse(parser));
	type = parser_accept(parser, ":") ? type_node_parse(parser) : NULL;
	if (parser_accept(parser, "="))
		child_add(parser, node, expression_parse(parser));
	if (type)
		node_adopt(parser->program, node, type);
}

/* Nothing takes the value of a probe, so "return VALUE" is "{ VALUE; return }". */
static void return_parse(struct parser *parser, struct node *node)
{
	if (parser_at(parser, ";") || parser_at(parser, "}"))
		return;
	node->kind = NODE_BLOCK;
	child_add(parser, node, expression_parse(parser));
	child_add(parser, node, node_new(parser->program, NODE_RETURN, node->at));
}

/* "_ = VALUE" says that the value is not wanted. */
static struct node *discard_parse(struct parser *parser)
{
	parser_expect(parser, "_");
	parser_expect(parser, "=");
	return expression_parse(parser);
}

static struct node *statement_parse(struct parser *parser)
{
	static const struct {
		const char *word;
		enum node_kind kind;
		void (*rest_parse)(struct parser *parser, struct node *node);
	} keywords[] = {
		{ "while", NODE_WHILE, while_parse },
		{ "unroll", NODE_UNROLL, while_parse },
		{ "for", NODE_FOR_MAP, for_parse },
		{ "let", NODE_LET, let_parse },
		{ "break", NODE_BREAK },
		{ "continue", NODE_CONTINUE },
		{ "return", NODE_RETURN, return_parse },
	};

	if (parser_at(parser, "if"))
		return if_parse(parser);
	if (parser_at(parser, "{"))
		return block_parse(parser);
	if (parser_at(parser, "_") && token_is(parser_peek(parser, 1), "="))
		return discard_parse(parser);
	for (size_t i = 0; i < ARRAY_COUNT(keywords); i++) {
		if (parser_at(parser, keywords[i].word)) {
			struct node *node = node_here(parser, keywords[i].kind);

			parser_advance(parser);
			if (keywords[i].rest_parse)
				keywords[i].rest_parse(parser, node);
			return node;
		}
	}
	return expression_parse(parser);
}

static bool ends_in_block(const struct node *node)
{
	return (node->kind >= NODE_BLOCK && node->kind <= NODE_FOR_MAP) ||
	       (node->kind == NODE_CONDITIONAL && child_of(node, 1)->kind == NODE_BLOCK);
}

struct node *block_parse(struct parser *parser)
{
	struct node *block = node_here(parser, NODE_BLOCK);
	bool in_predicate = parser->in_predicate;

	parser_descend(parser);
	parser_expect(parser, "{");
	parser->in_predicate = false;
	while (!parser_at(parser, "}") && parser->token.kind != TOKEN_END) {
		block->yields = !parser_accept(parser, ";");
		if (!block->yields)
			continue;
		child_add(parser, block, statement_parse(parser));
		if (!parser_at(parser, ";") && !parser_at(parser, "}") &&
		    !ends_in_block(child_last(block)))
			parser_expected(parser, "';' or '}'");
	}
	parser->in_predicate = in_predicate;
	parser->depth--;
	parser_expect(parser, "}");
	return block;
}
