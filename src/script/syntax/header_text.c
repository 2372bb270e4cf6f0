#include "header_text.h"

#include "ftctl/base/text.h"
#include "lexer.h"

/* The end of the comment, string or character that starts there; or else the next byte. */
static char *piece_end(char *at)
{
	char *end = at + 1;

	if (text_after(at, "//"))
		return strchrnul(at, '\n');
	if (text_after(at, "/*"))
		return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, 0);
	if (*at != '"' && *at != '\'')
		return end;
	while (*end && *end != *at && *end != '\n')
		end += *end == '\\' && end[1] ? 2 : 1;
	return end + (*end == *at);
}

static char *directive_end(char *at)
{
	while (*at && *at != '\n') {
		if (text_after(at, "\\\n") || text_after(at, "\\\r\n"))
			at = strchr(at, '\n') + 1;
		else
			at = piece_end(at);
	}
	return at;
}

/* Outside a directive, a '#' starts one. */
static char *code_next(char *at)
{
	return *at == '#' ? directive_end(at) : piece_end(at);
}

static void text_blank(char *at, const char *end)
{
	for (; at < end; at++)
		*at = *at == '\n' ? '\n' : ' ';
}

static void code_blank(char *at, const char *end)
{
	for (char *next; at < end; at = next) {
		next = code_next(at);
		if (*at != '#')
			text_blank(at, next);
	}
}

static bool text_has_tokens(struct arena *arena, const char *start, const char *end)
{
	struct script_source source = { "", arena_strndup(arena, start, end - start), true };
	struct lexer lexer = { arena, &source, source.text };
	struct token token;

	do {
		if (error_drop(blanks_skip(&lexer, true) ?: token_scan(&lexer, &token)))
			return false;
	} while (token.kind != TOKEN_END);
	return true;
}

/* A #define that no script could use keeps its name, for #ifdef. */
static void directive_thin(struct arena *arena, char *at, const char *end)
{
	const char *name = text_after(at + 1 + strspn(at + 1, " \t"), "define");

	if (!name)
		return;
	name += strspn(name, " \t");
	at += name + text_identifier_length(name) - at;
	if (!text_has_tokens(arena, at, end))
		text_blank(at, end);
}

/* The end of the brackets that open there. */
static char *group_end(char *at)
{
	int depth = 0;

	do {
		depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
		at = code_next(at);
	} while (*at && depth > 0);
	return at;
}

/* A pointer to a function has the size of any other. */
static void function_pointers_thin(char *at, const char *end)
{
	for (; at < end; at = code_next(at)) {
		char *close, *parameters;

		if (*at != '(' || *text_skip_blanks(at + 1) != '*')
			continue;
		close = group_end(at);
		parameters = close + strspn(close, BLANKS);
		if (*parameters != '(')
			continue;
		*at = close[-1] = ' ';
		code_blank(parameters, group_end(parameters));
	}
}

/* Returns the end of the declaration that starts there. */
static char *declaration_thin(struct arena *arena, char *start)
{
	const char *first = arena_strndup(arena, start, text_identifier_length(start));
	bool is_function = false, has_body = false;
	char *at = start;

	/* extern "C" { has no end of its own, and its last brace stands alone. */
	if (*at == '}' || text_after(at, "extern \"C\"")) {
		at += *at == '}' ? 1 : strlen("extern \"C\"");
		at += strspn(at, BLANKS);
		at += *at == '{';
		code_blank(start, at);
		return at;
	}
	while (*at && *at != ';' && !(is_function && has_body)) {
		if (text_after(at, "__attribute__") && strchr(at, '(')) {
			at = group_end(strchr(at, '('));
			continue;
		}
		is_function |= *at == '(' && !has_body;
		has_body |= *at == '{';
		at = *at == '(' || *at == '{' ? group_end(at) : code_next(at);
	}
	at += *at == ';';
	if (text_equal(first, "typedef") ||
	    (has_body && !is_function && word_is_among(first, "struct union enum")))
		function_pointers_thin(start, at);
	else
		code_blank(start, at);
	return at;
}

const char *header_text_thin(struct arena *arena, const char *text)
{
	char *copy = arena_strdup(arena, text), *at;

	for (at = copy; *at;) {
		char *next = code_next(at);

		if (*at == '#')
			directive_thin(arena, at, next);
		at = next;
	}
	for (at = copy; *at;)
		at = strchr(BLANKS "\f\v#/", *at) ? code_next(at) : declaration_thin(arena, at);
	return copy;
}
