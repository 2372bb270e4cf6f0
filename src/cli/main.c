/* Finds the command, and runs it. */
#include <locale.h>
#include <unistd.h>

#include "complete.h"
#include "ftctl/base/file.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "help.h"
#include "terminal.h"

static struct error *operands_check(struct session *session, const struct command *command)
{
	struct settings *settings = &session->settings;
	const char *needed = text_before(session->arena, command->operands, " [-- COMMAND]");

	if (!strstr(command->operands, "-- COMMAND")) {
		vector_each(word, &settings->command)
			vector_push(session->arena, &settings->operands, *word);
		settings->command.count = 0;
	}
	if (settings->operands.count < command->least)
		return error_usage("%s needs %s", command->name, needed ?: command->operands);
	if (settings->operands.count > command->most)
		return error_usage("%s does not expect '%s'", command->name,
				   settings->operands.items[command->most]);
	return NULL;
}

/* A slash alone does not tell, since sched/sched_switch is an event. */
static bool is_program(struct arena *arena, const char *word)
{
	if (strchr(word, ':'))
		return false;
	if (strchr(word, '/'))
		return access(word, X_OK) == 0;
	return file_find_program(arena, word) != NULL;
}

/* A program's name after a probe is taken for another probe, and its options for ftctl's. */
static void dashes_suggest(struct session *session, struct error *error)
{
	const string_list *operands = &session->settings.operands;

	for (size_t i = 1; !session->settings.command.count && i < operands->count; i++) {
		const char *word = operands->items[i];

		if ((error->kind == ERROR_USAGE || strstr(error->message, word)) &&
		    is_program(session->arena, word)) {
			error_hint(error, "to run %s and trace it, put -- before it", word);
			return;
		}
	}
}

/* These are looked for first, as one may be an abbreviation of an option that does exist. */
static struct error *refusals_check(const struct refused_option *refusals, int count, char **words)
{
	for (int i = 1; refusals && i < count && !text_equal(words[i], "--"); i++) {
		for (const struct refused_option *option = refusals; option->spelling; option++) {
			const char *rest = text_after(words[i], option->spelling);

			if (rest && (!*rest || *rest == '='))
				return error_hint(
					error_usage("there is no option %s here", option->spelling),
					"%s", option->hint);
		}
	}
	return NULL;
}

static struct error *command_execute(struct session *session, const struct command *command,
				     int count, char **words)
{
	TRY(refusals_check(command->refusals, count, words));
	TRY(options_parse(session->arena, command->options, count, words, &session->settings));
	if (session->settings.help)
		return help_print(session, command);
	TRY(operands_check(session, command));
	TRY(session_start(session, command));
	return command->run(session);
}

/* `words` starts with the command's last word. */
static struct error *command_start(struct session *session, const struct command *command,
				   int count, char **words)
{
	struct error *error = command_execute(session, command, count, words);

	if (error && error->kind != ERROR_CANCELLED && strstr(command->operands, "-- COMMAND"))
		dashes_suggest(session, error);
	if (error && error->kind == ERROR_USAGE && !error->hint)
		error_hint(error, "see: ftctl %s --help", command->name);
	return error;
}

static bool asks_for_help(const char *word)
{
	return text_equal(word, "help") || text_equal(word, "--help") || text_equal(word, "-h");
}

static bool asks_for_version(const char *word)
{
	return text_equal(word, "version") || text_equal(word, "--version") ||
	       text_equal(word, "-V");
}

static struct error *leading_option_error(struct arena *arena, const char *word)
{
	struct error *error = error_usage("there is no option %s before a command", word);
	string_list options = text_split(arena, LEADING_OPTIONS, " ");
	struct suggestions suggestions = { .wanted = word };

	vector_each(option, &options)
		suggest_offer(&suggestions, *option);
	return suggest_hint(error_hint(error, "write: ftctl COMMAND [OPTION]..."), &suggestions);
}

/* A second word is often typed without its first: `ftctl rm`. */
static struct error *unknown_error(struct arena *arena, const char *word)
{
	struct error *error = error_usage("there is no command '%s'", word);
	string_list firsts = command_words(arena, ""), pairs = { 0 };

	for (const struct command *const *command = commands; *command; command++)
		if (text_before(arena, (*command)->name, arena_printf(arena, " %s", word)))
			vector_push(arena, &pairs, (*command)->name);
	if (pairs.count)
		return error_hint(error, "did you mean %s?", text_join(arena, &pairs, " or "));
	return suggest_among(error, word, &firsts, "commands");
}

static struct error *dispatch(struct session *session, int count, char **words)
{
	struct arena *arena = session->arena;
	const char *group = arena_printf(arena, "%s ", words[0]);
	string_list seconds = command_words(arena, group);
	size_t length;
	const struct command *command = command_find(arena, count, (const char **)words, &length);

	if (command)
		return command_start(session, command, count - (int)length + 1, words + length - 1);
	if (*words[0] == '-')
		return leading_option_error(arena, words[0]);
	if (!seconds.count)
		return unknown_error(arena, words[0]);
	if ((count > 1 && asks_for_help(words[1])) || (count == 1 && session->settings.help))
		return overview_print(session, group);
	if (count == 1 || *words[1] == '-')
		return error_hint(error_usage("%s needs a second word%s", words[0],
					      count > 1 ? " before its options" : ""),
				  "one of: %s", text_join(arena, &seconds, ", "));
	return suggest_among(error_usage("there is no command '%s%s'", group, words[1]), words[1],
			     &seconds, "commands");
}

/* `words` starts with the program's name. */
static struct error *run(struct session *session, int count, char **words)
{
	auto_buffer struct buffer version = { 0 };
	int skipped = 0;

	if (count)
		skipped = 1 + (int)leading_options_count(count - 1, (const char **)words + 1);
	TRY(options_parse(session->arena, "", MIN(skipped, count), words, &session->settings));
	count -= skipped;
	words += skipped;
	if (!count)
		return guide_print(session);
	session->settings.help = asks_for_help(words[0]);
	if (session->settings.help && count > 1 && *words[1] != '-' && !asks_for_help(words[1]))
		return dispatch(session, count - 1, words + 1);
	if (session->settings.help)
		return overview_print(session, "");
	if (text_equal(words[0], COMPLETE_COMMAND))
		return complete_run(session, count - 1, words + 1);
	if (!asks_for_version(words[0]))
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
	error = run(&session, count, words);
	colour_choose_for_messages(session.settings.colour, isatty(STDERR_FILENO));
	return terminal_error_print(error) ?: session.status;
}
