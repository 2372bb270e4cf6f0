/*
 * Parses a filter by recursive descent:
 *
 *   or            and { "||" and }
 *   and           term { "&&" term }
 *   term          "!" term  |  "(" or ")"  |  comparison
 *   comparison    OPERAND SYMBOL LITERAL
 *
 * An operand is kept as text, and may have brackets and arrows of its own. In
 * (((struct page *)arg1)->flags & 4) the first bracket groups, as it is still open at the "&".
 */
#include "ftctl/base/text.h"
#include "ftctl/event/filter.h"

#define LENGTH_LIMIT 4095
#define DEPTH_LIMIT 64
/* Saved text has the kernel's names for its operands, and may have more blanks and brackets. */
#define SAVED_GROWTH 16

static const char *const symbols[] = {
	[COMPARE_EQUAL] = "==",	   [COMPARE_UNEQUAL] = "!=", [COMPARE_AT_MOST] = "<=",
	[COMPARE_AT_LEAST] = ">=", [COMPARE_LESS] = "<",     [COMPARE_GREATER] = ">",
	[COMPARE_ANY_BITS] = "&",  [COMPARE_GLOB] = "~",
};

struct parser {
	struct arena *arena;
	const char *source;
	const char *at;
	int levels_left;
	bool is_saved;
};

static struct error *or_parse(struct parser *parser, struct filter **filter);

const char *comparison_symbol(enum comparison comparison)
{
	return symbols[comparison];
}

struct filter *filter_or(struct arena *arena, struct filter *left, struct filter *right)
{
	return left && right ? arena_init(arena, struct filter, FILTER_OR, left, right) : NULL;
}

struct filter *filter_and(struct arena *arena, struct filter *left, struct filter *right)
{
	if (!left || !right)
		return left ?: right;
	return arena_init(arena, struct filter, FILTER_AND, left, right);
}

static returns_error struct error *syntax_error(const struct parser *parser, const char *expected)
{
	return error_at(error_new("the filter needs %s here", expected), parser->source,
			parser->at - parser->source);
}

static bool starts_operator(const char *start, const char *at)
{
	return strchr("=!<&~|", *at) || (*at == '>' && (at == start || at[-1] != '-'));
}

/* An operand ends at an operator, or at a bracket that it did not open. */
static const char *operand_end(const char *start, int *open)
{
	const char *at = start;

	for (*open = 0; !starts_operator(start, at) && (*at != ')' || *open); at++)
		if (*at == '(' || *at == ')')
			*open += *at == '(' ? 1 : -1;
	return at;
}

/* A word, or flags as in "A | B", in brackets or not. The literal has them as "A|B". */
static struct error *words_parse(struct parser *parser, struct filter *node)
{
	bool has_brackets = token_take(&parser->at, "(");
	string_list words = { 0 };

	do {
		size_t length;

		parser->at = text_skip_blanks(parser->at);
		length = strcspn(parser->at, BLANKS "()&|=<>!\"'");
		if (!length)
			return syntax_error(parser, "a number or a quoted text");
		vector_push(parser->arena, &words,
			    arena_strndup(parser->arena, parser->at, length));
		parser->at += length;
	} while (!text_after(text_skip_blanks(parser->at), "||") && token_take(&parser->at, "|"));
	if (has_brackets && !token_take(&parser->at, ")"))
		return syntax_error(parser, "| or )");
	node->literal = text_join(parser->arena, &words, "|");
	return NULL;
}

static struct error *literal_parse(struct parser *parser, struct filter *node)
{
	const char *start = parser->at = text_skip_blanks(parser->at), *end;

	node->literal_column = start - parser->source;
	node->is_quoted = *start == '"' || *start == '\'';
	if (node->is_quoted) {
		end = strchr(start + 1, *start);
		if (!end)
			return syntax_error(parser, "a closing quote for the text that starts");
		node->literal = arena_strndup(parser->arena, start + 1, end - start - 1);
		if (strchr(node->literal, '\n'))
			return syntax_error(parser, "a text without a line break");
		parser->at = end + 1;
		return NULL;
	}
	if (text_after(start, "\u201c") || text_after(start, "\u2018"))
		return syntax_error(parser, "straight quotes in place of the curly ones");
	return words_parse(parser, node);
}

static struct error *comparison_parse(struct parser *parser, struct filter **filter)
{
	struct filter *node = *filter = arena_init(parser->arena, struct filter, FILTER_COMPARE);
	int open;
	const char *end = operand_end(parser->at, &open);

	node->is_raw = parser->is_saved;
	node->operand_column = parser->at - parser->source;
	node->operand = text_trim(parser->arena,
				  arena_strndup(parser->arena, parser->at, end - parser->at));
	if (!*node->operand)
		return syntax_error(parser, "a field");
	parser->at = end;
	if (text_after(end, "!~")) {
		parser->at++;
		*filter = arena_init(parser->arena, struct filter, FILTER_NOT, node);
	}
	for (size_t i = 0; i < ARRAY_COUNT(symbols) && !text_after(end, "&&"); i++) {
		if (token_take(&parser->at, symbols[i])) {
			node->comparison = (enum comparison)i;
			return literal_parse(parser, node);
		}
	}
	return syntax_error(parser, "one of == != < <= > >= & ~");
}

static struct error *term_parse(struct parser *parser, struct filter **filter)
{
	bool negated = token_take(&parser->at, "!");
	int open;

	/* A bracket that is still open at the first operator groups; any other is a cast's. */
	operand_end(parser->at, &open);
	if (!negated && (*parser->at != '(' || !open))
		return comparison_parse(parser, filter);
	if (!parser->levels_left--)
		return syntax_error(parser, "less nesting");
	if (negated) {
		TRY(term_parse(parser, filter));
		*filter = arena_init(parser->arena, struct filter, FILTER_NOT, *filter);
	} else {
		parser->at++;
		TRY(or_parse(parser, filter));
		if (!token_take(&parser->at, ")"))
			return syntax_error(parser, "&&, || or )");
	}
	parser->levels_left++;
	return NULL;
}

static struct error *and_parse(struct parser *parser, struct filter **filter)
{
	struct filter *right = NULL;

	TRY(term_parse(parser, filter));
	while (token_take(&parser->at, "&&")) {
		TRY(term_parse(parser, &right));
		*filter = arena_init(parser->arena, struct filter, FILTER_AND, *filter, right);
	}
	return NULL;
}

static struct error *or_parse(struct parser *parser, struct filter **filter)
{
	struct filter *right = NULL;

	TRY(and_parse(parser, filter));
	while (token_take(&parser->at, "||")) {
		TRY(and_parse(parser, &right));
		*filter = arena_init(parser->arena, struct filter, FILTER_OR, *filter, right);
	}
	return NULL;
}

static struct error *whole_parse(struct parser *parser, size_t length_limit, struct filter **filter)
{
	if (strlen(parser->at) > length_limit)
		return error_new("a filter may have at most %zu characters", length_limit);
	TRY(or_parse(parser, filter));
	parser->at = text_skip_blanks(parser->at);
	return *parser->at ? syntax_error(parser, "&&, || or its end") : NULL;
}

struct error *filter_parse(struct arena *arena, const char *source, size_t start,
			   struct filter **filter)
{
	assert(start <= strlen(source));
	return whole_parse(&(struct parser){ arena, source, source + start, DEPTH_LIMIT },
			   LENGTH_LIMIT, filter);
}

struct error *filter_text_parse(struct arena *arena, const char *text, struct filter **filter)
{
	return whole_parse(&(struct parser){ arena, text, text, DEPTH_LIMIT * SAVED_GROWTH, true },
			   LENGTH_LIMIT * SAVED_GROWTH, filter);
}
