/* Parses the C type names of casts and of event formats. */
#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"
#include "ftctl/types/type.h"

static const struct builtin {
	const char *name;
	unsigned int size; /* 0 for a word */
	bool is_signed;
} builtins[] = {
	{ "char", 1, true },	  { "short", 2, true },		{ "short int", 2, true },
	{ "int", 4, true },	  { "long", 0, true },		{ "long int", 0, true },
	{ "long long", 8, true }, { "long long int", 8, true }, { "bool", 1, false },
	{ "size_t", 0, false },	  { "ssize_t", 0, true },	{ "u8", 1, false },
	{ "u16", 2, false },	  { "u32", 4, false },		{ "u64", 8, false },
	{ "s8", 1, true },	  { "s16", 2, true },		{ "s32", 4, true },
	{ "s64", 8, true },	  { "uint8_t", 1, false },	{ "uint16_t", 2, false },
	{ "uint32_t", 4, false }, { "uint64_t", 8, false },	{ "int8_t", 1, true },
	{ "int16_t", 2, true },	  { "int32_t", 4, true },	{ "int64_t", 8, true },
};

struct type_name {
	enum type_tag tag;
	bool is_const, is_unsigned, has_sign;
	string_list words;
};

static struct type_name name_split(struct arena *arena, const char *text)
{
	string_list words = text_split(arena, text, BLANKS "*");
	struct type_name name = { 0 };

	vector_each(word, &words) {
		if (text_equal(*word, "struct") || text_equal(*word, "class")) {
			name.tag = TAG_STRUCT;
		} else if (text_equal(*word, "union")) {
			name.tag = TAG_UNION;
		} else if (text_equal(*word, "enum")) {
			name.tag = TAG_ENUM;
		} else if (text_equal(*word, "const")) {
			name.is_const = true;
		} else if (text_equal(*word, "unsigned") || text_equal(*word, "signed")) {
			name.has_sign = true;
			name.is_unsigned = **word == 'u';
		} else if (!text_equal(*word, "volatile") && !text_equal(*word, "__user")) {
			vector_push(arena, &name.words, *word);
		}
	}
	if (name.has_sign && !name.words.count)
		vector_push(arena, &name.words, "int");
	return name;
}

static const struct type *builtin_find(struct arena *arena, const struct type_name *name,
				       const char *base)
{
	struct type type = { .name = base };

	if (text_equal(base, "void"))
		return type_void();
	if (text_equal(base, "float") || text_equal(base, "double")) {
		type.kind = TYPE_FLOAT;
		type.size = *base == 'f' ? 4 : 8;
	}
	for (size_t i = 0; i < ARRAY_COUNT(builtins); i++) {
		if (!text_equal(base, builtins[i].name))
			continue;
		type.kind = TYPE_INTEGER;
		type.size = builtins[i].size ?: arch_host()->word_size;
		type.is_signed = builtins[i].is_signed && !name->is_unsigned;
		type.is_character = text_equal(base, "char") && (!name->has_sign || name->is_const);
	}
	return type.size ? arena_copy(arena, &type, sizeof(type)) : NULL;
}

struct error *type_parse(struct arena *arena, struct type_source *source, const char *text,
			 const struct type **type)
{
	struct type_name name = name_split(arena, text);
	const char *base = text_join(arena, &name.words, " ");

	*type = name.tag ? NULL : builtin_find(arena, &name, base);
	if (!*type && source)
		*type = source->type_find(source, name.tag, base);
	if (!*type && source && !name.tag)
		*type = source->type_find(source, TAG_STRUCT, base);
	if (!*type)
		return error_new("the type '%s' is not known",
				 text_trim(arena, arena_strndup(arena, text, strcspn(text, "*"))));
	if ((*type)->problem)
		return error_hint(error_new("%s", (*type)->problem),
				  "give an offset and a type, as in +8(arg1):u32");
	for (const char *star = text; (star = strchr(star, '*')); star++)
		*type = type_pointer(arena, *type);
	return NULL;
}
