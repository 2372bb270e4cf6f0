#include "ftctl/event/choice.h"

#include "ftctl/base/text.h"

struct choice choice_make(struct arena *arena, const char *text)
{
	struct choice choice = { text };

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
