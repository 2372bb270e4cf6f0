/* Tokens for the parser, and a script's top level: probes, macros and settings. */
#include "parser.h"

#include <string.h>
#include <sys/param.h>

#include "ftctl/base/text.h"

#define MACRO_PARAMETER_LIMIT 64

struct error *parser_advance(struct parser *parser)
{
	if (!parser->ahead_count)
		return lexer_next(&parser->lexer, &parser->token);
	parser->token = parser->ahead[0];
	parser->ahead[0] = parser->ahead[1];
	parser->ahead_count--;
	return NULL;
}

struct error *parser_peek(struct parser *parser, size_t distance, const struct token **token)
{
	for (; parser->ahead_count < distance; parser->ahead_count++)
		TRY(lexer_next(&parser->lexer, &parser->ahead[parser->ahead_count]));
	*token = &parser->ahead[distance - 1];
	return NULL;
}

bool token_is(const struct token *token, const char *text)
{
	return (token->kind == TOKEN_SIGN || token->kind == TOKEN_NAME) &&
	       text_equal(token->text, text);
}

struct error *parser_accept(struct parser *parser, const char *text, bool *was_there)
{
	*was_there = token_is(&parser->token, text);
	return *was_there ? parser_advance(parser) : NULL;
}

struct error *parser_complain(const struct parser *parser, const char *expected)
{
	return source_error(
		&parser->program->source, parser->token.at, "expected %s, %s", expected,
		parser->token.kind == TOKEN_END
			? "but the script ends"
			: arena_printf(parser->program->arena, "not '%.*s'",
				       (int)MIN(parser->token.end - parser->token.at, 40),
				       parser->token.at));
}

struct error *parser_expect(struct parser *parser, const char *text)
{
	if (!token_is(&parser->token, text))
		return parser_error(parser, arena_printf(parser->program->arena, "'%s'", text));
	return parser_advance(parser);
}

struct error *parser_descend(struct parser *parser)
{
	if (++parser->depth > NESTING_LIMIT)
		return source_error(&parser->program->source, parser->token.at,
				    "this is nested too deeply: the limit is %d levels",
				    NESTING_LIMIT);
	return NULL;
}

/* A path has slashes too, so one starts a predicate only where no colon can follow in this word. */
static const char *word_end(const char *start, bool is_path)
{
	const char *end = start + strcspn(start, ":,{/" BLANKS);

	if (is_path && *end == '/' && end[strcspn(end, ":{" BLANKS)] == ':')
		return end + strcspn(end, ":,");
	return end;
}

/* An attach point is not made of tokens, so this takes it from the text. */
static struct error *attach_point_parse(struct parser *parser, struct attach_point *point)
{
	struct arena *arena = parser->program->arena;
	const char *at = point->at = parser->token.at;

	if (parser->token.kind != TOKEN_NAME && !token_is(&parser->token, "*"))
		return parser_error(parser, "a probe, such as BEGIN or kprobe:vfs_read");
	do {
		const char *start = at += point->words.count > 0,
			   *close = *at == '"' ? at + 1 + strcspn(at + 1, "\"\n") : NULL;

		if (close && *close != '"')
			return source_error(&parser->program->source, at, "this string has no end");
		at = close ? close + 1 : word_end(at, point->words.count == 1);
		vector_push(arena, &point->words,
			    close ? arena_strndup(arena, start + 1, close - start - 1)
				  : arena_strndup(arena, start, at - start));
	} while (*at == ':');
	parser->lexer.at = at;
	parser->lexer.pending.count = parser->ahead_count = 0;
	return parser_advance(parser);
}

static struct error *probe_block_parse(struct parser *parser)
{
	struct program *program = parser->program;
	struct probe_block block = { 0 };
	bool has_more = true, has_predicate;

	while (has_more && !(block.points.count && token_is(&parser->token, "{"))) {
		TRY(attach_point_parse(parser, vector_push(program->arena, &block.points,
							   (struct attach_point){ 0 })));
		TRY(parser_accept(parser, ",", &has_more));
	}
	TRY(parser_accept(parser, "/", &has_predicate));
	if (has_predicate) {
		parser->in_predicate = true;
		TRY(expression_parse(parser, &block.predicate));
		parser->in_predicate = false;
		TRY(parser_expect(parser, "/"));
	}
	TRY(block_parse(parser, &block.body));
	vector_push(program->arena, &program->blocks, block);
	return NULL;
}

static struct error *config_parse(struct parser *parser)
{
	struct program *program = parser->program;
	bool has_more = true;

	TRY(parser_advance(parser) ?: parser_expect(parser, "=") ?: parser_expect(parser, "{"));
	while (has_more && parser->token.kind == TOKEN_NAME) {
		struct setting setting = { parser->token.at, parser->token.text };

		TRY(parser_advance(parser) ?: parser_expect(parser, "=") ?: expression_parse(parser, &setting.value));
		vector_push(program->arena, &program->settings, setting);
		TRY(parser_accept(parser, ";", &has_more));
	}
	return parser_expect(parser, "}");
}

static struct error *macro_parse(struct parser *parser)
{
	struct program *program = parser->program;
	struct macro *macro = arena_make(program->arena, struct macro);
	bool has_more = true;
	const char *name;

	TRY(parser_advance(parser));
	name = parser->token.text;
	macro->at = parser->token.at;
	if (parser->token.kind != TOKEN_NAME || map_get(&program->macros, name))
		return parser_error(parser, "a new macro's name");
	TRY(parser_advance(parser) ?: parser_expect(parser, "("));
	while (has_more &&
	       (parser->token.kind == TOKEN_NAME || parser->token.kind == TOKEN_VARIABLE ||
		parser->token.kind == TOKEN_MAP)) {
		if (macro->parameters.count == MACRO_PARAMETER_LIMIT)
			return source_error(&program->source, parser->token.at,
					    "a macro may have %d parameters",
					    MACRO_PARAMETER_LIMIT);
		vector_push(program->arena, &macro->parameters, parser->token.text);
		TRY(parser_advance(parser) ?: parser_accept(parser, ",", &has_more));
	}
	TRY(parser_expect(parser, ")") ?: block_parse(parser, &macro->body));
	map_put(program->arena, &program->macros, name, macro);
	return NULL;
}

/* "let @name = hash(100);" chooses a kind of eBPF map, which makes no difference here. */
static struct error *map_declaration_parse(struct parser *parser)
{
	struct node *ignored;

	TRY(parser_advance(parser));
	if (parser->token.kind != TOKEN_MAP)
		return parser_error(parser, "a map");
	return parser_advance(parser) ?: parser_expect(parser, "=") ?: expression_parse(parser, &ignored) ?: parser_expect(parser, ";");
}

static struct error *item_parse(struct parser *parser)
{
	const struct token *token = &parser->token;

	if (token_is(token, "config"))
		return config_parse(parser);
	if (token_is(token, "macro"))
		return macro_parse(parser);
	if (token_is(token, "let"))
		return map_declaration_parse(parser);
	if (token_is(token, ";"))
		return parser_advance(parser);
	if (token_is(token, "import") || token_is(token, "fn"))
		return source_error(&parser->program->source, token->at,
				    "%s is not supported: use a macro", token->text);
	if (token_is(token, "struct") || token_is(token, "union") || token_is(token, "enum") ||
	    token_is(token, "typedef"))
		return definition_parse(parser);
	return probe_block_parse(parser);
}

struct error *program_parse(struct program *program)
{
	struct parser parser = { program };

	lexer_start(&parser.lexer, program->arena, &program->source);
	TRY(parser_advance(&parser));
	while (parser.token.kind != TOKEN_END)
		TRY(item_parse(&parser));
	return program->blocks.count ? NULL : error_new("%s has no probe", program->source.name);
}
