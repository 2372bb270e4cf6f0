#include "lexer.h"

#include <ctype.h>
#include <strings.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

#define NAME_LENGTH_MAX 255
#define STRING_LENGTH_MAX 16384

bool word_is_among(const char *word, const char *words)
{
	size_t length = strlen(word);

	for (const char *at = words; length && (at = strstr(at, word)); at++)
		if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

struct error *blanks_skip(struct lexer *lexer, bool crosses_lines)
{
	for (;;) {
		const char *at = lexer->at + strspn(lexer->at, " \t\r\f\v");

		lexer->at = at;
		if (text_after(at, "//"))
			lexer->at = strchrnul(at, '\n');
		else if ((crosses_lines && *at == '\n') || text_after(at, "\\\n") ||
			 text_after(at, "\\\r\n"))
			lexer->at = strchr(at, '\n') + 1;
		else if (!text_after(at, "/*"))
			return NULL;
		else if (strstr(at + 2, "*/"))
			lexer->at = strstr(at + 2, "*/") + 2;
		else
			return source_error(lexer->source, at, "this comment has no end");
	}
}

/* 16 for what is no digit. */
static int digit_value(char c)
{
	if (isdigit((unsigned char)c))
		return c - '0';
	return isxdigit((unsigned char)c) ? tolower(c) - 'a' + 10 : 16;
}

/* Takes up to `limit` digits. Returns false if they overflow. Without a limit, 1_000 is 1000. */
static bool digits_take(const char **at, int base, size_t limit, uint64_t *number)
{
	bool fits = true;

	*number = 0;
	for (size_t i = 0; i < limit; i++, ++*at) {
		if (limit == SIZE_MAX && **at == '_' && digit_value((*at)[1]) < base)
			continue;
		if (digit_value(**at) >= base)
			break;
		fits &= !__builtin_mul_overflow(*number, base, number) &&
			!__builtin_add_overflow(*number, digit_value(**at), number);
	}
	return fits;
}

static struct error *number_take(struct lexer *lexer, struct token *token)
{
	static const struct {
		const char *suffix;
		uint64_t factor;
	} units[] = { { "", 1 },
		      { "u", 1 },
		      { "l", 1 },
		      { "ul", 1 },
		      { "ll", 1 },
		      { "ull", 1 },
		      { "ns", 1 },
		      { "us", 1000 },
		      { "ms", NS_PER_MS },
		      { "s", NS_PER_SECOND },
		      { "m", 60 * NS_PER_SECOND },
		      { "h", 3600 * NS_PER_SECOND },
		      { "d", 86400 * NS_PER_SECOND } };
	const char *at = lexer->at, *suffix;
	int base = *at == '0' ? 8 : 10;
	uint64_t exponent = 0;
	bool fits;

	if (base == 8 && (at[1] | ' ') == 'x' && isxdigit((unsigned char)at[2])) {
		base = 16;
		at += 2;
	}
	fits = digits_take(&at, base, SIZE_MAX, &token->number);
	if (base == 10 && (*at | ' ') == 'e' && isdigit((unsigned char)at[1])) {
		at++;
		fits &= digits_take(&at, 10, SIZE_MAX, &exponent);
	}
	for (; fits && exponent; exponent--)
		fits = !__builtin_mul_overflow(token->number, 10, &token->number);
	if (*at == '.' && isdigit((unsigned char)at[1]) && !lexer->follows_dot)
		return source_error(lexer->source, lexer->at, "scripts have only integers");
	suffix = arena_strndup(lexer->arena, at, text_identifier_length(at));
	for (size_t i = 0; i < ARRAY_COUNT(units) && !isdigit((unsigned char)*at); i++) {
		if (strcasecmp(suffix, units[i].suffix) != 0)
			continue;
		if (!fits || __builtin_mul_overflow(token->number, units[i].factor, &token->number))
			return source_error(lexer->source, lexer->at,
					    "this number does not fit 64 bits");
		token->kind = TOKEN_NUMBER;
		lexer->at = at + strlen(suffix);
		return NULL;
	}
	return source_error(lexer->source, lexer->at, "this is not a number");
}

static struct error *escape_take(struct lexer *lexer, const char **at, struct buffer *text)
{
	static const char letters[] = "ntr\"\\'ae", meanings[] = "\n\t\r\"\\'\a\033";
	const char *start = (*at)++, *letter = **at ? strchr(letters, **at) : NULL;
	uint64_t number;

	if (letter) {
		number = (unsigned char)meanings[letter - letters];
		++*at;
	} else if (**at == 'x' && isxdigit((unsigned char)(*at)[1])) {
		++*at;
		digits_take(at, 16, 2, &number);
	} else if (digit_value(**at) < 8) {
		digits_take(at, 8, 3, &number);
	} else {
		return source_error(lexer->source, start,
				    "this is no escape sequence; a backslash is written \\\\");
	}
	buffer_add_char(text, (char)number);
	return NULL;
}

static struct error *unended_error(const struct lexer *lexer, const char *text)
{
	const char *why = ": its last quote is a curly one, as from a web page";

	return source_error(lexer->source, lexer->at, "this string has no end%s",
			    strstr(text, "\u201d") ? why : "");
}

static struct error *string_take(struct lexer *lexer, struct token *token)
{
	auto_buffer struct buffer text = { 0 };
	const char *at = lexer->at + 1;

	while (*at != '"') {
		if (!*at || *at == '\n')
			return unended_error(lexer, buffer_text(&text));
		if (*at == '\\')
			TRY(escape_take(lexer, &at, &text));
		else
			buffer_add_char(&text, *at++);
	}
	if (text.length > STRING_LENGTH_MAX)
		return source_error(lexer->source, lexer->at, "a string may have %d bytes",
				    STRING_LENGTH_MAX);
	token->kind = TOKEN_STRING;
	token->text = arena_strdup(lexer->arena, buffer_text(&text));
	lexer->at = at + 1;
	return NULL;
}

static struct error *stray_error(const struct lexer *lexer)
{
	static const char *const lookalikes[][3] = {
		{ "\u201c", "a curly quote", "\"" }, { "\u201d", "a curly quote", "\"" },
		{ "\u201e", "a curly quote", "\"" }, { "\u2018", "a curly quote", "\"" },
		{ "\u2019", "a curly quote", "\"" }, { "\u00a0", "a no-break space", "a blank" },
		{ "\u2013", "a dash", "-" },	     { "\u2212", "a minus sign", "-" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(lookalikes); i++)
		if (text_after(lexer->at, lookalikes[i][0]))
			return error_hint(source_error(lexer->source, lexer->at,
						       "this is %s, as pasted from a web page",
						       lookalikes[i][1]),
					  "replace it with %s", lookalikes[i][2]);
	if (*lexer->at == '\'')
		return source_error(lexer->source, lexer->at, "strings stand in double quotes");
	return source_error(lexer->source, lexer->at, "this character has no meaning in a script");
}

static size_t punctuator_length(const char *at)
{
	static const char *const long_ones[] = { "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=",
						 ">=",	"==",  "!=", "&&", "||", "+=", "-=", "*=",
						 "/=",	"%=",  "&=", "|=", "^=", ".." };

	for (size_t i = 0; i < ARRAY_COUNT(long_ones); i++)
		if (text_after(at, long_ones[i]))
			return strlen(long_ones[i]);
	return strchr("{}()[],;:?+-*/%&|^~!<>=.", *at) != NULL;
}

struct error *token_scan(struct lexer *lexer, struct token *token)
{
	const char *at = lexer->at;
	size_t length = text_identifier_length(at);

	*token = (struct token){ length ? TOKEN_NAME : TOKEN_END, .at = at };
	if (isdigit((unsigned char)*at)) {
		TRY(number_take(lexer, token));
	} else if (*at == '"') {
		TRY(string_take(lexer, token));
	} else if (*at == '$' && (at[1] == '#' || isdigit((unsigned char)at[1]))) {
		token->kind = TOKEN_PARAMETER;
		length = 1 + (at[1] == '#' ? 1 : strspn(at + 1, "0123456789"));
	} else if (*at == '@' || (*at == '$' && text_identifier_length(at + 1))) {
		token->kind = *at == '@' ? TOKEN_MAP : TOKEN_VARIABLE;
		length = 1 + text_identifier_length(at + 1);
	} else if (*at && !length) {
		token->kind = TOKEN_PUNCTUATOR;
		length = punctuator_length(at);
		if (!length)
			return stray_error(lexer);
	}
	token->end = lexer->at += length;
	if (token->kind != TOKEN_STRING && token->end - at > NAME_LENGTH_MAX)
		return source_error(lexer->source, at, "a name or a number may have %d characters",
				    NAME_LENGTH_MAX);
	token->text = token->text ?: arena_strndup(lexer->arena, at, token->end - at);
	lexer->follows_dot = token->kind == TOKEN_PUNCTUATOR && text_equal(token->text, ".");
	return NULL;
}

bool literal_parse(struct arena *arena, const char *text, uint64_t *number)
{
	struct script_source source = { "", text, .is_muted = true };
	struct lexer lexer = { arena, &source, text };
	struct token token;

	/* A leading 0 would make it octal. */
	if (*text == '0' || error_drop(token_scan(&lexer, &token)) || token.kind != TOKEN_NUMBER ||
	    *lexer.at)
		return false;
	*number = token.number;
	return true;
}
