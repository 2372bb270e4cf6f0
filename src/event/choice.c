#include "ftctl/event/choice.h"

#include <string.h>

#include "ftctl/base/text.h"

/* A capture's probes are chosen by their labels, in the short spelling too. */
static const char *label_spelling(struct arena *arena, const char *name)
{
	static const char *const prefixes[][2] = { { "t:", "" },	{ "tracepoint:", "" },
						   { "k:", "kprobe:" }, { "kr:", "kretprobe:" },
						   { "u:", "uprobe:" }, { "ur:", "uretprobe:" } };
	const char *file_end;

	for (size_t i = 0; i < ARRAY_COUNT(prefixes); i++)
		if (text_after(name, prefixes[i][0]))
			name = arena_printf(arena, "%s%s", prefixes[i][1],
					    name + strlen(prefixes[i][0]));
	/* A label has no file, and for USDT always has the provider. */
	file_end = *name == 'u' && strchr(name, '/') ? strchr(strrchr(name, '/'), ':') : NULL;
	if (!file_end && (text_after(name, "uprobe:") || text_after(name, "uretprobe:")))
		file_end = strchr(strchr(name, ':') + 1, ':');
	if (file_end && file_end[1] != ':')
		name = arena_printf(arena, "%.*s%s", (int)strcspn(name, ":"), name, file_end);
	if (text_after(name, "usdt:") && !strchr(name + strlen("usdt:"), ':'))
		name = arena_printf(arena, "usdt:*:%s", name + strlen("usdt:"));
	return name;
}

struct choice choice_make(struct arena *arena, const char *text)
{
	struct choice choice = { label_spelling(arena, text) };

	if (error_drop(event_name_parse(arena, choice.text, &choice.name)))
		choice.name = (struct event_name){ "*", choice.text };
	return choice;
}

/* Ftrace's text does not say which system an event is in. */
bool choice_matches(const struct choice *choice, const struct event_type *type)
{
	bool system_fits = *type->system ? text_matches(choice->name.system, type->system)
					 : !strchr("*?[", *choice->name.name);

	return text_matches(choice->text, type->label) ||
	       (system_fits && text_matches(choice->name.name, type->name)) ||
	       (text_equal(choice->name.system, "*") &&
		text_matches(choice->name.name, type->title));
}
