/*
 * Puts back the top level's settings for a capture that died with them. Its note has the old values
 * (see plan/borrow.h), but not whether somebody has used the top level since. So the graph's
 * settings go back only if set_graph_function still lists one of the capture's functions, and the
 * buffer's only if it still draws that graph or is idle.
 */
#include "borrowed.h"

#include "ftctl/base/text.h"
#include "ftctl/kernel/trigger.h"
#include "ftctl/tracefs/ownership.h"
#include "ftctl/tracefs/rings.h"

bool borrow_note_is(struct event_name event, const char *capture)
{
	if (text_equal(event.system, SYNTHETIC_SYSTEM))
		return text_equal(text_after(event.name, capture) ?: "", "_" BORROW_NOTE_STEM);
	return event_name_equal(event, (struct event_name){ capture, BORROW_NOTE_STEM });
}

static struct error *graph_owner_test(const struct tracefs *tracefs, struct arena *arena,
				      const old_setting_list *borrowed, bool *is_ours)
{
	string_list lines;
	char *text;

	*is_ours = false;
	TRY(tracefs_read(tracefs, arena, GRAPH_LIST_FILE, &text));
	lines = trigger_lines(arena, text);
	vector_each(line, &lines)
		vector_each(old, borrowed)
			*is_ours |= *old->was == '!' &&
				    text_matches(old->was + 1,
						 arena_strndup(arena, *line, strcspn(*line, " ")));
	return NULL;
}

/* It still draws the capture's graph, or is idle, as it is when the capture dies setting it up. */
static struct error *buffer_owner_test(const struct tracefs *tracefs, struct arena *arena,
				       bool graph_is_ours, bool *is_ours)
{
	char *tracer, *events;

	TRY(tracefs_read(tracefs, arena, "current_tracer", &tracer));
	TRY(tracefs_read(tracefs, arena, "set_event", &events));
	if (text_after(tracer, "function_graph"))
		*is_ours = graph_is_ours;
	else
		*is_ours = text_after(tracer, "nop") && !*events && !buffer_entries(tracefs, NULL);
	return NULL;
}

struct error *borrowed_return(const struct tracefs *tracefs, const char *note,
			      struct reporter *reporter)
{
	auto_arena struct arena *arena = arena_new();
	old_setting_list borrowed = borrow_note_read(arena, note);
	struct error *error = top_level_lock(tracefs, arena);
	bool graph_is_ours, buffer_is_ours, keeps_buffer = false;

	/* If a running capture has the settings, the dead one no longer had them. */
	if (error)
		return error_unless(EAGAIN, error);
	TRY(graph_owner_test(tracefs, arena, &borrowed, &graph_is_ours));
	TRY(buffer_owner_test(tracefs, arena, graph_is_ours, &buffer_is_ours));
	for (size_t i = borrowed.count; i-- > 0;) {
		const struct old_setting *old = &borrowed.items[i];
		bool is_ours = strstr(old->file, "graph") ? graph_is_ours : buffer_is_ours;

		if (is_ours)
			TRY(tracefs_restore(tracefs, old->file, old->was));
		else if (!strstr(old->file, "graph"))
			keeps_buffer = true;
	}
	if (keeps_buffer)
		report_note(reporter,
			    "somebody has since taken over the top-level buffer that a dead "
			    "capture borrowed, so its clock, size and tracer stay as they are");
	return NULL;
}
