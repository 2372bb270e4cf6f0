#include "recorded_names.h"

#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/event.h"
#include "ftctl/tracefile/dat.h"

struct latest {
	uint64_t ts;
	int tid;
	char name[COMM_LENGTH_MAX + 1];
};

static void note_add(struct recorded_names *names, const struct latest *latest)
{
	auto_buffer struct buffer value = { 0 };

	buffer_printf(&value, "%" PRIu64 " %d %s", latest->ts, latest->tid, latest->name);
	dat_notes_add(&names->notes, NOTE_NAMED_UNTIL, buffer_text(&value));
}

void recorded_names_add(struct recorded_names *names, uint64_t ts, int tid, const char *name)
{
	struct latest *latest;

	if (!tid)
		return;
	names->latest.value_size = sizeof(*latest);
	latest = dict_add(&names->latest, &tid, sizeof(tid));
	if (latest->tid && !text_equal(latest->name, name))
		note_add(names, latest);
	latest->ts = ts;
	latest->tid = tid;
	strncpy(latest->name, name, COMM_LENGTH_MAX);
}

const char *recorded_names_finish(struct recorded_names *names, struct arena *arena,
				  const char *saved)
{
	pointer_list all = dict_values(&names->latest, arena);
	string_list lines = text_split(arena, saved, "\n");
	auto_buffer struct buffer table = { 0 };

	vector_each(line, &lines) {
		int tid = (int)number_after(*line, "");

		if (!dict_find(&names->latest, &tid, sizeof(tid)))
			buffer_printf(&table, "%s\n", *line);
	}
	vector_each(entry, &all) {
		const struct latest *latest = *entry;
		int length = (int)strcspn(latest->name, "\n");

		/* The table cannot hold a line break, or a name that is blank. */
		if (latest->name[length] || !*text_skip_blanks(latest->name))
			note_add(names, latest);
		buffer_printf(&table, "%d %.*s\n", latest->tid, length, latest->name);
	}
	return arena_strdup(arena, buffer_text(&table));
}

void recorded_names_clear(struct recorded_names *names)
{
	dict_clear(&names->latest);
	names->notes.length = 0;
}
