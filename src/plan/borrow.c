#include "ftctl/plan/borrow.h"

#include "ftctl/base/hex.h"
#include "ftctl/base/text.h"

#define FILE_NAME_MAX 40

/* A note names nothing but these, whoever wrote it. */
static const char *const files[] = {
	GRAPH_LIST_FILE,  "max_graph_depth",	   GRAPH_ARGUMENTS_FILE, "tracing_on",
	"trace_clock",	  "buffer_size_kb",	   "set_ftrace_pid",	 "set_ftrace_notrace_pid",
	"current_tracer", "options/function-fork",
};

static const char *field_prefix(struct arena *arena, const char *file)
{
	return arena_printf(arena, "%s_was_", text_to_identifier(arena, file, FILE_NAME_MAX));
}

synthetic_field_list borrow_note_make(struct arena *arena, const old_setting_list *settings)
{
	synthetic_field_list fields = { 0 };

	vector_each(old, settings) {
		const char *name = arena_printf(arena, "%s%s", field_prefix(arena, old->file),
						text_to_hex(arena, old->was));

		vector_push(arena, &fields, (struct synthetic_field){ name, 8 });
	}
	return fields;
}

old_setting_list borrow_note_read(struct arena *arena, const char *fields)
{
	string_list words = text_split(arena, fields, ";" BLANKS);
	old_setting_list borrowed = { 0 };

	vector_each(word, &words) {
		for (size_t i = 0; i < ARRAY_COUNT(files); i++) {
			const char *was = text_after(*word, field_prefix(arena, files[i]));

			if (was)
				vector_push(arena, &borrowed,
					    (struct old_setting){ files[i],
								  text_from_hex(arena, was) });
		}
	}
	return borrowed;
}
