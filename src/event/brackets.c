/*
 * libtraceevent 1.7 parses the arguments of a print format with the wrong precedence, and even
 * regroups across brackets. It does not regroup across a cast, and a cast to a type that nobody
 * knows changes no value. So each operand that is itself an expression is wrapped in one:
 *
 *   REC->a - REC->b - 1      becomes      ((grouped)(REC->a - REC->b)) - 1
 *
 * No tree is built. root_find() gives the operator of a span that C applies last, and the spans on
 * both sides of it are copied in the same way.
 */
#include "brackets.h"

#include <ctype.h>

#include "ftctl/base/text.h"
#include "ftctl/types/type.h"

#define DEPTH_LIMIT 200
/* Each level goes over its text again. The kernel's own formats need under 8 steps a byte. */
#define STEPS_PER_BYTE 16
#define STEPS_FREE 100000
#define CAST_LENGTH_MAX 40
#define PRECEDENCE_COMMA 1
#define PRECEDENCE_CONDITIONAL 2

/* Longer spellings come first. A lower precedence binds more loosely. */
static const struct operator_entry {
	const char *text;
	int precedence;
} operators[] = {
	{ "->", 0 },  { "||", 4 },  { "&&", 5 },  { "==", 9 }, { "!=", 9 }, { "<<", 11 },
	{ ">>", 11 }, { "<=", 10 }, { ">=", 10 }, { ",", 1 },  { "?", 2 },  { "|", 6 },
	{ "^", 7 },   { "&", 8 },   { "<", 10 },  { ">", 10 }, { "+", 12 }, { "-", 12 },
	{ "*", 13 },  { "/", 13 },  { "%", 13 },
};

struct span {
	const char *start, *end;
};

struct copier {
	struct buffer *out;
	size_t steps_left; /* 0 once it has given up */
};

static void span_copy(struct copier *copier, struct span span, int depth);

static const char *quote_end(const char *at, const char *end, char quote)
{
	while (at < end && *at != quote)
		at += *at == '\\' && at + 1 < end ? 2 : 1;
	return at < end ? at + 1 : at;
}

/* Passes one character, or a whole quoted text or pair of brackets. */
static const char *unit_end(const char *at, const char *end)
{
	int open = 0;

	do {
		char c = *at++;

		if (c == '"' || c == '\'')
			at = quote_end(at, end, c);
		else if (c == '(' || c == '[' || c == '{')
			open++;
		else if (c == ')' || c == ']' || c == '}')
			open--;
	} while (open > 0 && at < end);
	return at;
}

static const struct operator_entry *operator_at(const char *at)
{
	for (size_t i = 0; ispunct((unsigned char)*at) && i < ARRAY_COUNT(operators); i++)
		if (*at == *operators[i].text && text_after(at, operators[i].text))
			return &operators[i];
	return NULL;
}

/* After "(unsigned long)", a minus is a sign. */
static bool is_cast(const char *start, const char *end)
{
	auto_arena struct arena *arena = NULL;
	const struct type *type;

	if (*start != '(' || end - start < 3 || end - start > CAST_LENGTH_MAX ||
	    !strchr("-+", *text_skip_blanks(end)))
		return false;
	arena = arena_new();
	return end[-2] == '*' ||
	       !error_drop(type_parse(arena, NULL, arena_strndup(arena, start + 1, end - start - 2),
				      &type));
}

/* The operator that is applied last; an empty span if there is none. */
static struct span root_find(struct copier *copier, struct span span)
{
	struct span root = { span.end, span.end };
	bool after_operand = false;
	int precedence = 0;

	for (const char *at = span.start, *next;
	     at < span.end && precedence != PRECEDENCE_COMMA && copier->steps_left;
	     at = next, copier->steps_left--) {
		const struct operator_entry *entry = operator_at(at);

		next = entry ? at + strlen(entry->text) : unit_end(at, span.end);
		if (entry && entry->precedence && after_operand &&
		    text_skip_blanks(next) < span.end &&
		    (!precedence || entry->precedence < precedence ||
		     (entry->precedence == precedence && precedence > PRECEDENCE_CONDITIONAL))) {
			root = (struct span){ at, next };
			precedence = entry->precedence;
		}
		if (!strchr(BLANKS, *at))
			after_operand = !entry && *at != ':' && !is_cast(at, next);
	}
	return root;
}

static const char *colon_find(struct span span)
{
	int open = 0;

	for (const char *at = span.start; at < span.end; at = unit_end(at, span.end)) {
		if (*at == ':' && !open--)
			return at;
		if (*at == '?')
			open++;
	}
	return NULL;
}

/* The library regroups even across brackets, but not across a cast. This one changes nothing. */
static void operand_copy(struct copier *copier, struct span span, int depth)
{
	bool is_simple = root_find(copier, span).start == span.end &&
			 !strchr("-+!~(", *text_skip_blanks(span.start));

	buffer_add_if(copier->out, !is_simple, "((grouped)(");
	span_copy(copier, span, depth + 1);
	buffer_add_if(copier->out, !is_simple, "))");
}

static void branch_copy(struct copier *copier, struct span span, int depth)
{
	bool is_simple = root_find(copier, span).start == span.end;

	buffer_add_if(copier->out, !is_simple, "(");
	span_copy(copier, span, depth + 1);
	buffer_add_if(copier->out, !is_simple, ")");
}

static void units_copy(struct copier *copier, struct span span, int depth)
{
	for (const char *at = span.start, *next; at < span.end; at = next) {
		next = unit_end(at, span.end);
		if (strchr("([{", *at) && next - at > 2) {
			buffer_add_char(copier->out, *at);
			span_copy(copier, (struct span){ at + 1, next - 1 }, depth + 1);
			at = next - 1;
		}
		buffer_add(copier->out, at, next - at);
	}
}

static void span_copy(struct copier *copier, struct span span, int depth)
{
	struct span root = root_find(copier, span);
	const char *colon, *first;

	for (; root.start < span.end && *root.start == ','; root = root_find(copier, span)) {
		span_copy(copier, (struct span){ span.start, root.start }, depth + 1);
		buffer_add_char(copier->out, ',');
		span.start = root.end;
	}
	colon = *root.start == '?' ? colon_find((struct span){ root.end, span.end }) : NULL;
	first = text_skip_blanks(span.start);
	if (depth > DEPTH_LIMIT || !copier->steps_left) {
		copier->steps_left = 0;
	} else if (colon) {
		operand_copy(copier, (struct span){ span.start, root.start }, depth);
		buffer_add_text(copier->out, " ? ");
		branch_copy(copier, (struct span){ root.end, colon }, depth);
		buffer_add_text(copier->out, " : ");
		branch_copy(copier, (struct span){ colon + 1, span.end }, depth);
	} else if (root.start < span.end) {
		operand_copy(copier, (struct span){ span.start, root.start }, depth);
		buffer_printf(copier->out, " %.*s ", (int)(root.end - root.start), root.start);
		operand_copy(copier, (struct span){ root.end, span.end }, depth);
	} else if (first < span.end &&
		   (strchr("-+!~", *first) || is_cast(first, unit_end(first, span.end))) &&
		   text_skip_blanks(unit_end(first, span.end)) < span.end) {
		buffer_add(copier->out, first, unit_end(first, span.end) - first);
		operand_copy(copier, (struct span){ unit_end(first, span.end), span.end }, depth);
	} else {
		units_copy(copier, span, depth);
	}
}

bool brackets_add(struct buffer *out, const char *arguments)
{
	size_t length = strlen(arguments);
	struct copier copier = { out, STEPS_FREE + STEPS_PER_BYTE * length };

	span_copy(&copier, (struct span){ arguments, arguments + length }, 0);
	return copier.steps_left > 0;
}
