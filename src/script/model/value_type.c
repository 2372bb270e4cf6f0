#include "value_type.h"

#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

const char *type_name(struct arena *arena, const struct value_type *type)
{
	static const char *const names[] = { "nothing",	 "nothing", "an integer", "a pointer",
					     "a string", "a stack", "a buffer",	  "an array",
					     "",	 "",	    "count()",	  "sum()",
					     "min()",	 "max()",   "avg()",	  "stats()",
					     "hist()",	 "lhist()", "tseries()" };
	string_list elements = { 0 };

	if (type->kind == KIND_OBJECT)
		return type_spelling(arena, type->c);
	if (type->kind == KIND_INTEGER && type->is_boolean)
		return "a boolean";
	if (type->referent)
		return "the address of a variable";
	if (type->kind != KIND_TUPLE)
		return names[type->kind];
	for (size_t i = 0; i < type->count && i < 8; i++) {
		size_t index = element_index(type, i);
		const struct value_type *element = &type->elements[index];
		const char *name =
			element->kind == KIND_TUPLE ? "a tuple" : type_name(arena, element);

		if (type->names)
			name = arena_printf(arena, "%s = %s", type->names[index], name);
		vector_push(arena, &elements, name);
	}
	return arena_printf(arena, "(%s)", text_join(arena, &elements, ", "));
}

bool types_agree(const struct value_type *a, const struct value_type *b)
{
	if (a->kind == KIND_OBJECT || b->kind == KIND_OBJECT)
		return a->kind == b->kind && a->c->size == b->c->size &&
		       text_equal(a->c->name ?: "", b->c->name ?: "");
	if (a->referent || b->referent)
		return a->referent && b->referent && types_agree(a->referent, b->referent);
	if (kind_is_number(a->kind))
		return kind_is_number(b->kind);
	if (a->kind != b->kind || a->count != b->count || !a->order != !b->order ||
	    (a->kind == KIND_ARRAY && a->bits != b->bits))
		return false;
	for (size_t i = 0; a->elements != b->elements && i < a->count; i++)
		if (!types_agree(&a->elements[i], &b->elements[i]) ||
		    (a->names && b->names && !text_equal(a->names[i], b->names[i])))
			return false;
	return true;
}

const char *enumerator_name(const struct value_type *type, uint64_t number)
{
	if (type_is_enum(type))
		vector_each(entry, &type->c->enumerators)
			if ((uint64_t)entry->value == number ||
			    number_extend(entry->value, type->bits, type->is_signed) == number)
				return entry->name;
	return NULL;
}

/* Each of the kernel's constants has an enum of its own, without a name. */
static const struct type *enums_join(struct arena *arena, const struct value_type *a,
				     const struct value_type *b)
{
	struct type *both;

	if (!type_is_enum(a) || !type_is_enum(b))
		return NULL;
	if (a->c == b->c ||
	    !vector_any(entry, &b->c->enumerators, !enumerator_name(a, entry->value)))
		return a->c;
	both = arena_init(arena, struct type, TYPE_ENUM, a->c->name, a->c->size);
	vector_each(entry, &a->c->enumerators)
		vector_push(arena, &both->enumerators, *entry);
	vector_each(entry, &b->c->enumerators)
		vector_push(arena, &both->enumerators, *entry);
	return both;
}

/* What it takes to hold the type's values in a signed integer. */
static unsigned int signed_bits(const struct value_type *type)
{
	return MIN(type->is_signed ? type->bits : 2 * type->bits, 64);
}

static bool integer_widen(struct arena *arena, struct value_type *type,
			  const struct value_type *other)
{
	struct value_type both = type_of_integer(MAX(type->bits, other->bits), true), old = *type;

	if (type->is_flexible || other->is_flexible)
		both.is_signed = type->is_signed && other->is_signed;
	else if (type->is_signed != other->is_signed)
		both.bits = MAX(signed_bits(type), signed_bits(other));
	else
		both.is_signed = type->is_signed;
	both.is_flexible = type->is_flexible && other->is_flexible;
	both.is_boolean = type->is_boolean && other->is_boolean;
	both.c = enums_join(arena, type, other);
	*type = both;
	return both.bits != old.bits || both.is_signed != old.is_signed || both.c != old.c ||
	       both.is_flexible != old.is_flexible || both.is_boolean != old.is_boolean;
}

/* Other types may share the elements, so a change goes into a copy. */
static bool tuple_widen(struct arena *arena, struct value_type *type,
			const struct value_type *other)
{
	bool has_changed = false;

	for (size_t i = 0; type->elements != other->elements && i < type->count; i++) {
		struct value_type element = type->elements[i];

		if (!type_widen(arena, &element, &other->elements[i]))
			continue;
		if (!has_changed)
			type->elements =
				arena_copy(arena, type->elements, type->count * sizeof(element));
		type->elements[i] = element;
		has_changed = true;
	}
	return has_changed;
}

bool type_widen(struct arena *arena, struct value_type *type, const struct value_type *other)
{
	struct value_type old = *type;

	if (type->kind == KIND_TUPLE)
		return tuple_widen(arena, type, other);
	if (type->kind == KIND_INTEGER && other->kind == KIND_INTEGER)
		return integer_widen(arena, type, other);
	if (type->kind == KIND_INTEGER && other->kind == KIND_POINTER)
		*type = *other;
	if (type->kind >= KIND_COUNT)
		type->is_signed |= other->is_signed;
	type->size = MAX(type->size, other->size);
	return type->kind != old.kind || type->is_signed != old.is_signed || type->size != old.size;
}
