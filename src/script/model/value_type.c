#include "value_type.h"

#include "ftctl/base/text.h"

const char *type_name(struct arena *arena, const struct value_type *type)
{
	static const char *const names[] = { "nothing",	 "nothing", "an integer", "a pointer",
					     "a string", "a stack", "a buffer",	  "an array",
					     "",	 "",	    "count()",	  "sum()",
					     "min()",	 "max()",   "avg()",	  "stats()",
					     "hist()",	 "lhist()" };
	string_list elements = { 0 };

	if (type->kind == KIND_OBJECT)
		return type_spelling(arena, type->c);
	if (type->kind != KIND_TUPLE)
		return names[type->kind];
	for (size_t i = 0; i < type->count && i < 8; i++) {
		const struct value_type *element = &type->elements[i];

		vector_push(arena, &elements,
			    element->kind == KIND_TUPLE ? "a tuple" : type_name(arena, element));
	}
	return arena_printf(arena, "(%s)", text_join(arena, &elements, ", "));
}

bool types_agree(const struct value_type *a, const struct value_type *b)
{
	if (a->kind == KIND_OBJECT || b->kind == KIND_OBJECT)
		return a->kind == b->kind && a->c->size == b->c->size &&
		       text_equal(a->c->name ?: "", b->c->name ?: "");
	if (kind_is_number(a->kind))
		return kind_is_number(b->kind);
	if (a->kind != b->kind || a->count != b->count ||
	    (a->kind == KIND_ARRAY && a->bits != b->bits))
		return false;
	for (size_t i = 0; a->elements != b->elements && i < a->count; i++)
		if (!types_agree(&a->elements[i], &b->elements[i]))
			return false;
	return true;
}
