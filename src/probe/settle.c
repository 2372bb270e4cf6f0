/*
 * All sites of an event must have the same fields with the same types, or the kernel refuses the
 * second. But the sites of a USDT probe or an inlined line can differ. So each field gets one shape
 * that holds the value of every site, and where they differ a mark: a constant that tells the
 * reader what this site's value really is (event/annotation.h). For an int here and a u64 there:
 *
 *   n=%dx:u64 _ftk_n=\0x10020:u32    signed, 32 bits
 *   n=%di:u64 _ftk_n=\0x20040:u32    unsigned, 64 bits
 */

#include "arguments.h"
#include "ftctl/base/text.h"

/* The kernel's 3072 bytes for a record's fixed part, less the other fields. */
#define TEXT_ROOM 2560

static bool constant_value(const struct reading *reading, int64_t *value)
{
	if (reading->form != FORM_NUMBER || reading->is_bitfield || reading->kind == MARK_FLOAT ||
	    reading->high || *reading->fetch.text != '\\' ||
	    !number_parse_signed(reading->fetch.text + 1, value))
		return false;
	*value = (int64_t)number_extend(*value, reading->bits, reading->kind == MARK_SIGNED);
	return true;
}

/* In real programs, the site that disagrees with the others passes a constant. */
static void constant_retype(struct arena *arena, struct reading *reading,
			    const struct reading *shape)
{
	int64_t value;

	if (!constant_value(reading, &value) || shape->form != FORM_NUMBER || shape->is_bitfield ||
	    shape->kind == MARK_FLOAT ||
	    number_extend(value, shape->bits, shape->kind == MARK_SIGNED) != (uint64_t)value ||
	    (value < 0 && (shape->kind == MARK_SIGNED) != (reading->kind == MARK_SIGNED)))
		return;
	*reading = (struct reading){ FORM_NUMBER, fetch_constant(arena, value), shape->kind,
				     shape->bits };
}

/* The first reading that is no constant, or else the last; NULL if no site has the value. */
static const struct reading *shape_choose(const struct probe_field *field, size_t sites)
{
	const struct reading *chosen = NULL;
	int64_t value;

	for (size_t i = 0; i < sites; i++)
		if (!field->readings[i].unavailable && (!chosen || constant_value(chosen, &value)))
			chosen = &field->readings[i];
	return chosen;
}

static bool forms_agree(const struct reading *a, const struct reading *b)
{
	if (a->form != b->form || !a->length != !b->length)
		return false;
	if (a->form == FORM_PATH)
		return a->path->has_mount == b->path->has_mount;
	if (a->form == FORM_KERNEL)
		return text_equal(a->kernel_type, b->kernel_type);
	return a->form != FORM_LIST ||
	       (a->count == b->count && a->bits == b->bits && a->kind == b->kind);
}

static void number_merge(struct probe_field *field, const struct reading *reading)
{
	struct reading *shape = &field->shape;

	if (reading->kind != shape->kind || reading->bits != shape->bits ||
	    reading->is_bitfield != shape->is_bitfield || reading->shift != shape->shift) {
		*shape = (struct reading){ FORM_NUMBER, .kind = MARK_UNSIGNED, .bits = 64 };
		field->is_marked = true;
	}
	field->is_marked |= reading->kind == MARK_FLOAT || reading_needs_halves(reading) ||
			    (reading->kind == MARK_SIGNED && reading->is_bitfield);
}

/* An array guard may read a long string by chance, and that overruns a uprobe's page. */
static const char *older_guard_choose(const struct probe *probe)
{
	bool is_user = probe->target->kind->is_user;

	if (!is_user && feature_is_present(probe->context->features, FEATURE_ARRAY_GUARDS))
		return ANNOTATION_ARRAY_GUARD;
	context_note(probe->context,
		     "this kernel does not mark a failed read in a %s: one through a null pointer "
		     "is told, but one through another bad pointer gives %s",
		     is_user ? "uprobe" : "kprobe",
		     is_user ? "0 or an empty string" : "a stale value");
	return ANNOTATION_POINTER;
}

/* The kernel marks no failed read of a number, and takes an empty user string for one. */
static void guard_choose(const struct probe *probe, struct probe_field *field,
			 const struct reading *reading)
{
	if (!fetch_is_memory(&reading->fetch) || reading->fetch.cannot_fail ||
	    field->needs_no_guard || probe->is_unread ||
	    (reading->form == FORM_KERNEL && (reading->count || reading_is_string(reading))))
		return;
	if (feature_is_absent(probe->context->features, FEATURE_GUARDS))
		field->guard = older_guard_choose(probe);
	else if (!probe->target->kind->is_user || !reading->fetch.base_is_sure)
		field->guard = ANNOTATION_GUARD;
	else if (!field->guard)
		field->guard = ANNOTATION_ZERO_GUARD;
}

static struct error *field_settle(struct probe *probe, struct probe_field *field)
{
	const struct target *target = probe->target;
	const struct reading *chosen = shape_choose(field, target->sites.count);
	const char *missing = NULL;

	if (!chosen && !field->is_default && !target->kind->is_marker)
		return error_new("cannot read %s at %s: %s", field->label, target->title,
				 field->readings->unavailable);
	field->shape = chosen ? *chosen : (struct reading){ .kind = MARK_UNSIGNED, .bits = 8 };
	if (field->shape.length && !target->kind->is_user)
		return error_hint(
			error_new(
				"cannot read %s at %s: only a uprobe reads a string by its length",
				field->label, target->title),
			"name its members, which are a pointer and a length");
	if (field->shape.form == FORM_PATH && target->kind->is_user)
		return error_new("cannot read %s at %s: only the kernel's files have a path",
				 field->label, target->title);
	if (field->shape.form == FORM_KERNEL && target->kind->is_user &&
	    fetch_is_memory(&field->shape.fetch) && field->shape.count)
		return error_hint(
			error_new("an array of strings in a uprobe can overflow the kernel's page"),
			"name its elements: argv[0] argv[1]");
	for (size_t i = 0; i < target->sites.count; i++) {
		struct reading *reading = &field->readings[i];

		if (!reading->unavailable && !forms_agree(reading, &field->shape))
			reading->unavailable = "its type differs from site to site";
		missing = missing ?: reading->unavailable;
		if (reading->unavailable)
			continue;
		constant_retype(probe->context->arena, reading, &field->shape);
		if (reading->form == FORM_NUMBER)
			number_merge(field, reading);
		field->is_marked |=
			reading->form == FORM_TEXT && (reading->count || target->kind->is_user);
		if (reading->form == FORM_TEXT && reading->count != field->shape.count)
			field->shape.count = 0;
		guard_choose(probe, field, reading);
	}
	field->is_marked |= missing != NULL;
	if (missing && (target->kind->is_marker || !target->from_glob || !field->is_default))
		context_note(probe->context, "%s of %s is unavailable%s: %s", field->label,
			     target->title, chosen ? " at some sites" : "", missing);
	return NULL;
}

/*
 * If a uprobe's strings together fill a page, the kernel warns and loses the event. So text is
 * read as a window of fixed size, whose words `shape.count` now counts.
 */
static void windows_size(struct probe *probe)
{
	size_t windows = 0;

	vector_each(field, &probe->fields)
		windows += (*field)->shape.form == FORM_TEXT;
	vector_each(field, &probe->fields) {
		struct reading *shape = &(*field)->shape;
		size_t size;

		if (shape->form != FORM_TEXT)
			continue;
		size = MIN(probe->context->string_size, TEXT_ROOM / MAX(windows, 1) / 8 * 8);
		shape->count = (MIN(size, shape->count ?: size) + 7) / 8;
	}
}

/* A site that lacks the text has no use for its length. */
static struct probe_field *length_field_make(const struct probe *probe,
					     const struct probe_field *text)
{
	struct arena *arena = probe->context->arena;
	size_t sites = probe->target->sites.count;
	struct probe_field *field = arena_init(
		arena, struct probe_field,
		arena_printf(arena, ANNOTATION_LENGTH "%zu", probe->fields.count), text->label,
		.is_hidden = true, .readings = arena_alloc(arena, sites * sizeof(struct reading)));

	for (size_t i = 0; i < sites; i++) {
		if (text->readings[i].unavailable)
			field->readings[i] =
				(struct reading){ FORM_NUMBER, fetch_constant(arena, 0),
						  MARK_UNSIGNED, kernel_word_bits() };
		else
			field->readings[i] = *text->readings[i].length;
	}
	return field;
}

/* Where the kernel alone tests a text, the filter's copy of it is not fetched. */
static struct error *lengths_add(struct probe *probe)
{
	struct arena *arena = probe->context->arena;
	typeof(probe->fields) fields = probe->fields;

	probe->fields = (typeof(fields)){ 0 };
	vector_each(field, &fields) {
		if (!text_after((*field)->name, ANNOTATION_LENGTH))
			vector_push(arena, &probe->fields, *field);
		if ((*field)->shape.length && !((*field)->is_hidden && probe->kernel_decides))
			TRY(field_settle(probe, *vector_push(arena, &probe->fields,
							     length_field_make(probe, *field))));
	}
	return NULL;
}

struct error *fields_settle(struct probe *probe)
{
	vector_each(field, &probe->fields)
		TRY(field_settle(probe, *field));
	TRY(lengths_add(probe));
	if (probe->target->kind->is_user)
		windows_size(probe);
	return NULL;
}
