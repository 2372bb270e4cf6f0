#include "ftctl/plan/borrow.h"

#include "ftctl/base/hex.h"
#include "ftctl/base/text.h"

#define FILE_NAME_MAX 40
/* Every kernel has it, and it stays quiet even if somebody enables all events. */
#define NOTE_PLACE "kernel_halt"
/* A fetch argument has at most 63 characters. */
#define PART_LENGTH 56
#define PART_START "=\\\""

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

const char *borrow_note_probe_make(struct arena *arena, const old_setting_list *settings)
{
	synthetic_field_list fields = borrow_note_make(arena, settings);
	string_list names = { 0 }, words = strings_of(arena, NOTE_PLACE);
	const char *text;

	vector_each(field, &fields)
		vector_push(arena, &names, field->name);
	for (text = text_join(arena, &names, "."); *text; text += strnlen(text, PART_LENGTH))
		strings_printf(arena, &words, "part%zu" PART_START "%.*s\"", words.count,
			       PART_LENGTH, text);
	return text_join(arena, &words, " ");
}

static const char *parts_join(struct arena *arena, const char *body)
{
	const char *text = "";

	while ((body = strstr(body, PART_START))) {
		body += strlen(PART_START);
		text = arena_printf(arena, "%s%.*s", text, (int)strcspn(body, "\""), body);
	}
	return text;
}

old_setting_list borrow_note_read(struct arena *arena, const char *body)
{
	const char *names = strstr(body, PART_START) ? parts_join(arena, body) : body;
	string_list words = text_split(arena, names, ".;" BLANKS);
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
