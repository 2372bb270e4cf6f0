/* Splits a script into tokens, and does the little of C's preprocessor that scripts need. */
#pragma once

#include "ftctl/base/map.h"
#include "ftctl/base/vector.h"
#include "source.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NAME,
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_VARIABLE,	  /* $name */
	TOKEN_PARAMETER,  /* $1, $# */
	TOKEN_MAP,	  /* @name */
	TOKEN_PUNCTUATOR, /* + << ( ; */
};

struct token {
	enum token_kind kind;
	const char *text; /* a string's has its escapes resolved */
	uint64_t number;
	const char *at, *end; /* in the source; for what a #define gave, where it was used */
};

struct lexer;

/* Obeys an #include: see headers.h. */
struct include_handler {
	/* Before the script's first token. */
	struct error *(*start)(struct include_handler *self, struct lexer *lexer);
	struct error *(*take)(struct include_handler *self, struct lexer *lexer);
};

struct lexer {
	struct arena *arena;
	const struct script_source *source;
	const char *at;
	struct map defines;
	VECTOR(struct token) pending; /* the next one is last */
	size_t open_conditions, expanded;
	bool follows_dot;
	struct include_handler *includes; /* or NULL */
};

void lexer_start(struct lexer *lexer, struct arena *arena, const struct script_source *source);
struct error *lexer_next(struct lexer *lexer, struct token *token);

/* Whether it is one of the `words`, which have a space between them. */
bool word_is_among(const char *word, const char *words);

/* Whether all of the text is a number as a script spells it, such as 1e6 or 10ms. */
bool literal_parse(struct arena *arena, const char *text, uint64_t *number);

/* For preprocessor.c: the next token at `at`, with no regard for '#' or #define. */
struct error *token_scan(struct lexer *lexer, struct token *token);
/* Moves past blanks and comments. Unless it `crosses_lines`, it stops at a line's end. */
struct error *blanks_skip(struct lexer *lexer, bool crosses_lines);
