/*
 * A recursive-descent parser, from tokens to the tree of ast.h.
 *
 * Its functions return nodes, and no errors. The parser keeps the first error, and from then on
 * sees only the end of the script. So every rule ends by itself, with a node that nobody will use.
 * A loop over tokens must therefore stop at TOKEN_END.
 *
 *	@bytes[comm] += args.count * 2
 *
 *	ASSIGN +
 *	    MAP @bytes
 *	        NAME comm
 *	    BINARY *
 *	        MEMBER count
 *	            NAME args
 *	        NUMBER 2
 */
#pragma once

#include "ast.h"
#include "lexer.h"

struct parser {
	struct program *program;
	struct lexer lexer;
	struct token token, ahead[2];
	size_t ahead_count;
	unsigned int depth;
	bool in_predicate; /* where a '/' before a '{' divides nothing */
	struct error *error;
	struct map *macros;
};

struct error *program_parse(struct program *program);

/* Takes the result of a call that can fail, and keeps it if it is the first error. */
void parser_try(struct parser *parser, struct error *error);
#define parser_fail(parser, at, ...)                                                               \
	parser_try(parser, source_error(&(parser)->program->source, at, __VA_ARGS__))
/* Fails with "expected WHAT, not ...". */
void parser_expected(struct parser *parser, const char *what);

/* Moves past the current token, and returns it. */
struct token parser_advance(struct parser *parser);
/* The token `distance` after the current one: 1 or 2. */
const struct token *parser_peek(struct parser *parser, size_t distance);
bool token_is(const struct token *token, const char *text);
/* Whether the current token is that punctuator or word. */
bool parser_at(const struct parser *parser, const char *text);
/* The same, and moves past it if so. */
bool parser_accept(struct parser *parser, const char *text);
void parser_expect(struct parser *parser, const char *text);
/* Counts a level of nesting, which the caller takes off `depth` again. */
void parser_descend(struct parser *parser);

/* A node that points at the current token. */
#define node_here(parser, kind, ...)                                                               \
	node_new((parser)->program, kind, (parser)->token.at, __VA_ARGS__)
/* Like node_adopt(), but fails if the tree grows too large. */
struct node *child_add(struct parser *parser, struct node *parent, struct node *child);

/* parse_expression.c */
struct node *expression_parse(struct parser *parser);

/* constant_expression.c */
uint64_t constant_parse(struct parser *parser);

/* parser.c: the items of one file. Its macros go into that map. */
struct error *items_parse(struct program *program, const struct script_source *source,
			  struct map *macros);

/* imports.c: from after the keyword. */
void import_parse(struct parser *parser);

/* parse_statement.c */
struct node *block_parse(struct parser *parser);
struct node *if_parse(struct parser *parser);

/* parse_types.c */
bool token_starts_type(const struct token *token);
/* A NODE_TYPE, which may also be typeof(...). */
struct node *type_node_parse(struct parser *parser);
/* A struct, union, enum or typedef at the top level. */
void definition_parse(struct parser *parser);
