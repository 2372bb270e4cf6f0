/* Type names, and the C definitions that a script may start with. A type is kept as its text. */
#include "parser.h"

#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

/* As in "unsigned long long int const". */
#define TYPE_WORD_LIMIT 5
#define ALIGNMENT_MAX 65536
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

/* `text` is "enum NAME". */
static void enumerators_parse(struct parser *parser, const char *text, const char *name)
{
	struct c_types *types = parser->program->types;
	struct type *type = arena_init(types->arena, struct type, TYPE_ENUM, name, sizeof(int),
				       .is_signed = true);

	for (uint64_t value = 0; parser->token.kind == TOKEN_NAME; value++) {
		const char *label = parser_advance(parser).text;

		if (parser_accept(parser, "="))
			value = constant_parse(parser);
		vector_push(types->arena, &type->enumerators,
			    (struct enumerator){ label, (int64_t)value });
		map_put(types->arena, &types->constants, label,
			arena_init(types->arena, struct declared_constant, (int64_t)value, type));
		if (value != number_extend(value, 32, true) && value > UINT32_MAX)
			type->size = 8;
		type->is_signed &= value <= INT32_MAX || value > UINT32_MAX;
		if (!parser_accept(parser, ","))
			break;
	}
	map_put(types->arena, &types->enums, text, type);
	parser_expect(parser, "}");
}

static void attribute_parse(struct parser *parser, struct layout *layout)
{
	const char *at = parser->token.at;

	if (parser_accept(parser, "packed") || parser_accept(parser, "__packed__")) {
		layout->is_packed = true;
	} else if (parser_accept(parser, "aligned") || parser_accept(parser, "__aligned__")) {
		parser_expect(parser, "(");
		layout->alignment = constant_parse(parser);
		parser_expect(parser, ")");
		if (__builtin_popcountll(layout->alignment) != 1 ||
		    layout->alignment > ALIGNMENT_MAX)
			parser_fail(parser, at, "an alignment is a power of two, up to %d",
				    ALIGNMENT_MAX);
	} else if (is_among(&parser->token, "unused deprecated preserve_access_index")) {
		parser_advance(parser);
	} else {
		parser_expected(parser, "'packed' or 'aligned'");
	}
}

static void attributes_parse(struct parser *parser, struct layout *layout)
{
	while (parser_accept(parser, "__attribute__")) {
		parser_expect(parser, "(");
		parser_expect(parser, "(");
		do
			attribute_parse(parser, layout);
		while (parser_accept(parser, ","));
		parser_expect(parser, ")");
		parser_expect(parser, ")");
	}
}

static void members_parse(struct parser *parser, struct declared_struct *declared);

/* "struct name", perhaps with its definition. One without a name is called after its place. */
static const char *tagged_parse(struct parser *parser)
{
	struct c_types *types = parser->program->types;
	struct declared_struct *declared = arena_make(types->arena, struct declared_struct);
	const char *tag = parser_advance(parser).text, *text;

	declared->is_union = text_equal(tag, "union");
	attributes_parse(parser, &declared->layout);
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
		enumerators_parse(parser, text, declared->name);
	} else {
		map_put(types->arena, &types->structs, declared->name, declared);
		members_parse(parser, declared);
		attributes_parse(parser, &declared->layout);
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
	if (parser_accept(parser, "_Bool"))
		return "bool";
	if (parser->token.kind != TOKEN_NAME)
		parser_expected(parser, "a type");
	return parser_advance(parser).text;
}

/* "(*name)(int, char *)". Any pointer serves for one to a function. */
static const char *function_pointer_parse(struct parser *parser, const char **name)
{
	parser_expect(parser, "*");
	if (parser->token.kind == TOKEN_NAME)
		*name = parser_advance(parser).text;
	parser_expect(parser, ")");
	parser_expect(parser, "(");
	for (int depth = 1; depth && parser->token.kind != TOKEN_END; parser_advance(parser))
		depth += parser_at(parser, "(") - parser_at(parser, ")");
	return "void*";
}

/* "*name[4]" after "int" gives "int*[4]". `name` is NULL in a cast, which has none. */
static const char *declarator_parse(struct parser *parser, const char *specifier, const char **name)
{
	auto_buffer struct buffer whole = { 0 };

	buffer_add_text(&whole, specifier);
	while (parser_at(parser, "*") || parser_at(parser, "const"))
		if (parser_advance(parser).kind == TOKEN_PUNCTUATOR)
			buffer_add_char(&whole, '*');
	if (name && parser_accept(parser, "("))
		return function_pointer_parse(parser, name);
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
			attributes_parse(parser, &member.layout);
			vector_push(parser->program->arena, &declared->members, member);
		} while (parser_accept(parser, ","));
		if (!parser_at(parser, "}"))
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
	while (node->number < TYPE_WORD_LIMIT && parser_accept(parser, "*"))
		node->number++;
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
