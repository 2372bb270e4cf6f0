/* Finds the command, and gives help. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "terminal.h"

static const struct command *const commands[] = {
	&command_trace,	      &command_objtrace,     &command_count,	     &command_hist,
	&command_latency,     &command_run,	     &command_record,	     &command_report,
	&command_list,	      &command_usdt_list,    &command_usdt_add,	     &command_probe_add,
	&command_probe_list,  &command_probe_enable, &command_probe_disable, &command_probe_rm,
	&command_trigger_add, &command_trigger_list, &command_trigger_rm,    &command_stream,
	&command_on,	      &command_off,	     &command_doctor,	     &command_clean,
};

/* `group` is "" for all commands, or a first word and a blank. */
static struct error *overview_print(struct session *session, const char *group)
{
	auto_buffer struct buffer out = { 0 };

	buffer_printf(&out, "%sUsage: ftctl %sCOMMAND [OPTION]...\n\n",
		      *group ? "" : "ftctl traces Linux through tracefs alone.\n\n", group);
	for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
		if (text_after(commands[i]->name, group))
			buffer_printf(&out, "  %-15s %s\n", commands[i]->name,
				      commands[i]->summary);
	buffer_add_text(&out, "\nExamples:\n");
	for (size_t i = 0; i < (*group ? ARRAY_COUNT(commands) : 3); i++)
		if (text_after(commands[i]->name, group))
			buffer_add(&out, commands[i]->examples,
				   strcspn(commands[i]->examples, "\n") + 1);
	buffer_printf(&out,
		      "\n`ftctl %sCOMMAND --help` gives the options, and `ftctl --version` the "
		      "version.\n",
		      group);
	return session_print(session, &out);
}

static struct error *help_print(struct session *session, const struct command *command)
{
	auto_buffer struct buffer out = { 0 };

	buffer_printf(&out, "ftctl %s: %s\n\nUsage: ftctl %s [OPTION]...%s%s\n\n", command->name,
		      command->summary, command->name, *command->operands ? " " : "",
		      command->operands);
	if (command->description)
		buffer_printf(&out, "%s\n", command->description);
	buffer_add_text(&out, "Options:\n");
	options_help_add(session->arena, command->options, &out);
	if (command->formats)
		buffer_printf(&out, "\nFormats: text json %s\n", command->formats);
	buffer_printf(&out, "\nExamples:\n%s", command->examples);
	session->settings.output = NULL;
	return session_print(session, &out);
}

static struct error *operands_check(struct session *session, const struct command *command)
{
	struct settings *settings = &session->settings;

	if (!strstr(command->operands, "-- COMMAND")) {
		vector_each(word, &settings->command)
			vector_push(session->arena, &settings->operands, *word);
		settings->command.count = 0;
	}
	if (settings->operands.count < command->least)
		return error_usage("%s needs %s", command->name, command->operands);
	if (settings->operands.count > command->most)
		return error_usage("%s does not expect '%s'", command->name,
				   settings->operands.items[command->most]);
	return NULL;
}

/* `words` starts with the command's last word. */
static struct error *command_start(struct session *session, const struct command *command,
				   int count, char **words)
{
	struct error *error =
		options_parse(session->arena, command->options, count, words, &session->settings);

	if (!error && session->settings.help)
		return help_print(session, command);
	error = error ?: operands_check(session, command);
	error = error ?: session_start(session, command);
	error = error ?: command->run(session);
	if (error && error->kind == ERROR_USAGE && !error->hint)
		error_hint(error, "see: ftctl %s --help", command->name);
	return error;
}

static bool asks_for_help(const char *word)
{
	return text_equal(word, "help") || text_equal(word, "--help") || text_equal(word, "-h");
}

static struct error *dispatch(struct session *session, int count, char **words)
{
	struct arena *arena = session->arena;
	const char *group = arena_printf(arena, "%s ", words[0]);
	const char *pair = count > 1 ? arena_printf(arena, "%s%s", group, words[1]) : group;
	string_list firsts = { 0 }, seconds = { 0 };

	for (size_t i = 0; i < ARRAY_COUNT(commands); i++) {
		const char *name = commands[i]->name,
			   *first = arena_strndup(arena, name, strcspn(name, " "));

		if (text_equal(name, words[0]))
			return command_start(session, commands[i], count, words);
		if (text_equal(name, pair))
			return command_start(session, commands[i], count - 1, words + 1);
		if (text_after(name, group))
			vector_push(arena, &seconds, name + strlen(group));
		if (!text_listed(&firsts, first))
			vector_push(arena, &firsts, first);
	}
	if (!seconds.count)
		return suggest_among(error_usage("there is no command '%s'", words[0]), words[0],
				     &firsts, "commands");
	if (count > 1 && asks_for_help(words[1]))
		return overview_print(session, group);
	if (count == 1)
		return error_hint(error_usage("%s needs a second word", words[0]), "one of: %s",
				  text_join(arena, &seconds, ", "));
	return suggest_among(error_usage("there is no command '%s'", pair), words[1], &seconds,
			     "commands");
}

static struct error *run(struct session *session, int count, char **words)
{
	auto_buffer struct buffer version = { 0 };

	session->settings.help = count > 1 && asks_for_help(words[0]);
	if (session->settings.help)
		return dispatch(session, count - 1, words + 1);
	if (!count || asks_for_help(words[0]))
		return overview_print(session, "");
	if (!text_equal(words[0], "--version"))
		return dispatch(session, count, words);
	buffer_add_text(&version, "ftctl " FTCTL_VERSION "\n");
	return session_print(session, &version);
}

int main(int count, char **words)
{
	auto_arena struct arena *arena = arena_new();
	struct session session = { arena, .reporter = terminal_reporter_new(arena) };
	auto_error struct error *error = NULL;

	setlocale(LC_CTYPE, "C.UTF-8");
	error = run(&session, count - 1, words + 1);
	colour_choose_for_messages(session.settings.colour, isatty(STDERR_FILENO));
	return terminal_error_print(error) ?: session.status;
}
