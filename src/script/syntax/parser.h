/* The parser's state, and the parts of the grammar that use each other. */
#pragma once

#include "ast.h"
#include "ftctl/base/error.h"
#include "lexer.h"

struct parser {
	struct program *program;
	struct lexer lexer;
	struct token token, ahead[2]; /* the second is valid only while `ahead_count` says so */
	size_t ahead_count;
	unsigned int depth;
	bool in_predicate; /* where a '/' before a '{' divides nothing */
};

struct error *program_parse(struct program *program);

struct error *parser_advance(struct parser *parser);
/* The token `distance` after the current one: 1 or 2. */
struct error *parser_peek(struct parser *parser, size_t distance, const struct token **token);
bool token_is(const struct token *token, const char *text);
/* Moves past that sign or word, if it is there. */
struct error *parser_accept(struct parser *parser, const char *text, bool *was_there);
struct error *parser_expect(struct parser *parser, const char *text);
struct error *parser_complain(const struct parser *parser, const char *expected) returns_error;
#define parser_error(parser, expected) error_certain(parser_complain(parser, expected))
/* Counts a level of nesting, which the caller takes off again. */
struct error *parser_descend(struct parser *parser);

struct error *expression_parse(struct parser *parser, struct node **node);
struct error *block_parse(struct parser *parser, struct node **node);
struct error *if_parse(struct parser *parser, struct node **node);
/* A C type, as its text. */
bool token_starts_type(const struct token *token);
/* A NODE_TYPE, which may also be typeof(...). */
struct error *type_node_parse(struct parser *parser, struct node **node);
struct error *type_text_parse(struct parser *parser, const char **text);
/* A struct, union, enum or typedef at the top level. */
struct error *definition_parse(struct parser *parser);
