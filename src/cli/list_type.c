/* list, for a kernel type. */

#include "command.h"
#include "ftctl/base/text.h"
#include "ftctl/output/table.h"

static void json_add(struct arena *arena, struct buffer *out, const struct type *type,
		     const member_list *members)
{
	json_object_start(out, "name", type_spelling(arena, type));
	buffer_printf(out, ",\"size\":%" PRIu64 ",\"%s\":[", type->size,
		      type->kind == TYPE_ENUM ? "values" : "members");
	vector_each(enumerator, &type->enumerators) {
		buffer_add_if(out, enumerator > type->enumerators.items, ",");
		json_object_start(out, "name", enumerator->name);
		buffer_printf(out, ",\"value\":%" PRId64 "}", enumerator->value);
	}
	vector_each(member, members) {
		buffer_add_if(out, member > members->items, ",");
		json_object_start(out, "name", member->name);
		json_text_add(out, "type", type_spelling(arena, member->type));
		buffer_printf(out, ",\"offset\":%" PRIu64 ",\"size\":%" PRIu64,
			      member->bit_offset / 8, member->type->size);
		if (member->bit_size)
			buffer_printf(out, ",\"first_bit\":%" PRIu64 ",\"bits\":%u",
				      member->bit_offset % 8, member->bit_size);
		buffer_add_char(out, '}');
	}
	buffer_add_text(out, "]}\n");
}

static void text_add(struct arena *arena, struct buffer *out, const struct type *type,
		     const member_list *members)
{
	struct table table = { arena, 4, .has_heading = true };

	if (type->kind == TYPE_ENUM)
		table_row(&table, "VALUE", "NAME", "", "");
	else
		table_row(&table, "OFFSET", "SIZE", "TYPE", "NAME");
	vector_each(enumerator, &type->enumerators)
		table_row(&table, arena_printf(arena, "%" PRId64, enumerator->value),
			  enumerator->name, "", "");
	vector_each(member, members) {
		const char *size = arena_printf(arena, "%" PRIu64, member->type->size);

		if (member->bit_size)
			size = arena_printf(arena, "b%u@%" PRIu64, member->bit_size,
					    member->bit_offset % 8);
		table_row(&table, arena_printf(arena, "0x%" PRIx64, member->bit_offset / 8), size,
			  type_spelling(arena, member->type), member->name);
	}
	table_print(&table, out);
}

bool pattern_names_type(const char *pattern)
{
	return text_after(pattern, "struct ") || text_after(pattern, "union ") ||
	       text_after(pattern, "enum ");
}

struct error *session_type_list(struct session *session, const char *name)
{
	auto_buffer struct buffer out = { 0 };
	member_list members;
	const struct type *type;

	if (!context_kernel_types(&session->context))
		return error_new("cannot find %s: %s", name, session->context.kernel_types_problem);
	TRY(context_kernel_type_parse(&session->context, name, &type));
	while (type->target)
		type = type->target;
	members = type_members_flat(session->arena, type, SIZE_MAX);
	if (session->format == FORMAT_JSON)
		json_add(session->arena, &out, type, &members);
	else
		text_add(session->arena, &out, type, &members);
	return session_print(session, &out);
}
