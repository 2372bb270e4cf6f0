#include "ftctl/kernel/trigger.h"

#include "ftctl/base/text.h"

struct trigger_text trigger_split(struct arena *arena, const char *text)
{
	const char *start = text_skip_blanks(text), *end = start + strcspn(start, BLANKS);
	const char *rest = text_skip_blanks(end);
	struct trigger_text parts = {
		.kind = arena_strndup(arena, start, strcspn(start, ":" BLANKS)),
		.action = text_trim(arena, start),
	};

	if (text_after(rest, "if") && text_identifier_length(rest) == 2) {
		parts.action = arena_strndup(arena, start, end - start);
		parts.filter_start = rest + 2 - text;
	}
	return parts;
}

string_list trigger_lines(struct arena *arena, const char *file_text)
{
	string_list all = text_split(arena, file_text, "\n"), lines = { 0 };

	vector_each(line, &all) {
		const char *text = text_before(arena, *line, " [active]") ?: *line;

		if (*text != '#')
			vector_push(arena, &lines, text_before(arena, text, " [paused]") ?: text);
	}
	return lines;
}

const char *trigger_removal(struct arena *arena, const char *text)
{
	struct trigger_text parts = trigger_split(arena, text);
	string_list words = text_split(arena, parts.action, ":");

	/* A hist is found by its whole text, and any other trigger by its kind and its target. */
	if (text_equal(parts.kind, "hist"))
		return arena_printf(arena, "!%s", text);
	words.count = MIN(words.count, strstr(parts.kind, "able_") ? 3 : 1);
	return arena_printf(arena, "!%s", text_join(arena, &words, ":"));
}
