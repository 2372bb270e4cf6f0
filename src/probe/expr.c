/*
 * A recursive-descent parser. Steps are listed in the order that they are taken, so
 * "*((struct bio *)arg1)->bi_private" is the root arg1, a cast, a member, and the element 0.
 *
 *   unary    "(" TYPE ")" unary | "*" unary | primary postfix...
 *   primary  ROOT | OFFSET "(" unary ")" | "(" unary ")"
 *   postfix  "->" NAME | "." NAME | "[" NUMBER "]" | "[" unary "]"
 */
#include "ftctl/probe/expr.h"

#include <ctype.h>

#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "words.h"

#define DEPTH_LIMIT 64
#define STEP_LIMIT 64

struct parser {
	struct arena *arena;
	struct expr *expr;
	const char *at;
	int depth;
};

static struct error *unary_parse(struct parser *parser);

static size_t column_of(const struct parser *parser)
{
	return parser->expr->start + (parser->at - parser->expr->text);
}

static struct error *syntax_error(const struct parser *parser, const char *expected)
{
	return error_at(error_new("the expression needs %s here", expected), parser->expr->source,
			column_of(parser));
}

static struct error *bracket_close(struct parser *parser)
{
	return token_take(&parser->at, ")") ? NULL : syntax_error(parser, "a )");
}

/* The length of the root that the text starts with, or 0. */
static size_t root_length(const char *text)
{
	const char *end = text + 1;
	int64_t number;

	if (text_after(text, "\\\"")) {
		end = strchr(text + 2, '"');
		return end ? end + 1 - text : 0;
	}
	if (*text == '\\')
		return number_scan(&end, &number) ? end - text : 0;
	if (*text == '@') {
		end += text_identifier_length(end);
		if (*end == '+' || *end == '-' || end == text + 1)
			number_scan(&end, &number);
		return end > text + 1 ? end - text : 0;
	}
	if (*text == '$' || *text == '%')
		return text_identifier_length(end) ? 1 + text_identifier_length(end) : 0;
	return text_identifier_length(text);
}

/* "(u32)x" and "(struct bio *)x" are casts, as an operand follows; "(x)->y" is none. */
static const char *cast_end(const char *open)
{
	const char *close = open + 1 + strcspn(open + 1, "()"), *next;

	if (*close != ')' || !text_identifier_length(text_skip_blanks(open + 1)))
		return NULL;
	next = text_skip_blanks(close + 1);
	if (text_after(next, "->") || !*next)
		return NULL;
	return strchr("(*+-$%@\\_", *next) || isalnum((unsigned char)*next) ? close : NULL;
}

/* "+8(", "-u0x10(" and, as the objtrace patch writes it, "0x28(". */
static bool offset_take(struct parser *parser, struct expr_step *step)
{
	const char *at = parser->at;
	bool back = *at == '-';

	at += back || *at == '+';
	step->user = at > parser->at && *at == 'u';
	at += step->user;
	if (!isdigit((unsigned char)*at) || !number_scan(&at, &step->number) || *at != '(')
		return false;
	if (back)
		step->number = (int64_t)(0 - (uint64_t)step->number);
	parser->at = at + 1;
	return true;
}

static struct error *primary_parse(struct parser *parser)
{
	struct expr_step step = { EXPR_OFFSET, .column = column_of(parser) };
	size_t length = root_length(parser->at);

	if (offset_take(parser, &step)) {
		TRY(unary_parse(parser));
		vector_push(parser->arena, &parser->expr->steps, step);
		return bracket_close(parser);
	}
	if (token_take(&parser->at, "(")) {
		TRY(unary_parse(parser));
		return bracket_close(parser);
	}
	if (*parser->at == '&')
		return error_hint(syntax_error(parser, "a value"),
				  "tracefs reads memory, and cannot work out an address");
	if (!length)
		return syntax_error(parser, "a name, an argument or a register");
	parser->expr->root = arena_strndup(parser->arena, parser->at, length);
	if (strpbrk(parser->expr->root, KERNEL_BREAKS))
		return error_hint(syntax_error(parser, "a text without blanks and #"),
				  "the kernel would end the argument there");
	parser->expr->column = step.column;
	parser->at += length;
	return NULL;
}

static struct error *index_parse(struct parser *parser, struct expr_step *step)
{
	struct expr *index = arena_init(parser->arena, struct expr, parser->expr->source,
					parser->at, .start = step->column);
	struct parser inner = { parser->arena, index, parser->at, parser->depth };

	if (number_scan(&inner.at, &step->number) && *inner.at != '(') {
		parser->at = inner.at;
	} else {
		inner.at = parser->at;
		TRY(unary_parse(&inner));
		index->text = step->text =
			arena_strndup(parser->arena, parser->at, inner.at - parser->at);
		step->index = index;
		step->number = 0;
		parser->at = inner.at;
	}
	if (token_take(&parser->at, "]"))
		return NULL;
	return error_hint(syntax_error(parser, "a ]"), "an index is one constant or one value");
}

static struct error *postfix_parse(struct parser *parser)
{
	for (;;) {
		bool is_member = token_take(&parser->at, "->") || token_take(&parser->at, ".");
		struct expr_step step = { is_member ? EXPR_MEMBER : EXPR_ELEMENT };
		size_t length;

		if (!is_member && !token_take(&parser->at, "["))
			return NULL;
		parser->at = text_skip_blanks(parser->at);
		step.column = column_of(parser);
		length = text_identifier_length(parser->at);
		if (is_member && !length)
			return syntax_error(parser, "a member's name");
		if (is_member) {
			step.text = arena_strndup(parser->arena, parser->at, length);
			parser->at += length;
		} else {
			TRY(index_parse(parser, &step));
		}
		vector_push(parser->arena, &parser->expr->steps, step);
	}
}

static struct error *unary_parse(struct parser *parser)
{
	const char *open = parser->at = text_skip_blanks(parser->at);
	const char *close = *open == '(' ? cast_end(open) : NULL;
	struct expr_step step = { EXPR_ELEMENT, .column = column_of(parser) };

	if (++parser->depth > DEPTH_LIMIT)
		return syntax_error(parser, "less nesting");
	if (close) {
		step.op = EXPR_CAST;
		step.text = arena_strndup(parser->arena, open + 1, close - open - 1);
		parser->at = close + 1;
	} else if (!token_take(&parser->at, "*")) {
		TRY(primary_parse(parser));
		return postfix_parse(parser);
	}
	TRY(unary_parse(parser));
	vector_push(parser->arena, &parser->expr->steps, step);
	return NULL;
}

struct error *expr_parse(struct arena *arena, const char *source, size_t start, size_t length,
			 struct expr *expr)
{
	struct parser parser = { arena, expr };

	*expr = (struct expr){ source, arena_strndup(arena, source + start, length),
			       .start = start };
	parser.at = expr->text;
	TRY(unary_parse(&parser));
	if (expr->steps.count > STEP_LIMIT)
		return error_at(error_new("an expression may have %d steps", STEP_LIMIT), source,
				expr->steps.items[STEP_LIMIT].column);
	if (*parser.at)
		return error_hint(syntax_error(&parser, "to end"),
				  "tracefs reads values, and does no arithmetic");
	return NULL;
}

bool expr_steps_equal(const struct expr_step *a, const struct expr_step *b)
{
	return a->op == b->op && a->number == b->number && text_equal(a->text ?: "", b->text ?: "");
}
