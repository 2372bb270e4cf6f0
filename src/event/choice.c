#include "ftctl/event/choice.h"

#include <string.h>

#include "ftctl/base/text.h"
#include "ftctl/event/prefix.h"

/* A capture's probes are chosen by their labels, in the short spelling too. */
static const char *label_spelling(struct arena *arena, const char *name)
{
	const struct prefix *prefix = prefix_find(name, &name);
	const char *file_end = NULL;

	if (!prefix)
		return name;
	/* A label has no file, and for USDT always has the provider. */
	if (prefix_names_file(prefix) && strchr(name, '/'))
		file_end = strchr(strrchr(name, '/'), ':');
	if (!file_end && prefix->kind == PROBE_USER)
		file_end = strchr(name, ':');
	if (file_end && file_end[1] != ':')
		name = file_end + 1;
	return arena_printf(arena, "%s%s%s",
			    prefix->stem ?: prefix_label(prefix->kind, prefix->is_return),
			    prefix->kind == PROBE_USDT && !strchr(name, ':') ? "*:" : "", name);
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
