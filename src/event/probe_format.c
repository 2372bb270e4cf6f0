#include "probe_format.h"

#include "ftctl/base/text.h"
#include "ftctl/event/annotation.h"
#include "ftctl/event/value.h"

/* A format lists an x64 as u64. Only the print format, " name=0x%Lx", tells them apart. */
static void display_read(struct arena *arena, struct event_field *field, const char *print_format)
{
	const char *key = arena_printf(arena, " %s=", field->name);
	const char *style = strstr(print_format, key);

	if (!style || field->kind == VALUE_TEXT)
		return;
	style = text_skip(style + strlen(key), "{");
	if (text_after(style, "0x%"))
		field->kind = VALUE_HEX;
	else if (text_after(style, "%pS"))
		field->kind = VALUE_SYMBOL;
}

static struct event_field *subject_find(struct event_type *type,
					const struct event_field *annotation, const char *prefix)
{
	const char *name = text_after(annotation->name, prefix);

	return name ? (struct event_field *)event_field_find(type, name) : NULL;
}

static void pointer_apply(struct event_type *type, struct event_field *annotation)
{
	const char *rest = text_after(annotation->name, ANNOTATION_POINTER);
	struct event_field *subject = NULL;

	if (rest && *rest && rest[1] == '_')
		subject = (struct event_field *)event_field_find(type, rest + 2);
	/* Only an earlier field can be the subject, so the list has no circle. */
	if (!subject || subject >= annotation || text_after(subject->name, ANNOTATION_POINTER))
		return;
	annotation->pointer = subject->pointer;
	subject->pointer = annotation;
}

static void notation_apply(struct event_type *type, const struct event_field *annotation)
{
	const char *rest = text_after(annotation->name, ANNOTATION_NOTATION);
	struct event_field *subject = NULL;

	if (rest && *rest && rest[1] == '_')
		subject = (struct event_field *)event_field_find(type, rest + 2);
	if (subject && notation_of_letter(*rest).kind >= NOTATION_ERRNO)
		subject->notation = notation_of_letter(*rest);
}

/* Whether it belongs to the value before it. If so, that learns of it. */
static bool part_apply(struct arena *arena, struct event_field *value, struct event_field *part)
{
	if (text_after(part->name, ANNOTATION_WALK)) {
		path_step_add(arena, value, part);
		return true;
	}
	if (text_after(part->name, ANNOTATION_OPERAND)) {
		part->operand = value->operand;
		value->operand = part;
		return true;
	}
	return false;
}

static void annotation_apply(struct event_type *type, struct event_field *annotation)
{
	struct event_field *marked = subject_find(type, annotation, ANNOTATION_MARK);
	struct event_field *guarded = subject_find(type, annotation, ANNOTATION_GUARD);
	struct event_field *zero_guarded = subject_find(type, annotation, ANNOTATION_ZERO_GUARD);
	struct event_field *array_guarded = subject_find(type, annotation, ANNOTATION_ARRAY_GUARD);
	struct event_field *text = subject_find(type, annotation, ANNOTATION_FIRST_BYTE);

	if (text)
		text->first_byte = annotation;
	if (marked)
		marked->mark = annotation;
	if (guarded)
		guarded->guard = annotation;
	if (array_guarded) {
		array_guarded->guard = annotation;
		array_guarded->guard_is_array = true;
	}
	pointer_apply(type, annotation);
	notation_apply(type, annotation);
	if (zero_guarded) {
		zero_guarded->guard = annotation;
		zero_guarded->guards_zero_only = true;
	}
	if (text_equal(annotation->name, ANNOTATION_COMM))
		type->comm = annotation;
	if (text_equal(annotation->name, ANNOTATION_CALLER))
		type->caller = annotation;
}

void probe_format_apply(struct arena *arena, struct event_type *type, const char *print_format)
{
	struct event_field *last_string = NULL, *last_whole = NULL;

	vector_each(field, &type->fields) {
		field->fetched = !text_equal(type->system, "synthetic");
		display_read(arena, field, print_format);
		if (field->storage == STORAGE_DYNAMIC) {
			if (last_string)
				last_string->next_string = field;
			last_string = field;
		}
		if (last_whole && part_apply(arena, last_whole, field))
			continue;
		if (last_whole && text_after(field->name, ANNOTATION_LENGTH))
			last_whole->length = field;
		if (last_whole && text_after(field->name, ANNOTATION_MORE))
			last_whole->size += field->size;
		else
			last_whole = field;
		if (text_equal(field->name, "__probe_ip") ||
		    text_equal(field->name, "__probe_func") ||
		    text_equal(field->name, ANNOTATION_SITE))
			type->site = field;
		else if (text_equal(field->name, "__probe_ret_ip") ||
			 text_equal(field->name, ANNOTATION_RETURN_SITE))
			type->return_site = field;
		else if (text_after(field->name, ANNOTATION_PREFIX))
			annotation_apply(type, field);
		else
			vector_push(arena, &type->shown, field);
	}
	if (event_field_find(type, ANNOTATION_STAND_IN))
		type->site = type->return_site = NULL;
}
