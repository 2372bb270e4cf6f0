/* Type names, and the C definitions that a script may start with. */
#include "parser.h"

#include <inttypes.h>
#include <string.h>

#include "ftctl/base/text.h"

static bool is_among(const struct token *token, const char *words)
{
	for (const char *at = words; token->kind == TOKEN_NAME && (at = strstr(at, token->text));
	     at++)
		if ((at == words || at[-1] == ' ') && (at[strlen(token->text)] | ' ') == ' ')
			return true;
	return false;
}

/* As in "unsigned long long int const". */
#define TYPE_WORD_LIMIT 5
#define TAGS "struct union enum"
#define C_WORDS "const volatile unsigned signed char short int long void bool"

bool token_starts_type(const struct token *token)
{
	return is_among(
		token, TAGS
		" " C_WORDS " typeof int8 int16 int32 int64 uint8 uint16 uint32 uint64 u8 u16 u32 "
		"u64 s8 s16 s32 s64 "
		"int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t size_t ssize_t");
}

static struct error *constant_parse(struct parser *parser, int64_t *value)
{
	bool is_negative, shifts;
	int64_t amount;

	TRY(parser_accept(parser, "-", &is_negative));
	*value = (int64_t)parser->token.number;
	if (parser->token.kind != TOKEN_NUMBER &&
	    (parser->token.kind != TOKEN_NAME ||
	     !c_constant_find(parser->program->types, parser->token.text, value)))
		return parser_error(parser, "a number");
	*value = is_negative ? (int64_t)(0 - (uint64_t)*value) : *value;
	TRY(parser_advance(parser) ?: parser_accept(parser, "<<", &shifts));
	if (!shifts)
		return NULL;
	TRY(parser_descend(parser) ?: constant_parse(parser, &amount));
	parser->depth--;
	*value = (int64_t)((uint64_t)*value << (amount & 63));
	return NULL;
}

static struct error *enum_parse(struct parser *parser)
{
	struct c_types *types = parser->program->types;
	bool has_more = true, has_value;

	for (int64_t value = 0; has_more && parser->token.kind == TOKEN_NAME;
	     value = (int64_t)((uint64_t)value + 1)) {
		const char *name = parser->token.text;

		TRY(parser_advance(parser) ?: parser_accept(parser, "=", &has_value));
		TRY(has_value ? constant_parse(parser, &value) : NULL);
		map_put(types->arena, &types->constants, name,
			arena_copy(types->arena, &value, sizeof(value)));
		TRY(parser_accept(parser, ",", &has_more));
	}
	return parser_expect(parser, "}");
}

static struct error *attribute_parse(struct parser *parser, struct declared_struct *declared)
{
	if (!token_is(&parser->token, "__attribute__"))
		return NULL;
	declared->is_packed = true;
	return parser_advance(parser) ?: parser_expect(parser, "(") ?: parser_expect(parser, "(") ?: parser_expect(parser, "packed")
		       ?: parser_expect(parser, ")") ?: parser_expect(parser, ")");
}

static struct error *members_parse(struct parser *parser, struct declared_struct *declared);

static struct error *tagged_parse(struct parser *parser, const char **text)
{
	struct c_types *types = parser->program->types;
	struct declared_struct *declared = arena_make(types->arena, struct declared_struct);
	const char *tag = parser->token.text;
	bool has_body;

	declared->is_union = text_equal(tag, "union");
	TRY(parser_advance(parser) ?: attribute_parse(parser, declared));
	declared->name = arena_printf(types->arena, "(at byte %td)",
				      parser->token.at - parser->program->source.text);
	if (parser->token.kind == TOKEN_NAME) {
		declared->name = parser->token.text;
		TRY(parser_advance(parser));
	}
	*text = arena_printf(types->arena, "%s %s", tag, declared->name);
	TRY(parser_accept(parser, "{", &has_body));
	if (!has_body)
		return NULL;
	if (text_equal(tag, "enum")) {
		map_put(types->arena, &types->typedefs, *text, "int");
		return enum_parse(parser);
	}
	map_put(types->arena, &types->structs, declared->name, declared);
	TRY(parser_descend(parser) ?: members_parse(parser, declared) ?: attribute_parse(parser, declared));
	parser->depth--;
	return NULL;
}

/* What comes before any '*'. */
static struct error *base_parse(struct parser *parser, const char **text)
{
	struct arena *arena = parser->program->arena;
	string_list words = { 0 };

	while (is_among(&parser->token, C_WORDS)) {
		if (words.count == TYPE_WORD_LIMIT)
			return parser_error(parser, "the end of the type");
		if (!is_among(&parser->token, "const volatile"))
			vector_push(arena, &words, parser->token.text);
		TRY(parser_advance(parser));
	}
	*text = text_join(arena, &words, " ");
	if (words.count)
		return NULL;
	if (is_among(&parser->token, TAGS))
		return tagged_parse(parser, text);
	*text = parser->token.text;
	return parser->token.kind == TOKEN_NAME ? parser_advance(parser)
						: parser_error(parser, "a type");
}

/* "*name[4]". `name` is NULL in a cast, which has none. */
static struct error *declarator_parse(struct parser *parser, const char **text, const char **name)
{
	auto_buffer struct buffer whole = { 0 };
	int64_t count;

	buffer_add_text(&whole, *text);
	while (token_is(&parser->token, "*") || token_is(&parser->token, "const")) {
		buffer_add(&whole, "*", token_is(&parser->token, "*"));
		TRY(parser_advance(parser));
	}
	if (name && parser->token.kind == TOKEN_NAME) {
		*name = parser->token.text;
		TRY(parser_advance(parser));
	}
	while (token_is(&parser->token, "[")) {
		count = 0;
		TRY(parser_advance(parser));
		TRY(token_is(&parser->token, "]") ? NULL : constant_parse(parser, &count));
		TRY(parser_expect(parser, "]"));
		buffer_printf(&whole, "[%" PRIu64 "]", (uint64_t)count);
	}
	*text = arena_strdup(parser->program->arena, buffer_text(&whole));
	return NULL;
}

static struct error *members_parse(struct parser *parser, struct declared_struct *declared)
{
	while (!token_is(&parser->token, "}")) {
		bool has_more = true, is_bitfield;
		const char *base;

		TRY(base_parse(parser, &base));
		while (has_more) {
			struct declared_member member = { parser->token.at, "", base };

			TRY(declarator_parse(parser, &member.type, &member.name)
				    ?: parser_accept(parser, ":", &is_bitfield));
			TRY(is_bitfield ? constant_parse(parser, (int64_t *)&member.bits) : NULL);
			if (is_bitfield && !member.bits)
				return source_error(&parser->program->source, member.at,
						    "a bitfield needs at least one bit");
			vector_push(parser->program->arena, &declared->members, member);
			TRY(parser_accept(parser, ",", &has_more));
		}
		TRY(parser_expect(parser, ";"));
	}
	return parser_advance(parser);
}

struct error *type_text_parse(struct parser *parser, const char **text)
{
	return base_parse(parser, text) ?: declarator_parse(parser, text, NULL);
}

struct error *definition_parse(struct parser *parser)
{
	struct c_types *types = parser->program->types;
	const char *text, *name = NULL;
	bool is_typedef;

	TRY(parser_accept(parser, "typedef", &is_typedef) ?: base_parse(parser, &text));
	if (!is_typedef)
		return NULL;
	TRY(declarator_parse(parser, &text, &name));
	if (!name)
		return parser_error(parser, "the new type's name");
	map_put(types->arena, &types->typedefs, name, text);
	return NULL;
}
