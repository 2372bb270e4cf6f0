#include "ftctl/types/counted_text.h"

#include "ftctl/base/text.h"

/* Each release of Rust wraps a vector's pointer in other structs. */
#define WRAPPER_LIMIT 8

static const struct member *member_named(const struct type *type, const char *name)
{
	return vector_find(member, type_members(type), text_equal(member->name, name));
}

static bool is_byte_pointer(const struct type *type, const char *byte)
{
	return type->kind == TYPE_POINTER && text_equal(type->target->name, byte);
}

static bool is_length(const struct member *member)
{
	return member && member->type->kind == TYPE_INTEGER && member->type->size >= 4;
}

static bool pair_is(const struct type *type, const char *pointer, const char *byte,
		    const char *length)
{
	const struct member *first = member_named(type, pointer);

	return first && type->size == 2 * first->type->size && is_byte_pointer(first->type, byte) &&
	       is_length(member_named(type, length));
}

/* A type that Go declares as a string has a name of its own, and the same members. */
static bool is_go_string(const struct type *type)
{
	return pair_is(type, "str", "uint8", "len");
}

/* &[u8] has the same members. */
static bool is_rust_str(const struct type *type)
{
	return (text_equal(type->name, "&str") || text_equal(type->name, "&mut str") ||
		text_after(type->name, "alloc::boxed::Box<str,")) &&
	       pair_is(type, "data_ptr", "u8", "length");
}

/* The member that is the pointer, or that has it; or NULL. */
static const struct member *pointer_holder(const struct type *type, int depth)
{
	if (depth > WRAPPER_LIMIT || type_members(type)->count > WRAPPER_LIMIT)
		return NULL;
	return vector_find(member, type_members(type),
			   is_byte_pointer(member->type, "u8") ||
				   (member->type->size && pointer_holder(member->type, depth + 1)));
}

static bool is_rust_string(const struct type *type)
{
	const struct member *vector =
		text_equal(type->name, "String") ? member_named(type, "vec") : NULL;

	return vector && text_after(vector->type->name, "Vec<u8") &&
	       is_length(member_named(vector->type, "len")) && pointer_holder(vector->type, 0);
}

bool type_is_counted_text(const struct type *type)
{
	return type && type->kind == TYPE_STRUCT &&
	       (is_go_string(type) || is_rust_str(type) || is_rust_string(type));
}

struct error *counted_text_split(struct arena *arena, struct place place, struct place *pointer,
				 struct place *length)
{
	bool is_go = is_go_string(place.type);

	assert(type_is_counted_text(place.type));
	if (!is_rust_string(place.type)) {
		*pointer = *length = place;
		TRY(place_member(arena, pointer, is_go ? "str" : "data_ptr"));
		return place_member(arena, length, is_go ? "len" : "length");
	}
	TRY(place_member(arena, &place, "vec"));
	*pointer = *length = place;
	for (int depth = 0; depth <= WRAPPER_LIMIT && pointer->type->kind != TYPE_POINTER;
	     depth++) {
		const struct member *holder = pointer_holder(pointer->type, depth);

		if (!holder)
			break;
		TRY(place_member(arena, pointer, holder->name));
	}
	if (!is_byte_pointer(pointer->type, "u8"))
		return error_new("the layout of this String is not known");
	return place_member(arena, length, "len");
}
