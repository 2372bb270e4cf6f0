/* The table of commands. */
#include "command.h"
#include "ftctl/base/text.h"

const struct command *const commands[] = {
	&command_trace,	       &command_objtrace,      &command_packet,	   &command_why,
	&command_count,	       &command_hist,	       &command_latency,   &command_profile,
	&command_run,	       &command_record,	       &command_report,	   &command_list,
	&command_usdt_list,    &command_usdt_add,      &command_probe_add, &command_probe_list,
	&command_probe_enable, &command_probe_disable, &command_probe_rm,  &command_trigger_add,
	&command_trigger_list, &command_trigger_rm,    &command_stream,	   &command_on,
	&command_off,	       &command_doctor,	       &command_clean,	   NULL,
};

const struct command *command_find(struct arena *arena, size_t count, const char *const *words,
				   size_t *length)
{
	for (*length = 1; *length <= count && *length <= 2; ++*length) {
		const char *name =
			text_join(arena, &(string_list){ (const char **)words, *length }, " ");

		for (const struct command *const *command = commands; *command; command++)
			if (text_equal((*command)->name, name))
				return *command;
	}
	return NULL;
}

string_list command_words(struct arena *arena, const char *group)
{
	string_list words = { 0 };

	for (const struct command *const *command = commands; *command; command++) {
		const char *rest = text_after((*command)->name, group) ?: "";
		const char *word = arena_strndup(arena, rest, strcspn(rest, " "));

		if (*word)
			strings_add_once(arena, &words, word);
	}
	return words;
}

const char *command_formats(struct arena *arena, const struct command *command)
{
	return text_trim(arena, arena_printf(arena, "text json %s", command->formats ?: ""));
}
