#include "ftctl/types/type.h"

#include <inttypes.h>

#include "ftctl/base/text.h"

#define SPELLING_DEPTH_MAX 64

const struct type *type_void(void)
{
	static const struct type type = { .kind = TYPE_VOID, .name = "void" };

	return &type;
}

static const struct type *type_copy(struct arena *arena, struct type type)
{
	return arena_copy(arena, &type, sizeof(type));
}

const struct type *type_integer(struct arena *arena, uint64_t size, bool is_signed)
{
	const char *name = arena_printf(arena, "%c%" PRIu64, is_signed ? 's' : 'u', size * 8);

	return type_copy(arena, (struct type){ TYPE_INTEGER, name, size, .is_signed = is_signed });
}

const struct type *type_pointer(struct arena *arena, const struct type *target)
{
	return type_copy(arena, (struct type){ TYPE_POINTER, "", 8, .target = target });
}

const struct type *type_array(struct arena *arena, const struct type *element, uint64_t count)
{
	return type_copy(arena, (struct type){ TYPE_ARRAY, "", element->size * count,
					       .target = element, .count = count });
}

const member_list *type_members(const struct type *type)
{
	struct type *cached = (struct type *)type;

	if (type->source && !type->members_read) {
		cached->members_read = true;
		type->source->members_read(type->source, cached);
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
