#include "ftctl/types/type.h"

#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"

#define SPELLING_DEPTH_MAX 64

const struct type *type_void(void)
{
	static const struct type type = { .kind = TYPE_VOID, .name = "void" };

	return &type;
}

const struct type *type_integer(struct arena *arena, uint64_t size, bool is_signed)
{
	const char *name = arena_printf(arena, "%c%" PRIu64, is_signed ? 's' : 'u', size * 8);

	return arena_init(arena, struct type, TYPE_INTEGER, name, size, .is_signed = is_signed);
}

const struct type *type_pointer_of_size(struct arena *arena, const struct type *target,
					uint64_t size)
{
	return arena_init(arena, struct type, TYPE_POINTER, "", size, .target = target);
}

const struct type *type_pointer(struct arena *arena, const struct type *target)
{
	return type_pointer_of_size(arena, target, arch_host()->word_size);
}

const struct type *type_word(struct arena *arena, bool is_signed)
{
	return type_integer(arena, arch_host()->word_size, is_signed);
}

const struct type *type_array(struct arena *arena, const struct type *element, uint64_t count)
{
	return arena_init(arena, struct type, TYPE_ARRAY, "", element->size * count,
			  .target = element, .count = count);
}

const struct type *type_unknown(struct arena *arena, const char *name, const char *problem)
{
	return arena_init(arena, struct type, TYPE_STRUCT, name, .is_declaration = true,
			  .problem = problem);
}

static const struct type *definition_find(const struct type *declared)
{
	struct type_source *source = declared->source;

	if (source->definition_find)
		return source->definition_find(source, declared);
	return source->type_find(source, declared->kind == TYPE_UNION ? TAG_UNION : TAG_STRUCT,
				 declared->name);
}

const member_list *type_members(const struct type *type)
{
	struct type *cached = (struct type *)type;
	const struct type *definition;

	if (!type->source || type->members_read)
		return &type->members;
	cached->members_read = true;
	if (!type->is_declaration) {
		type->source->members_read(type->source, cached);
	} else if ((definition = definition_find(type))) {
		cached->members = *type_members(definition);
		cached->size = definition->size;
		cached->problem = definition->problem;
	}
	return &type->members;
}

bool type_is_aggregate(const struct type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

bool type_points_to(const struct type *type, const struct type *target)
{
	return type->kind == TYPE_POINTER && type->target->kind == target->kind &&
	       text_equal(type->target->name, target->name);
}

static const char *spelling_make(struct arena *arena, const struct type *type, int depth)
{
	static const char *const keywords[] = {
		[TYPE_ENUM] = "enum", [TYPE_STRUCT] = "struct", [TYPE_UNION] = "union"
	};

	if (depth == SPELLING_DEPTH_MAX)
		return "...";
	switch (type->kind) {
	case TYPE_POINTER:
		return arena_printf(arena, "%s%s*", spelling_make(arena, type->target, depth + 1),
				    type->target->kind == TYPE_POINTER ? "" : " ");
	case TYPE_ARRAY:
		return arena_printf(arena, "%s[%" PRIu64 "]",
				    spelling_make(arena, type->target, depth + 1), type->count);
	case TYPE_ENUM:
	case TYPE_STRUCT:
	case TYPE_UNION:
		return arena_printf(arena, "%s %s", keywords[type->kind],
				    *type->name ? type->name : "{...}");
	case TYPE_FUNCTION:
		return "function";
	default:
		return type->name;
	}
}

const char *type_spelling(struct arena *arena, const struct type *type)
{
	return spelling_make(arena, type, 0);
}

bool typedef_is_big_endian(const char *name)
{
	return text_equal(name, "__be16") || text_equal(name, "__be32") ||
	       text_equal(name, "__be64") || text_equal(name, "in_port_t") ||
	       text_equal(name, "in_addr_t");
}
