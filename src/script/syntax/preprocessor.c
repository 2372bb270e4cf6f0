/*
 * #define without parameters, #ifdef and its kin.  headers.h has #include.
 */
#include "lexer.h"

#include "ftctl/base/text.h"

#define EXPANSION_LIMIT 200000

typedef VECTOR(struct token) token_list;

/* A name that was undefined keeps its slot, with this. */
static const token_list undefined;

void lexer_start(struct lexer *lexer, struct arena *arena, const struct script_source *source)
{
	*lexer = (struct lexer){ arena, source, source->text };
	map_put(arena, &lexer->defines, "BPFTRACE_HAVE_BTF", arena_make(arena, token_list));
}

static const token_list *define_find(const struct lexer *lexer, const char *name)
{
	const token_list *tokens = map_get(&lexer->defines, name);

	return tokens == &undefined ? NULL : tokens;
}

static const char *word_take(struct lexer *lexer)
{
	const char *word = lexer->at + strspn(lexer->at, " \t");

	lexer->at = word + text_identifier_length(word);
	return arena_strndup(lexer->arena, word, lexer->at - word);
}

/* Moves past the #endif, or if `takes_else` the #else, of the condition that is open. */
static struct error *branch_skip(struct lexer *lexer, const char *opening, bool takes_else)
{
	for (size_t depth = 0; *(lexer->at = text_skip_blanks(strchrnul(lexer->at, '\n')));) {
		const char *word;

		if (*lexer->at != '#')
			continue;
		lexer->at++;
		word = word_take(lexer);

		if (!depth && takes_else && text_equal(word, "elif"))
			return source_error(lexer->source, lexer->at - 5,
					    "#elif is not supported: use #else and #ifdef");
		if (!depth &&
		    (text_equal(word, "endif") || (takes_else && text_equal(word, "else")))) {
			lexer->open_conditions -= text_equal(word, "endif");
			return NULL;
		}
		depth += (text_after(word, "if") != NULL) - text_equal(word, "endif");
	}
	return source_error(lexer->source, opening, "this has no #endif");
}

static struct error *define_take(struct lexer *lexer)
{
	token_list *tokens = arena_make(lexer->arena, token_list);
	const char *name = word_take(lexer);

	if (!*name || *lexer->at == '(')
		return error_hint(source_error(lexer->source, lexer->at,
					       "a #define needs a name, and takes no parameters"),
				  "for parameters, write: macro name(x) { ... }");
	for (;;) {
		TRY(blanks_skip(lexer, false));
		if (!*lexer->at || *lexer->at == '\n')
			break;
		TRY(token_scan(lexer, vector_push(lexer->arena, tokens, (struct token){ 0 })));
	}
	map_put(lexer->arena, &lexer->defines, name, tokens);
	return NULL;
}

static struct error *condition_take(struct lexer *lexer, const char *start, const char *word)
{
	const char *rest = text_trim(
		lexer->arena, arena_strndup(lexer->arena, lexer->at, strcspn(lexer->at, "/\n")));
	bool holds = text_equal(rest, "1");

	if (!text_equal(word, "if"))
		holds = !define_find(lexer, word_take(lexer)) == text_equal(word, "ifndef");
	else if (!holds && !text_equal(rest, "0"))
		return source_error(lexer->source, start,
				    "#if takes only 0 or 1 here: use #ifdef or #ifndef");
	lexer->open_conditions++;
	return holds ? NULL : branch_skip(lexer, start, true);
}

static struct error *directive_take(struct lexer *lexer)
{
	const char *start = lexer->at++, *word = word_take(lexer);

	if (text_equal(word, "define"))
		return define_take(lexer);
	if (text_equal(word, "include") && lexer->includes)
		TRY(lexer->includes->take(lexer->includes, lexer));
	if (text_equal(word, "undef")) {
		map_put(lexer->arena, &lexer->defines, word_take(lexer), &undefined);
	} else if (word_is_among(word, "if ifdef ifndef")) {
		TRY(condition_take(lexer, start, word));
	} else if (word_is_among(word, "else endif") && !lexer->open_conditions) {
		return source_error(lexer->source, start, "this has no #ifdef");
	} else if (text_equal(word, "else")) {
		TRY(branch_skip(lexer, start, false));
	} else if (text_equal(word, "endif")) {
		lexer->open_conditions--;
	} else if (word_is_among(word, "elif error")) {
		return source_error(lexer->source, start, "#%s is not supported", word);
	}
	/* What is left is #pragma, a shebang or a remark. */
	lexer->at = strchrnul(lexer->at, '\n');
	return NULL;
}

static bool starts_line(const struct lexer *lexer)
{
	const char *at = lexer->at;

	while (at > lexer->source->text && (at[-1] == ' ' || at[-1] == '\t'))
		at--;
	return at == lexer->source->text || at[-1] == '\n';
}

static struct error *unexpanded_next(struct lexer *lexer, struct token *token)
{
	if (lexer->pending.count) {
		*token = lexer->pending.items[--lexer->pending.count];
		return NULL;
	}
	TRY(blanks_skip(lexer, true));
	while (*lexer->at == '#' && starts_line(lexer))
		TRY(directive_take(lexer) ?: blanks_skip(lexer, true));
	if (!*lexer->at && lexer->open_conditions)
		return source_error(lexer->source, lexer->at, "an #endif is missing");
	return token_scan(lexer, token);
}

struct error *lexer_next(struct lexer *lexer, struct token *token)
{
	for (;;) {
		const token_list *tokens;

		TRY(unexpanded_next(lexer, token));
		tokens = token->kind == TOKEN_NAME ? define_find(lexer, token->text) : NULL;
		if (!tokens || (tokens->count == 1 && text_equal(tokens->items->text, token->text)))
			return NULL;
		lexer->expanded += tokens->count + 1;
		if (lexer->expanded > EXPANSION_LIMIT)
			return source_error(lexer->source, token->at,
					    "#define gives over %d tokens: does one use itself?",
					    EXPANSION_LIMIT);
		for (size_t i = tokens->count; i-- > 0;) {
			struct token *copy =
				vector_push(lexer->arena, &lexer->pending, tokens->items[i]);

			copy->at = token->at;
			copy->end = token->end;
		}
	}
}
