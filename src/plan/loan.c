#include "ftctl/plan/loan.h"

#include <string.h>

#include "ftctl/base/hex.h"
#include "ftctl/base/text.h"

#define FILE_NAME_MAX 40

/* A note names nothing but these, whoever wrote it. */
static const char *const files[] = {
	LOAN_GRAPH_LIST,
	"max_graph_depth",
	"tracing_on",
	"trace_clock",
	"buffer_size_kb",
	"set_ftrace_pid",
	"set_ftrace_notrace_pid",
	"current_tracer",
	"options/function-fork",
};

const char *loans_note(struct arena *arena, const loan_list *loans)
{
	string_list fields = { 0 };

	vector_each(loan, loans)
		vector_push(arena, &fields,
			    arena_printf(arena, "u8 %s_was_%s",
					 text_to_identifier(arena, loan->file, FILE_NAME_MAX),
					 text_to_hex(arena, loan->was)));
	return text_join(arena, &fields, "; ");
}

loan_list loans_from_note(struct arena *arena, const char *fields)
{
	string_list words = text_split(arena, fields, ";" BLANKS);
	loan_list loans = { 0 };

	vector_each(word, &words) {
		for (size_t i = 0; i < ARRAY_COUNT(files); i++) {
			const char *rest = text_after(
				*word, text_to_identifier(arena, files[i], FILE_NAME_MAX));
			const char *was = rest ? text_after(rest, "_was_") : NULL;

			if (was)
				vector_push(arena, &loans,
					    (struct loan){ files[i], text_from_hex(arena, was) });
		}
	}
	return loans;
}
