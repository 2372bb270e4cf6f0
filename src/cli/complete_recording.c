/* Completes the names in a trace.dat file. Its formats are only skimmed, as there can be 2000. */
#include <sys/stat.h>

#include "complete.h"
#include "ftctl/base/text.h"
#include "ftctl/event/annotation.h"
#include "ftctl/event/choice.h"
#include "ftctl/tracefile/recording.h"

struct recorded {
	struct event_type type; /* only its names and its view */
	const char *format;
};

typedef VECTOR(struct recorded) recorded_list;

static recorded_list recorded_read(struct arena *arena, const char *path)
{
	recorded_list events = { 0 };
	struct recording *recording;
	struct dat_notes notes;
	struct stat status;

	/* To read a pipe would wait, and use it up. */
	if (text_equal(path, "-") || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    error_drop(recording_open(arena, path, &recording)))
		return events;
	dat_notes_read(arena, recording->header.notes, &notes);
	vector_each(format, &recording->header.formats) {
		const char *name = text_after(format->text, "name: "),
			   *id = strstr(format->text, "\nID: ");
		struct event_type type = { .system = format->system };

		if (!name || !id || text_equal(format->system, "ftrace"))
			continue;
		type.name = type.title = arena_strndup(arena, name, strcspn(name, "\n"));
		type.label = arena_printf(arena, "%s:%s", type.system, type.name);
		type.view = map_get_number(&notes.views, strtoull(id + strlen("\nID: "), NULL, 10));
		if (type.view) {
			type.title = type.view->title ?: type.title;
			type.label = type.view->label ?: type.label;
		}
		if (!type.view || !type.view->is_internal)
			vector_push(arena, &events, (struct recorded){ type, format->text });
	}
	return events;
}

/* A field's line starts as "field:char comm[16];". */
static void format_fields_offer(struct completion *completion, const char *at, const char *format)
{
	for (const char *line = format; (line = strstr(line, "\tfield:")); line++) {
		const char *end = line + strcspn(line, ";\n"), *name;

		if (end[-1] == ']')
			end = memrchr(line, '[', end - line) ?: end;
		name = identifier_start(line, end);
		if (!text_after(name, "common_") && !text_after(name, "__") &&
		    !text_after(name, ANNOTATION_PREFIX))
			offer(completion, at, arena_strndup(completion->arena, name, end - name),
			      NULL);
	}
}

void offer_recorded_fields(struct completion *completion, const char *at, const char *path,
			   const char *event)
{
	struct arena *arena = completion->arena;
	const char *name = arena_strndup(arena, event, strcspn(event, " "));
	struct choice choice = choice_make(arena, prefix_recorded_label(arena, name));
	recorded_list events = recorded_read(arena, path);

	/* A recorded field is named by its whole path. */
	for (const char *end; (end = strpbrk(at, " ,(!&|"));)
		at = end + 1;
	vector_each(recorded, &events) {
		const struct event_view *view = recorded->type.view;

		if (!choice_matches(&choice, &recorded->type))
			continue;
		if (view && view->selects)
			vector_each(field, &view->fields)
				offer(completion, at, field->label, NULL);
		else
			format_fields_offer(completion, at, recorded->format);
		offer_each(completion, at, "comm cpu tid");
	}
}

void offer_recorded_event(struct completion *completion, const char *at, const char *path)
{
	recorded_list events;

	if (strstr(at, " if ")) {
		offer_recorded_fields(completion, at, path, at);
		return;
	}
	events = recorded_read(completion->arena, path);
	vector_each(recorded, &events)
		offer(completion, at, recorded->type.label, NULL);
	if (!completion->candidates.count)
		vector_each(recorded, &events)
			offer(completion, at, recorded->type.title, NULL);
}
