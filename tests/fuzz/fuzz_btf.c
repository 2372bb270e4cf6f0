/* BTF. Every word in it is looked up as a type, a function, a member and an enumerator. */
#include "ftctl/types/abi.h"
#include "ftctl/types/btf.h"
#include "harness.h"

#define NAME_LIMIT 100
#define PATH_LIMIT 3

static void place_walk(struct arena *arena, struct place place, const char *name)
{
	type_spelling(arena, place.type);
	abi_return_value(arena, place.type);
	for (int i = 0; i < PATH_LIMIT; i++) {
		struct place inner = place;
		string_list names = type_member_names(arena, place.type->target ?: place.type);

		place_unwrap(arena, &inner);
		if (error_drop(place_member(arena, &place,
					    names.count ? names.items[*name % 4U % names.count]
							: name)))
			return;
		inner = place;
		error_drop(place_element(arena, &inner, 1));
	}
}

static void name_try(struct arena *arena, struct type_source *source, const char *name)
{
	struct function function;
	int64_t value;

	for (enum type_tag tag = TAG_NONE; tag <= TAG_ENUM; tag++) {
		const struct type *type = source->type_find(source, tag, name);

		if (!type)
			continue;
		place_walk(arena, (struct place){ fetch_global(arena, "g", 0), type }, name);
		source->functions_taking(source, type, &(function_list){ 0 });
	}
	source->enumerator_find(source, name, &value);
	if (!source->function_find(source, NULL, name, &function))
		return;
	abi_slots(arena, &arch_x86_64, &function);
	vector_each(parameter, &function.parameters)
		place_walk(arena, (struct place){ fetch_direct("$arg1"), parameter->type }, name);
}

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	struct type_source *source;
	int count = 0;

	TRY(btf_open(arena, data, size, NULL, &source));
	for (const char *at = data + size; at-- > data && count < NAME_LIMIT;)
		if (!at[0] && text_is_identifier(at + 1)) {
			name_try(arena, source, at + 1);
			count++;
		}
	return NULL;
}
