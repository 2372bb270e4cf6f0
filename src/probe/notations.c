#include "notations.h"

#include "ftctl/base/ip_address.h"
#include "ftctl/base/text.h"

static struct notation enum_notation(struct arena *arena, const struct type *type,
				     unsigned int bits, bool is_signed)
{
	struct value_names *names =
		arena_init(arena, struct value_names, *type->name ? type->name : NULL);

	vector_each(entry, &type->enumerators)
		value_names_add(arena, names, number_extend(entry->value, bits, is_signed),
				entry->name);
	return (struct notation){ NOTATION_ENUM, true, names };
}

struct notation readings_notation(const struct probe *probe, const struct probe_field *field)
{
	const struct reading *first = NULL;

	for (size_t i = 0; i < probe->target->sites.count; i++) {
		const struct reading *reading = &field->readings[i];
		const struct type *type = reading->type;

		if (reading->unavailable)
			continue;
		if (reading->form == FORM_NUMBER && type && type->enumerators.count)
			return enum_notation(probe->context->arena, type, type->size * 8,
					     type->is_signed);
		if (first && first->notation.kind != reading->notation.kind)
			return (struct notation){ 0 };
		first = first ?: reading;
	}
	return first ? first->notation : (struct notation){ 0 };
}

/* The kernel takes an array of four bytes for a number, unless they are characters. */
static bool is_word_of_bytes(const struct event_field *field)
{
	return field->is_array && field->notation.kind == NOTATION_IPV4 &&
	       !strstr(field->c_type, "char");
}

struct error *own_notation_apply(struct probe *probe, struct probe_field *field,
				 const struct event_field *own, const char *type)
{
	const struct notation_type *cast = notation_type_find(type);
	struct event_field typed = *own;
	struct error *error;

	if (type && !cast)
		return NULL;
	if (cast) {
		error = event_field_retype(&typed, cast);
		if (error && own->is_array)
			return error;
		if (error_drop(error) || typed.bits != own->bits || typed.kind != own->kind)
			return NULL;
		field->plain = arena_copy(probe->context->arena, &typed, sizeof(typed));
	}
	if (!field->plain)
		return NULL;
	field->notation = typed.notation;
	if (is_word_of_bytes(&typed))
		*field->readings = (struct reading){
			FORM_NUMBER,
			fetch_direct(arena_printf(probe->context->arena, "$%s", own->name)),
			MARK_UNSIGNED, 8 * IPV4_SIZE
		};
	return NULL;
}

/* Returns whether it has changed the notation. */
static bool names_complete(struct probe_context *context, const struct event_field *field,
			   struct notation *notation)
{
	const struct value_names *known = notation->names;
	bool is_signed = field->kind == VALUE_SIGNED;
	struct arena *arena = context->arena;
	struct value_names *names;
	const struct type *type;
	int64_t value;

	if (!notation->kind && !field->is_array && field->kind != VALUE_HEX &&
	    text_after(text_skip(field->c_type, "const "), "enum ") &&
	    context_kernel_types(context) &&
	    !error_drop(type_parse(arena, context->kernel_types, field->c_type, &type))) {
		*notation = enum_notation(arena, type, field->bits, is_signed);
		return true;
	}
	if (!known || !known->unvalued.count || !context_kernel_types(context))
		return false;
	notation->names = names = arena_init(arena, struct value_names, known->tag);
	vector_each(entry, &known->all)
		value_names_add(arena, names, entry->value, entry->name);
	vector_each(entry, &known->unvalued) {
		if (context_enumerator_find(context, NULL, entry->enumerator, &value))
			value_names_add(arena, names, number_extend(value, field->bits, is_signed),
					entry->name);
		else
			vector_push(arena, &names->unvalued, *entry);
	}
	return true;
}

void field_names_complete(struct probe *probe, struct probe_field *field)
{
	struct event_field *named;

	if (!field->plain || !names_complete(probe->context, field->plain, &field->notation))
		return;
	field->plain = named = arena_copy(probe->context->arena, field->plain, sizeof(*named));
	named->notation = field->notation;
}

void view_names_complete(const struct probe *probe, struct event_view *view)
{
	if (error_drop(target_event_type(probe->context, probe->target)))
		return;
	vector_each(field, &probe->target->type->fields) {
		struct field_view named = { field->name, field->label, field->notation };

		if (names_complete(probe->context, field, &named.notation))
			vector_push(probe->context->arena, &view->fields, named);
	}
}
