/* #define, #if and their kin. headers.h has #include. */
#include "lexer.h"

#include "ftctl/base/text.h"
#include "parser.h"

#define EXPANSION_LIMIT 200000

typedef VECTOR(struct token) token_list;

struct define {
	token_list body;
	bool has_parameters;
	string_list parameters;
};

/* A name that was undefined keeps its slot, with this. */
static const struct define undefined;

void lexer_start(struct lexer *lexer, struct arena *arena, const struct script_source *source)
{
	*lexer = (struct lexer){ arena, source, source->text };
	map_put(arena, &lexer->defines, "BPFTRACE_HAVE_BTF", arena_make(arena, struct define));
}

static const struct define *define_find(const struct lexer *lexer, const char *name)
{
	const struct define *define = map_get(&lexer->defines, name);

	return define == &undefined ? NULL : define;
}

static const char *word_take(struct lexer *lexer)
{
	const char *word = lexer->at + strspn(lexer->at, " \t");

	lexer->at = word + text_identifier_length(word);
	return arena_strndup(lexer->arena, word, lexer->at - word);
}

/* The rest of the line. "defined NAME" becomes 0 or 1, if it is a condition. */
static struct error *line_take(struct lexer *lexer, bool is_condition, token_list *tokens)
{
	for (;;) {
		struct token *token;
		bool has_bracket;

		TRY(blanks_skip(lexer, false));
		if (!*lexer->at || *lexer->at == '\n')
			return NULL;
		token = vector_push(lexer->arena, tokens, (struct token){ 0 });
		TRY(token_scan(lexer, token));
		if (!is_condition || !token_is(token, "defined"))
			continue;
		TRY(blanks_skip(lexer, false));
		has_bracket = *lexer->at == '(';
		lexer->at += has_bracket;
		token->kind = TOKEN_NUMBER;
		token->number = define_find(lexer, word_take(lexer)) != NULL;
		TRY(blanks_skip(lexer, false));
		lexer->at += has_bracket && *lexer->at == ')';
	}
}

/* The line of an #if goes through a parser of its own, which sees nothing after it. */
static struct error *condition_evaluate(struct lexer *lexer, bool *holds)
{
	struct program program = { lexer->arena, *lexer->source,
				   .types =
					   arena_init(lexer->arena, struct c_types, lexer->arena) };
	struct parser parser = { &program };
	token_list tokens = { 0 };

	TRY(line_take(lexer, true, &tokens));
	if (!tokens.count)
		return source_error(lexer->source, lexer->at, "this needs a condition");
	parser.lexer = (struct lexer){ lexer->arena, lexer->source, strchr(lexer->at, 0),
				       lexer->defines, .expanded = lexer->expanded };
	vector_push(lexer->arena, &parser.lexer.pending,
		    (struct token){ TOKEN_PUNCTUATOR, ";", .at = lexer->at, .end = lexer->at });
	while (tokens.count)
		vector_push(lexer->arena, &parser.lexer.pending, tokens.items[--tokens.count]);
	parser_advance(&parser);
	*holds = constant_parse(&parser);
	if (!parser_at(&parser, ";"))
		parser_expected(&parser, "the end of the line");
	lexer->expanded = parser.lexer.expanded;
	return parser.error;
}

/* Moves past the #endif, or if `takes_else` an #else or a true #elif, of the open condition. */
static struct error *branch_skip(struct lexer *lexer, const char *opening, bool takes_else)
{
	for (size_t depth = 0; *(lexer->at = text_skip_blanks(strchrnul(lexer->at, '\n')));) {
		bool holds = false;
		const char *word;

		if (*lexer->at != '#')
			continue;
		lexer->at++;
		word = word_take(lexer);

		if (!depth && takes_else && text_equal(word, "elif"))
			TRY(condition_evaluate(lexer, &holds));
		if (holds)
			return NULL;
		if (!depth &&
		    (text_equal(word, "endif") || (takes_else && text_equal(word, "else")))) {
			lexer->open_conditions -= text_equal(word, "endif");
			return NULL;
		}
		depth += (text_after(word, "if") != NULL) - text_equal(word, "endif");
	}
	return source_error(lexer->source, opening, "this has no #endif");
}

static struct error *parameters_take(struct lexer *lexer, struct define *define)
{
	const char *open = lexer->at++;

	define->has_parameters = true;
	TRY(blanks_skip(lexer, false));
	while (*lexer->at != ')') {
		size_t length = MAX(text_identifier_length(lexer->at), strspn(lexer->at, "."));

		if (!*lexer->at || *lexer->at == '\n')
			return source_error(lexer->source, open, "these parameters have no ')'");
		if (length)
			vector_push(lexer->arena, &define->parameters,
				    arena_strndup(lexer->arena, lexer->at, length));
		lexer->at += length ?: 1;
		TRY(blanks_skip(lexer, false));
	}
	lexer->at++;
	return NULL;
}

static struct error *define_take(struct lexer *lexer)
{
	struct define *define = arena_make(lexer->arena, struct define);
	const char *name = word_take(lexer);

	if (!*name)
		return source_error(lexer->source, lexer->at, "a #define needs a name");
	if (*lexer->at == '(')
		TRY(parameters_take(lexer, define));
	TRY(line_take(lexer, false, &define->body));
	map_put(lexer->arena, &lexer->defines, name, define);
	return NULL;
}

static struct error *condition_take(struct lexer *lexer, const char *start, const char *word)
{
	bool holds = false;

	if (text_equal(word, "if"))
		TRY(condition_evaluate(lexer, &holds));
	else
		holds = !define_find(lexer, word_take(lexer)) == text_equal(word, "ifndef");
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
	} else if (word_is_among(word, "else elif endif") && !lexer->open_conditions) {
		return source_error(lexer->source, start, "this has no #ifdef");
	} else if (word_is_among(word, "else elif")) {
		TRY(branch_skip(lexer, start, false));
	} else if (text_equal(word, "endif")) {
		lexer->open_conditions--;
	} else if (text_equal(word, "error")) {
		return source_error(lexer->source, start, "the script stops at this #error");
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

typedef VECTOR(token_list) argument_list;

static struct error *expansion_count(struct lexer *lexer, const struct token *use, size_t count)
{
	lexer->expanded += count;
	if (lexer->expanded > EXPANSION_LIMIT)
		return source_error(lexer->source, use->at,
				    "#define gives over %d tokens: does one use itself?",
				    EXPANSION_LIMIT);
	return NULL;
}

/* From after the '('. */
static struct error *arguments_take(struct lexer *lexer, const struct token *use, size_t wanted,
				    argument_list *arguments)
{
	token_list *argument = vector_push(lexer->arena, arguments, (token_list){ 0 });
	struct token token;

	for (int depth = 0;; depth += token_is(&token, "(") - token_is(&token, ")")) {
		TRY(unexpanded_next(lexer, &token));
		TRY(expansion_count(lexer, use, 1));
		if (token.kind == TOKEN_END)
			return source_error(lexer->source, use->at, "this has no ')'");
		if (!depth && token_is(&token, ")"))
			break;
		if (!depth && token_is(&token, ","))
			argument = vector_push(lexer->arena, arguments, (token_list){ 0 });
		else
			vector_push(lexer->arena, argument, token);
	}
	arguments->count -= !wanted && !argument->count;
	if (arguments->count != wanted)
		return source_error(lexer->source, use->at, "%s takes %zu argument%s", use->text,
				    wanted, text_plural(wanted));
	return NULL;
}

static struct error *body_push(struct lexer *lexer, const struct token *use,
			       const struct define *define, const argument_list *arguments)
{
	TRY(expansion_count(lexer, use, 1));
	for (size_t i = define->body.count; i-- > 0;) {
		struct token token = define->body.items[i];
		token_list tokens = { &token, 1 };

		token.at = use->at;
		token.end = use->end;
		for (size_t j = 0; j < arguments->count; j++)
			if (token.kind == TOKEN_NAME &&
			    text_equal(token.text, define->parameters.items[j]))
				tokens = arguments->items[j];
		TRY(expansion_count(lexer, use, tokens.count));
		while (tokens.count)
			vector_push(lexer->arena, &lexer->pending, tokens.items[--tokens.count]);
	}
	return NULL;
}

struct error *lexer_next(struct lexer *lexer, struct token *token)
{
	for (;;) {
		argument_list arguments = { 0 };
		const struct define *define;
		struct token next;

		TRY(unexpanded_next(lexer, token));
		define = token->kind == TOKEN_NAME ? define_find(lexer, token->text) : NULL;
		if (!define ||
		    (define->body.count == 1 && text_equal(define->body.items->text, token->text)))
			return NULL;
		if (define->has_parameters) {
			TRY(unexpanded_next(lexer, &next));
			if (!token_is(&next, "(")) {
				vector_push(lexer->arena, &lexer->pending, next);
				return NULL;
			}
			TRY(arguments_take(lexer, token, define->parameters.count, &arguments));
		}
		TRY(body_push(lexer, token, define, &arguments));
	}
}
