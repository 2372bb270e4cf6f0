#include "help.h"

#include "ftctl/base/text.h"

#define PURPOSE "ftctl traces Linux through tracefs alone.\n\n"

struct error *guide_print(struct session *session)
{
	auto_buffer struct buffer out = { 0 };

	buffer_add_text(
		&out, PURPOSE
		"Usage: ftctl COMMAND [OPTION]...\n\n"
		"  ftctl doctor                      what can this machine trace?\n"
		"  ftctl list -v 'k:vfs_*'           what can be probed, with which fields?\n"
		"  ftctl trace k:vfs_read -- ls      what happens while a command runs?\n"
		"  ftctl count 'k:vfs_*' -d 5s       how often?\n"
		"  ftctl latency k:vfs_fsync -d 5s   how long does it take?\n"
		"  ftctl run opensnoop               a built-in tool, or a bpftrace script\n"
		"\nTracing needs root. `ftctl --help` lists all commands, and `man ftctl` says "
		"more.\n");
	return session_print(session, &out);
}

struct error *overview_print(struct session *session, const char *group)
{
	auto_buffer struct buffer out = { 0 };

	buffer_printf(&out, "%sUsage: ftctl %sCOMMAND [OPTION]...\n\n", *group ? "" : PURPOSE,
		      group);
	for (size_t i = 0; commands[i]; i++)
		if (text_after(commands[i]->name, group))
			buffer_printf(&out, "  %-15s %s\n", commands[i]->name,
				      commands[i]->summary);
	buffer_add_text(&out, "\nExamples:\n");
	for (size_t i = 0; commands[i] && (*group || i < 3); i++)
		if (text_after(commands[i]->name, group))
			buffer_add(&out, commands[i]->examples,
				   strcspn(commands[i]->examples, "\n") + 1);
	buffer_printf(&out,
		      "\n`ftctl %sCOMMAND --help` gives the options, and `ftctl --version` the "
		      "version.\n",
		      group);
	return session_print(session, &out);
}

struct error *help_print(struct session *session, const struct command *command)
{
	struct arena *arena = session->arena;
	option_list options = options_describe(arena, command->options);
	auto_buffer struct buffer out = { 0 };

	buffer_printf(&out, "ftctl %s: %s\n\nUsage: ftctl %s [OPTION]...%s%s\n\n", command->name,
		      command->summary, command->name, *command->operands ? " " : "",
		      command->operands);
	if (command->description)
		buffer_printf(&out, "%s\n", command->description);
	buffer_add_text(&out, "Options:\n");
	vector_each(option, &options) {
		const char *letter =
			option->letter ? arena_printf(arena, "-%c,", option->letter) : "";
		const char *usage = arena_printf(arena, "%-3s --%s %s", letter, option->name,
						 option->value ?: "");

		buffer_printf(&out, "  %-23s %s\n", usage, option->help);
	}
	if (command->formats)
		buffer_printf(&out, "\nFormats: %s\n", command_formats(arena, command));
	buffer_printf(&out, "\nExamples:\n%s", command->examples);
	session->settings.output = NULL;
	return session_print(session, &out);
}
