#include "ftctl/kernel/synthetic.h"

#include "ftctl/base/text.h"

#define SYNTHETIC_FIELD_LIMIT 64

struct error *synthetic_limits_check(const struct synthetic *synthetic)
{
	if (synthetic->fields.count <= SYNTHETIC_FIELD_LIMIT)
		return NULL;
	return error_new("it has %zu fields, and the kernel takes %d", synthetic->fields.count,
			 SYNTHETIC_FIELD_LIMIT);
}

const char *synthetic_fields_render(struct arena *arena, const synthetic_field_list *fields)
{
	string_list texts = { 0 };

	vector_each(field, fields) {
		if (field->bits == SYNTHETIC_TEXT)
			strings_printf(arena, &texts, "char %s[]", field->name);
		else
			strings_printf(arena, &texts, "u%u %s", field->bits, field->name);
	}
	return text_join(arena, &texts, "; ");
}
