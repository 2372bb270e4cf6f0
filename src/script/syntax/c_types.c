#include "c_types.h"

#include "constants.h"
#include "ftctl/base/text.h"

#define DEFINITION_DEPTH_MAX 64
#define OBJECT_SIZE_MAX INT32_MAX

/* A struct's alignment is cached, as very many paths can lead to it. It is 1 until it is known. */
static uint64_t alignment_of(struct c_types *types, const struct type *type, int depth)
{
	uint64_t *most;

	while (type->kind == TYPE_ARRAY)
		type = type->target;
	if (!type_is_aggregate(type))
		return MAX(MIN(type->size, 16), 1);
	most = map_get_number(&types->alignments, (uintptr_t)type);
	if (most || depth == DEFINITION_DEPTH_MAX)
		return most ? *most : 1;
	most = arena_copy(types->arena, &(uint64_t){ 1 }, sizeof(*most));
	map_put_number(types->arena, &types->alignments, (uintptr_t)type, most);
	vector_each(member, type_members(type)) {
		uint64_t own = alignment_of(types, member->type, depth + 1);

		*most = MAX(*most, own);
	}
	return *most;
}

/* A bitfield starts a new unit of its type only if it would cross one. */
static struct error *struct_lay_out(struct c_types *types, struct declared_struct *declared)
{
	struct type *type = declared->type = arena_make(types->arena, struct type);
	uint64_t end = 0, most = MAX(declared->layout.alignment, 1);

	*type = (struct type){ declared->is_union ? TYPE_UNION : TYPE_STRUCT, declared->name,
			       .members_read = true };
	vector_each(entry, &declared->members) {
		struct member member = { entry->name, type_void(), declared->is_union ? 0 : end,
					 entry->bits };
		bool is_packed = declared->layout.is_packed || entry->layout.is_packed;
		uint64_t unit;

		TRY(c_type_find(types, entry->type, &member.type));
		if ((type_is_aggregate(member.type) && !member.type->size) ||
		    entry->bits > MIN(member.type->size, 8) * 8)
			return error_new("the member %s of %s cannot have that type", entry->name,
					 declared->name);
		unit = is_packed ? 1 : alignment_of(types, member.type, 0);
		unit = MAX(unit, entry->layout.alignment);
		if (!entry->bits ||
		    (!is_packed && member.bit_offset % (unit * 8) + entry->bits > unit * 8))
			member.bit_offset = roundup(member.bit_offset, unit * 8);
		end = MAX(end, member.bit_offset + (entry->bits ?: member.type->size * 8));
		most = MAX(most, unit);
		if (end / 8 > OBJECT_SIZE_MAX)
			return error_new("%s is too large", declared->name);
		vector_push(types->arena, &type->members, member);
	}
	type->size = roundup(howmany(end, 8), most);
	map_put_number(types->arena, &types->alignments, (uintptr_t)type,
		       arena_copy(types->arena, &most, sizeof(most)));
	return NULL;
}

/* A struct that points to itself is found again while it is being laid out. */
static struct error *base_find(struct c_types *types, const char *text, const struct type **type)
{
	const char *tag = text_after(text, "struct ") ?: text_after(text, "union ");
	struct declared_struct *declared = tag ? map_get(&types->structs, tag) : NULL;
	const char *alias = map_get(&types->typedefs, text);
	struct arena *arena = types->arena;

	if (declared) {
		auto_error struct error *error = NULL;

		if (!declared->type)
			error = struct_lay_out(types, declared);
		if (error)
			declared->problem = arena_strdup(arena, error->message);
		*type = declared->type;
		return declared->problem ? error_new("%s", declared->problem) : NULL;
	}
	if (map_get(&types->enums, text)) {
		*type = map_get(&types->enums, text);
		return NULL;
	}
	if (alias)
		return c_type_find(types, alias, type);
	if (!error_drop(type_parse(arena, NULL, text, type)) ||
	    !error_drop(type_parse(arena, NULL, arena_printf(arena, "%s_t", text), type)))
		return NULL;
	if (!types->context)
		return error_new("the type '%s' is not known here", text);
	if (!context_kernel_types(types->context))
		return error_new("the type '%s' is not known: %s", text,
				 types->context->kernel_types_problem);
	return context_kernel_type_parse(types->context, text, type);
}

static struct error *type_build(struct c_types *types, const char *text, const struct type **type)
{
	struct arena *arena = types->arena;
	size_t length = strcspn(text, "*[");
	struct error *error;

	if (types->depth == DEFINITION_DEPTH_MAX || strlen(text + length) > DEFINITION_DEPTH_MAX)
		return error_new("the type '%s' is nested too deeply", text);
	types->depth++;
	error = base_find(types, text_trim(arena, arena_strndup(arena, text, length)), type);
	types->depth--;
	/* In a member, a pointer may be to a type that nothing defines. */
	if (error && types->depth && text[length] == '*' && error_drop(error))
		*type = type_void();
	else
		TRY(error);
	for (; text[length] == '*'; length++)
		*type = type_pointer(arena, *type);
	/* "int[2][3]" is two arrays of three, so the last count applies first. */
	for (size_t at = strlen(text); at-- > length;) {
		uint64_t count = strtoull(text + at + 1, NULL, 10);

		if (text[at] != '[')
			continue;
		if (count > OBJECT_SIZE_MAX / MAX((*type)->size, 1))
			return error_new("the type '%s' is too large", text);
		*type = type_array(arena, *type, count);
	}
	return NULL;
}

/* Every probe of a glob, and every pass of the check, asks for the same few types. */
struct error *c_type_find(struct c_types *types, const char *text, const struct type **type)
{
	const struct type *found = types->depth ? NULL : map_get(&types->found, text);

	if (found) {
		*type = found;
		return NULL;
	}
	TRY(type_build(types, text, type));
	if (!types->depth)
		map_put(types->arena, &types->found, arena_strdup(types->arena, text), *type);
	return NULL;
}

bool c_constant_find(struct c_types *types, const char *name, int64_t *value)
{
	const struct declared_constant *own = map_get(&types->constants, name);
	struct type_source *kernel;

	if (own)
		*value = own->value;
	if (own || header_constant_find(name, value))
		return true;
	kernel = types->context ? context_kernel_types(types->context) : NULL;
	return kernel && kernel->enumerator_find && kernel->enumerator_find(kernel, name, value);
}
