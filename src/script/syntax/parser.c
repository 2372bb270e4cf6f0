/* Tokens for the parser, and a script's top level: probes, macros and settings. */
#include "parser.h"

#include "ftctl/base/text.h"
#include "library.h"

#define MACRO_PARAMETER_LIMIT 64

void parser_try(struct parser *parser, struct error *error)
{
	struct script_source *source = &parser->program->source;

	if (!error || parser->error) {
		error_free(error);
		return;
	}
	parser->error = error;
	parser->token = (struct token){ TOKEN_END, "", .at = source->text };
	source->is_muted = true;
}

void parser_expected(struct parser *parser, const char *what)
{
	const struct token *token = &parser->token;

	if (token->kind == TOKEN_END)
		parser_fail(parser, token->at, "expected %s, but the script ends", what);
	else
		parser_fail(parser, token->at, "expected %s, not '%.*s'", what,
			    (int)MIN(token->end - token->at, 40), token->at);
}

const struct token *parser_peek(struct parser *parser, size_t distance)
{
	assert(distance >= 1 && distance <= ARRAY_COUNT(parser->ahead));
	while (!parser->error && parser->ahead_count < distance)
		parser_try(parser,
			   lexer_next(&parser->lexer, &parser->ahead[parser->ahead_count++]));
	return parser->error ? &parser->token : &parser->ahead[distance - 1];
}

struct token parser_advance(struct parser *parser)
{
	struct token passed = parser->token;

	parser->token = *parser_peek(parser, 1);
	parser->ahead[0] = parser->ahead[1];
	parser->ahead_count -= parser->ahead_count > 0;
	return passed;
}

bool token_is(const struct token *token, const char *text)
{
	return (token->kind == TOKEN_PUNCTUATOR || token->kind == TOKEN_NAME) &&
	       text_equal(token->text, text);
}

bool parser_at(const struct parser *parser, const char *text)
{
	return token_is(&parser->token, text);
}

bool parser_accept(struct parser *parser, const char *text)
{
	if (!parser_at(parser, text))
		return false;
	parser_advance(parser);
	return true;
}

void parser_expect(struct parser *parser, const char *text)
{
	if (!parser_accept(parser, text))
		parser_expected(parser, arena_printf(parser->program->arena, "'%s'", text));
}

void parser_descend(struct parser *parser)
{
	if (++parser->depth > NESTING_LIMIT)
		parser_fail(parser, parser->token.at,
			    "this is nested too deeply: the limit is %d levels", NESTING_LIMIT);
}

struct node *child_add(struct parser *parser, struct node *parent, struct node *child)
{
	node_adopt(parser->program, parent, child);
	parser_try(parser, node_limits_check(parser->program, parent));
	return parent;
}

/* A path has slashes too, so one starts a predicate only where no colon can follow in this word. */
static const char *word_end(const char *start, bool is_path)
{
	const char *end = start + strcspn(start, ":,{/" BLANKS);

	if (is_path && *end == '/' && end[strcspn(end, ":{" BLANKS)] == ':')
		return end + strcspn(end, ":,");
	return end;
}

/* Adds the word that starts at `at`, and returns its end. */
static const char *word_parse(struct parser *parser, const char *at, string_list *words)
{
	struct arena *arena = parser->program->arena;
	bool is_quoted = *at == '"';
	const char *start = at + is_quoted;
	const char *end =
		is_quoted ? start + strcspn(start, "\"\n") : word_end(at, words->count == 1);

	vector_push(arena, words, arena_strndup(arena, start, end - start));
	if (is_quoted && *end == '"')
		return end + 1;
	if (is_quoted)
		parser_fail(parser, at, "this string has no end");
	return end;
}

/* An attach point is not made of tokens, so this takes it from the text. */
static struct attach_point attach_point_parse(struct parser *parser)
{
	struct attach_point point = { parser->token.at };
	struct lexer *lexer = &parser->lexer;

	if (parser->token.kind != TOKEN_NAME && parser->token.kind != TOKEN_PARAMETER &&
	    !parser_at(parser, "*"))
		parser_expected(parser, "a probe, such as BEGIN or kprobe:vfs_read");
	lexer->at = word_parse(parser, point.at, &point.words);
	while (*lexer->at == ':')
		lexer->at = word_parse(parser, lexer->at + 1, &point.words);
	lexer->pending.count = parser->ahead_count = 0;
	parser_advance(parser);
	return point;
}

static void probe_block_parse(struct parser *parser)
{
	struct program *program = parser->program;
	struct probe_block block = { 0 };

	do
		vector_push(program->arena, &block.points, attach_point_parse(parser));
	while (parser_accept(parser, ",") && !parser_at(parser, "{") && !parser_at(parser, "/"));
	if (parser_accept(parser, "/")) {
		parser->in_predicate = true;
		block.predicate = expression_parse(parser);
		parser->in_predicate = false;
		parser_expect(parser, "/");
	}
	block.body = block_parse(parser);
	vector_push(program->arena, &program->blocks, block);
}

static void config_parse(struct parser *parser)
{
	parser_expect(parser, "=");
	parser_expect(parser, "{");
	while (parser->token.kind == TOKEN_NAME) {
		struct token name = parser_advance(parser);

		parser_expect(parser, "=");
		vector_push(parser->program->arena, &parser->program->settings,
			    (struct setting){ name.at, name.text, expression_parse(parser) });
		if (!parser_accept(parser, ";"))
			break;
	}
	parser_expect(parser, "}");
}

static char parameter_sigil(const char *parameter)
{
	return strchr("$@", *parameter) ? *parameter : 0;
}

static bool signatures_equal(const string_list *a, const string_list *b)
{
	for (size_t i = 0; a->count == b->count && i < a->count; i++)
		if (parameter_sigil(a->items[i]) != parameter_sigil(b->items[i]))
			return false;
	return a->count == b->count;
}

static void macro_parse(struct parser *parser)
{
	struct program *program = parser->program;
	struct macro *macro = arena_make(program->arena, struct macro);
	const struct token *token = &parser->token;
	struct token name;

	if (token->kind != TOKEN_NAME)
		parser_expected(parser, "a new macro's name");
	name = parser_advance(parser);
	macro->next = map_get(parser->macros, name.text);
	map_put(program->arena, parser->macros, name.text, macro);
	parser_expect(parser, "(");
	while (token->kind == TOKEN_NAME || token->kind == TOKEN_VARIABLE ||
	       token->kind == TOKEN_MAP) {
		if (macro->parameters.count == MACRO_PARAMETER_LIMIT)
			parser_fail(parser, token->at, "a macro may have %d parameters",
				    MACRO_PARAMETER_LIMIT);
		vector_push(program->arena, &macro->parameters, parser_advance(parser).text);
		if (!parser_accept(parser, ","))
			break;
	}
	parser_expect(parser, ")");
	for (const struct macro *other = macro->next; other; other = other->next)
		if (signatures_equal(&other->parameters, &macro->parameters))
			parser_fail(parser, name.at,
				    "there is a macro %s with such parameters already", name.text);
	macro->body = block_parse(parser);
}

/* "let @name = hash(100);" */
static void map_declaration_parse(struct parser *parser)
{
	struct program *program = parser->program;
	struct token name;

	if (parser->token.kind != TOKEN_MAP)
		parser_expected(parser, "a map");
	name = parser_advance(parser);
	parser_expect(parser, "=");
	vector_push(program->arena, &program->declared_maps,
		    (struct setting){ name.at, name.text, expression_parse(parser) });
	parser_expect(parser, ";");
}

static void item_parse(struct parser *parser)
{
	if (parser_accept(parser, "config"))
		config_parse(parser);
	else if (parser_accept(parser, "macro"))
		macro_parse(parser);
	else if (parser_accept(parser, "let"))
		map_declaration_parse(parser);
	else if (parser_accept(parser, "import"))
		import_parse(parser);
	else if (parser_at(parser, "fn"))
		parser_fail(parser, parser->token.at, "fn is not supported: use a macro");
	else if (parser_at(parser, "struct") || parser_at(parser, "union") ||
		 parser_at(parser, "enum") || parser_at(parser, "typedef"))
		definition_parse(parser);
	else if (!parser_accept(parser, ";"))
		probe_block_parse(parser);
}

struct error *items_parse(struct program *program, const struct script_source *source,
			  struct map *macros)
{
	struct parser parser = { program, .macros = macros };

	lexer_start(&parser.lexer, program->arena, source);
	if (source == &program->source && program->includes)
		TRY(program->includes->start(program->includes, &parser.lexer));
	parser.lexer.includes = program->includes;
	parser_advance(&parser);
	while (parser.token.kind != TOKEN_END)
		item_parse(&parser);
	return parser.error;
}

static struct error *library_parse(struct program *program)
{
	program->source.next = arena_init(program->arena, struct script_source, "the library",
					  library_text, .next = program->source.next);
	return items_parse(program, program->source.next, &program->library_macros);
}

struct error *program_parse(struct program *program)
{
	TRY(items_parse(program, &program->source, &program->macros));
	if (!program->blocks.count)
		return error_new("%s has no probe", program->source.name);
	return library_parse(program);
}
