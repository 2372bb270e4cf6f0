#include "ftctl/kernel/trigger.h"

#include "ftctl/base/buffer.h"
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

/* 7.3 prints "common_cpu" before the CPU's field, under whichever name that was given. */
static const char *cpu_name_mend(struct arena *arena, const char *attribute)
{
	static const char *const names[] = { "common_cpu", "cpu", "CPU" };
	auto_buffer struct buffer out = { 0 };

	while (*attribute) {
		size_t length = text_identifier_length(attribute) ?: 1;
		const char *word = arena_strndup(arena, attribute, length);

		for (size_t i = 0; i < ARRAY_COUNT(names); i++)
			if (text_equal(text_after(word, "common_cpu") ?: "", names[i]))
				word = names[i];
		buffer_add_text(&out, word);
		attribute += length;
	}
	return arena_strdup(arena, buffer_text(&out));
}

/* Every kernel prints a sort key with its field's modifier, "sort=size.log2", and refuses that. */
static const char *sort_keys_mend(struct arena *arena, const char *attribute)
{
	string_list keys = text_split(arena, attribute, ",");

	vector_each(key, &keys)
		*key = arena_printf(arena, "%.*s%s", (int)strcspn(*key, "."), *key,
				    text_before(arena, *key, ".descending") ? ".descending" : "");
	return text_join(arena, &keys, ",");
}

/* The text that made a hist, and so removes it, from the text that the kernel lists. */
static const char *hist_text_mend(struct arena *arena, const char *listed)
{
	size_t length = strcspn(listed, BLANKS);
	string_list attributes = text_split(arena, arena_strndup(arena, listed, length), ":");

	vector_each(attribute, &attributes) {
		*attribute = cpu_name_mend(arena, *attribute);
		if (text_after(*attribute, "sort="))
			*attribute = sort_keys_mend(arena, *attribute);
	}
	return arena_printf(arena, "%s%s", text_join(arena, &attributes, ":"), listed + length);
}

string_list trigger_lines(struct arena *arena, const char *file_text)
{
	string_list all = text_split(arena, file_text, "\n"), lines = { 0 };

	vector_each(line, &all) {
		const char *text = text_before(arena, *line, " [active]") ?: *line;

		text = text_before(arena, text, " [paused]") ?: text;
		if (text_after(text, "hist:"))
			text = hist_text_mend(arena, text);
		if (*text != '#')
			vector_push(arena, &lines, text);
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

const char *trigger_module_hold(struct arena *arena, struct event_name event)
{
	/* No module has these. For any other system, to hold is quicker than to find out. */
	static const char *const core[] = { "sched", "syscalls", "raw_syscalls", "irq",
					    "kmem",  "task",	 "signal",	 "timer",
					    "block", "kprobes",	 "uprobes",	 "synthetic",
					    "ftctl*" };

	for (size_t i = 0; i < ARRAY_COUNT(core); i++)
		if (text_matches(core[i], event.system))
			return NULL;
	return arena_printf(arena, "disable_event:%s:%s:0", event.system, event.name);
}

bool trigger_is_module_hold(const char *line)
{
	return text_matches("disable_event:*:count=0", line);
}
