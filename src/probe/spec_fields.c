/* Parses a list of [NAME=]EXPR[:TYPE]. */
#include "ftctl/base/text.h"
#include "ftctl/probe/spec.h"
#include "words.h"

/* Blanks beside an operator, or after a cast, do not end a field. */
static bool field_goes_on(const char *start, const char *end)
{
	const char *next = text_skip_blanks(end);

	if (!*next || *next == ',')
		return false;
	return strchr("=:.>", end[-1]) || strchr("=:.", *next) || text_after(next, "->") ||
	       (end - start > 2 && end[-1] == ')' && end[-2] == '*');
}

static struct error *field_parse(struct arena *arena, const char *source, size_t start,
				 const char *text, struct field_spec *field)
{
	size_t length = text_identifier_length(text);
	const char *expr = text_skip_blanks(text + length), *colon;

	*field = (struct field_spec){ 0 };
	if (length && *expr == '=') {
		field->name = arena_strndup(arena, text, length);
		expr = text_skip_blanks(expr + 1);
	} else {
		expr = text;
	}
	colon = word_find(expr, ":");
	if (*colon) {
		field->type = text_trim(arena, colon + 1);
		field->type_column = start + (text_skip_blanks(colon + 1) - text);
		if (strpbrk(field->type, KERNEL_BREAKS))
			return error_at(error_new("'%s' is not a type", field->type), source,
					field->type_column);
	}
	length = strlen(text_trim(arena, arena_strndup(arena, expr, colon - expr)));
	return expr_parse(arena, source, start + (expr - text), length, &field->expr);
}

struct error *field_specs_parse(struct arena *arena, const char *source, size_t start, size_t end,
				field_spec_list *fields)
{
	const char *text = arena_strndup(arena, source, end), *at = text + start;

	while (*(at += strspn(at, BLANKS ","))) {
		const char *stop = word_find(at, BLANKS ",");
		struct field_spec field;

		while (field_goes_on(at, stop))
			stop = word_find(text_skip_blanks(stop), BLANKS ",");
		if (fields->count == FIELD_LIMIT)
			return error_new("a probe can have at most %d fields", FIELD_LIMIT);
		TRY(field_parse(arena, source, at - text, arena_strndup(arena, at, stop - at),
				&field));
		vector_push(arena, fields, field);
		at = stop;
	}
	return NULL;
}

struct error *probe_spec_fields(struct arena *arena, const struct probe_spec *spec,
				field_spec_list *fields)
{
	*fields = (field_spec_list){ 0 };
	return field_specs_parse(arena, spec->source, spec->fields_start, spec->fields_end, fields);
}

static bool filter_tests(const struct filter *filter, const char *operand)
{
	if (!filter)
		return false;
	if (filter->kind == FILTER_COMPARE)
		return text_equal(filter->operand, operand);
	return filter_tests(filter->left, operand) || filter_tests(filter->right, operand);
}

struct error *field_unshown_check(const struct probe_spec *spec, const struct field_spec *field,
				  const char *what)
{
	const char *name = field->name ?: field->expr.text;

	/* The kernel's own syntax names a field by its position, so any may be the tested one. */
	if (filter_tests(spec->filter, name) || (spec->head && spec->filter && !field->name))
		return NULL;
	return error_hint(
		error_at(error_usage("%s cannot show the field %s", what, name), field->expr.source,
			 field->expr.column),
		"leave it out, or test it after `if`; `ftctl trace` shows a probe's own fields");
}

struct error *fields_unshown_check(struct arena *arena, const struct probe_spec *spec, size_t first,
				   const char *what)
{
	field_spec_list fields;

	TRY(probe_spec_fields(arena, spec, &fields));
	for (size_t i = first; i < fields.count; i++)
		TRY(field_unshown_check(spec, &fields.items[i], what));
	return NULL;
}
