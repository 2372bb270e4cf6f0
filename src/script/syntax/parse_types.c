/* Type names, and the C definitions that a script may start with. A type is kept as its text. */
#include "parser.h"

#include "ftctl/base/text.h"

/* As in "unsigned long long int const". */
#define TYPE_WORD_LIMIT 5
#define TAGS "struct union enum"
#define C_WORDS "const volatile unsigned signed char short int long void bool"

static bool is_among(const struct token *token, const char *words)
{
	return token->kind == TOKEN_NAME && word_is_among(token->text, words);
}

bool token_starts_type(const struct token *token)
{
	return is_among(token, TAGS " " C_WORDS " typeof size_t ssize_t") ||
	       is_among(token, "int8 int16 int32 int64 int8_t int16_t int32_t int64_t") ||
	       is_among(token, "uint8 uint16 uint32 uint64 uint8_t uint16_t uint32_t uint64_t") ||
	       is_among(token, "u8 u16 u32 u64 s8 s16 s32 s64");
}

/* "4", "-1", "NAME << 2". */
static uint64_t constant_parse(struct parser *parser)
{
	bool is_negative = parser_accept(parser, "-");
	int64_t number = (int64_t)parser->token.number;
	uint64_t value;

	if (parser->token.kind != TOKEN_NUMBER &&
	    (parser->token.kind != TOKEN_NAME ||
	     !c_constant_find(parser->program->types, parser->token.text, &number)))
		parser_expected(parser, "a number");
	parser_advance(parser);
	value = is_negative ? -(uint64_t)number : (uint64_t)number;
	if (parser_accept(parser, "<<")) {
		parser_descend(parser);
		value <<= constant_parse(parser) & 63;
		parser->depth--;
	}
	return value;
}

static void enumerators_parse(struct parser *parser)
{
	struct c_types *types = parser->program->types;

	for (uint64_t value = 0; parser->token.kind == TOKEN_NAME; value++) {
		const char *name = parser_advance(parser).text;

		if (parser_accept(parser, "="))
			value = constant_parse(parser);
		map_put(types->arena, &types->constants, name,
			arena_copy(types->arena, &value, sizeof(value)));
		if (!parser_accept(parser, ","))
			break;
	}
	parser_expect(parser, "}");
}

static void attribute_parse(struct parser *parser, struct declared_struct *declared)
{
	static const char *const rest[] = { "(", "(", "packed", ")", ")" };

	if (!parser_accept(parser, "__attribute__"))
		return;
	declared->is_packed = true;
	for (size_t i = 0; i < ARRAY_COUNT(rest); i++)
		parser_expect(parser, rest[i]);
}

static void members_parse(struct parser *parser, struct declared_struct *declared);

/* "struct name", perhaps with its definition. One without a name is called after its place. */
static const char *tagged_parse(struct parser *parser)
{
	struct c_types *types = parser->program->types;
	struct declared_struct *declared = arena_make(types->arena, struct declared_struct);
	const char *tag = parser_advance(parser).text, *text;

	declared->is_union = text_equal(tag, "union");
	attribute_parse(parser, declared);
	if (parser->token.kind == TOKEN_NAME)
		declared->name = parser_advance(parser).text;
	else
		declared->name = arena_printf(types->arena, "(in %s, at byte %td)",
					      parser->program->source.name,
					      parser->token.at - parser->program->source.text);
	text = arena_printf(types->arena, "%s %s", tag, declared->name);
	if (!parser_accept(parser, "{"))
		return text;
	if (text_equal(tag, "enum")) {
		map_put(types->arena, &types->typedefs, text, "int");
		enumerators_parse(parser);
	} else {
		map_put(types->arena, &types->structs, declared->name, declared);
		members_parse(parser, declared);
		attribute_parse(parser, declared);
	}
	return text;
}

/* What comes before any '*'. */
static const char *specifier_parse(struct parser *parser)
{
	struct arena *arena = parser->program->arena;
	string_list words = { 0 };

	while (is_among(&parser->token, C_WORDS)) {
		if (words.count == TYPE_WORD_LIMIT)
			parser_expected(parser, "the end of the type");
		else if (!parser_accept(parser, "const") && !parser_accept(parser, "volatile"))
			vector_push(arena, &words, parser_advance(parser).text);
	}
	if (words.count)
		return text_join(arena, &words, " ");
	if (is_among(&parser->token, TAGS))
		return tagged_parse(parser);
	if (parser->token.kind != TOKEN_NAME)
		parser_expected(parser, "a type");
	return parser_advance(parser).text;
}

/* "*name[4]" after "int" gives "int*[4]". `name` is NULL in a cast, which has none. */
static const char *declarator_parse(struct parser *parser, const char *specifier, const char **name)
{
	auto_buffer struct buffer whole = { 0 };

	buffer_add_text(&whole, specifier);
	while (parser_at(parser, "*") || parser_at(parser, "const"))
		if (parser_advance(parser).kind == TOKEN_PUNCTUATOR)
			buffer_add_char(&whole, '*');
	if (name && parser->token.kind == TOKEN_NAME)
		*name = parser_advance(parser).text;
	while (parser_accept(parser, "[")) {
		uint64_t count = parser_at(parser, "]") ? 0 : constant_parse(parser);

		buffer_printf(&whole, "[%" PRIu64 "]", count);
		parser_expect(parser, "]");
	}
	return arena_strdup(parser->program->arena, buffer_text(&whole));
}

static void members_parse(struct parser *parser, struct declared_struct *declared)
{
	parser_descend(parser);
	while (!parser->error && !parser_accept(parser, "}")) {
		const char *specifier = specifier_parse(parser);

		do {
			struct declared_member member = { "" };
			const char *at = parser->token.at;

			member.type = declarator_parse(parser, specifier, &member.name);
			if (parser_accept(parser, ":")) {
				member.bits = constant_parse(parser);
				if (!member.bits)
					parser_fail(parser, at,
						    "a bitfield needs at least one bit");
			}
			vector_push(parser->program->arena, &declared->members, member);
		} while (parser_accept(parser, ","));
		parser_expect(parser, ";");
	}
	parser->depth--;
}

struct node *type_node_parse(struct parser *parser)
{
	struct node *node = node_here(parser, NODE_TYPE);

	if (!parser_at(parser, "typeof")) {
		node->text = declarator_parse(parser, specifier_parse(parser), NULL);
		return node;
	}
	parser_descend(parser);
	parser_advance(parser);
	parser_expect(parser, "(");
	if (token_starts_type(&parser->token))
		node_adopt(parser->program, node, type_node_parse(parser));
	else
		node_adopt(parser->program, node, expression_parse(parser));
	parser->depth--;
	parser_expect(parser, ")");
	return node;
}

void definition_parse(struct parser *parser)
{
	struct c_types *types = parser->program->types;
	bool is_typedef = parser_accept(parser, "typedef");
	const char *text = specifier_parse(parser), *name = NULL;

	if (!is_typedef)
		return;
	text = declarator_parse(parser, text, &name);
	if (name)
		map_put(types->arena, &types->typedefs, name, text);
	else
		parser_expected(parser, "the new type's name");
}
