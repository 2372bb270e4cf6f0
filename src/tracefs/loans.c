#include "loans.h"

#include <errno.h>

#include "ftctl/base/text.h"
#include "ftctl/plan/trigger.h"
#include "ftctl/tracefs/ownership.h"
#include "ftctl/tracefs/rings.h"

struct event_name loan_note_event(struct arena *arena, const char *capture)
{
	return (struct event_name){ "synthetic",
				    arena_printf(arena, "%s_" LOAN_EVENT_STEM, capture) };
}

static struct error *graph_test(const struct tracefs *tracefs, struct arena *arena,
				const loan_list *loans, bool *is_ours)
{
	string_list lines;
	char *text;

	*is_ours = false;
	TRY(tracefs_read(tracefs, arena, LOAN_GRAPH_LIST, &text));
	lines = trigger_lines(arena, text);
	vector_each(line, &lines)
		vector_each(loan, loans)
			*is_ours |= *loan->was == '!' &&
				    text_matches(loan->was + 1,
						 arena_strndup(arena, *line, strcspn(*line, " ")));
	return NULL;
}

/* It still draws the capture's graph, or is idle, as it is when the capture dies setting it up. */
static struct error *buffer_test(const struct tracefs *tracefs, struct arena *arena,
				 bool graph_is_ours, bool *is_ours)
{
	char *tracer, *events;

	TRY(tracefs_read(tracefs, arena, "current_tracer", &tracer));
	TRY(tracefs_read(tracefs, arena, "set_event", &events));
	*is_ours = text_after(tracer, "function_graph") ? graph_is_ours
							: text_after(tracer, "nop") && !*events &&
								  !buffer_entries(tracefs, NULL);
	return NULL;
}

struct error *loans_return(const struct tracefs *tracefs, const char *note,
			   struct reporter *reporter)
{
	auto_arena struct arena *arena = arena_new();
	loan_list loans = loans_from_note(arena, note);
	struct error *error = top_level_lock(tracefs, arena);
	bool graph_is_ours, buffer_is_ours, keeps_buffer = false;

	/* If a running capture has the settings, the dead one had returned them, or never took
	 * them. */
	if (error)
		return error_unless(EAGAIN, error);
	TRY(graph_test(tracefs, arena, &loans, &graph_is_ours));
	TRY(buffer_test(tracefs, arena, graph_is_ours, &buffer_is_ours));
	for (size_t i = loans.count; i-- > 0;) {
		const struct loan *loan = &loans.items[i];
		bool is_of_graph = strstr(loan->file, "graph") != NULL;

		keeps_buffer |= !is_of_graph && !buffer_is_ours;
		if (is_of_graph ? graph_is_ours : buffer_is_ours)
			TRY(tracefs_restore(tracefs, loan->file, loan->was));
	}
	if (keeps_buffer)
		report_note(reporter,
			    "somebody has since taken over the top-level buffer that a dead "
			    "capture borrowed, so its clock, size and tracer stay as they are");
	return NULL;
}
