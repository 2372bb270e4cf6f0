/* The fields that a request names. */

#include "ftctl/base/text.h"
#include "ftctl/probe/probe.h"
#include "model.h"

static enum builtin builtin_find(const char *name)
{
	static const struct {
		const char *name;
		enum builtin builtin;
	} names[] = { { "comm", BUILTIN_COMM },		{ "COMM", BUILTIN_COMM },
		      { "tid", BUILTIN_TID },		{ "common_pid", BUILTIN_TID },
		      { "cpu", BUILTIN_CPU },		{ "CPU", BUILTIN_CPU },
		      { "common_cpu", BUILTIN_CPU },	{ "event", BUILTIN_EVENT },
		      { "probe", BUILTIN_EVENT },	{ "kstack", BUILTIN_KSTACK },
		      { "stacktrace", BUILTIN_KSTACK }, { "ustack", BUILTIN_USTACK } };

	for (size_t i = 0; i < ARRAY_COUNT(names); i++)
		if (text_equal(name, names[i].name))
			return names[i].builtin;
	return BUILTIN_NONE;
}

void column_add(struct arena *arena, column_list *columns, const struct field_spec *spec)
{
	const char *label = expr_label(arena, &spec->expr);

	vector_push(arena, columns,
		    (struct column){ spec->name ?: label, *spec,
				     spec->type ? BUILTIN_NONE : builtin_find(label) });
}

struct error *columns_parse(struct arena *arena, const char *text, column_list *columns)
{
	field_spec_list specs = { 0 };

	TRY(field_specs_parse(arena, text, 0, strlen(text), &specs));
	if (!specs.count)
		return error_usage("a list of fields is empty");
	vector_each(spec, &specs) {
		column_add(arena, columns, spec);
		for (size_t i = 0; i + 1 < columns->count; i++)
			if (text_equal(columns->items[i].label,
				       columns->items[columns->count - 1].label))
				return error_usage("%s is named twice", columns->items[i].label);
	}
	if (columns->count > COLUMN_LIMIT)
		return error_usage("at most %d fields can be named", COLUMN_LIMIT);
	return NULL;
}

bool columns_have(const column_list *columns, enum builtin builtin)
{
	return vector_any(column, columns, column->builtin == builtin);
}
