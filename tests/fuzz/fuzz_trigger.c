/* A trigger as the user writes it, a trigger file, and a hist's table. */
#include "ftctl/kernel/hist_file.h"
#include "ftctl/kernel/trigger.h"
#include "ftctl/probe/arm.h"
#include "harness.h"

static void table_read(const char *text, struct hist_layout layout)
{
	struct hist_row row;

	for (const char *at = text; (at = hist_row_find(at)) && hist_row_parse(&at, layout, &row);)
		assert(!row.text.left || (row.text.at > text && row.text.at + row.text.left <= at));
	hist_total(text, "Hits");
}

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	struct trigger_text parts = trigger_split(arena, data);
	string_list lines = trigger_lines(arena, data);
	const char *filter;

	table_read(data, (struct hist_layout){ 1 + size % 2, size & 2, size & 4 });
	vector_each(line, &lines)
		assert(*trigger_removal(arena, *line) == '!');
	assert(text_after(parts.action, parts.kind));
	if (!parts.filter_start)
		return NULL;
	TRY(event_filter_render(fuzz_context(arena), (struct event_name){ "sched", "sched_switch" },
				data, parts.filter_start, &filter));
	assert(!filter || !strchr(filter, '\n'));
	return NULL;
}
