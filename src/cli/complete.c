/* Decides what the word at the cursor is: a command, an option, an option's value or an operand. */
#include "complete.h"

#include "ftctl/base/cgroup.h"
#include "ftctl/base/errno_names.h"
#include "ftctl/base/text.h"
#include "ftctl/event/task_fields.h"
#include "ftctl/kernel/trigger.h"

#define SUMMING_BUILTINS "comm tid cpu event kstack ustack " TASK_FIELD_LABELS

static const struct settings *settings_of(const struct completion *completion)
{
	return &completion->session->settings;
}

static const char *first_operand(const struct completion *completion)
{
	const string_list *operands = &settings_of(completion)->operands;

	return operands->count ? operands->items[0] : NULL;
}

static void file_complete(struct completion *completion, const char *at)
{
	completion->takes_file = true;
}

static void program_complete(struct completion *completion, const char *at)
{
	if (!strpbrk(at, "/ "))
		offer_programs(completion, at, "");
	completion->takes_file = true;
}

static void format_complete(struct completion *completion, const char *at)
{
	offer_each(completion, at, command_formats(completion->arena, completion->command));
}

static void colour_complete(struct completion *completion, const char *at)
{
	offer_each(completion, at, COLOUR_MODE_NAMES);
}

static void probe_complete(struct completion *completion, const char *at)
{
	if (settings_of(completion)->input)
		offer_recorded_event(completion, at, settings_of(completion)->input);
	else
		offer_probe(completion, at);
}

static void field_complete(struct completion *completion, const char *at)
{
	const struct settings *settings = settings_of(completion);
	const char *probe = first_operand(completion) ?: settings->aggregate.from;

	if (probe && settings->input)
		offer_recorded_fields(completion, at, settings->input, probe);
	else if (probe)
		offer_fields(completion, at, probe);
}

static void keys_complete(struct completion *completion, const char *at)
{
	field_complete(completion, at);
	offer_each(completion, text_last_part(at, ','), SUMMING_BUILTINS);
}

static void functions_complete(struct completion *completion, const char *at)
{
	if (!text_after(first_operand(completion) ?: "", "u"))
		offer_kernel_functions(completion, text_last_part(at, ','));
}

static void errors_complete(struct completion *completion, const char *at)
{
	for (int code = 1; code <= ERRNO_MAX; code++)
		if (errno_name(code))
			offer_each(completion, text_last_part(at, ','), errno_name(code));
}

static void report_complete(struct completion *completion, const char *at)
{
	if (first_operand(completion))
		offer_recorded_event(completion, at, first_operand(completion));
	else
		completion->takes_file = true;
}

static void filter_complete(struct completion *completion, const char *at)
{
	if (first_operand(completion))
		offer_recorded_fields(completion, at, first_operand(completion), "*");
}

/* `probe add` joins its operands, and `usdt add` those after the file. */
static void joined_complete(struct completion *completion, const char *at, const char *start,
			    size_t skipped)
{
	const string_list *operands = &settings_of(completion)->operands;
	string_list rest = { operands->items + skipped, operands->count - skipped };

	offer_probe_rest(completion, at,
			 arena_printf(completion->arena, "%s%s %s", start,
				      text_join(completion->arena, &rest, " "), at));
}

static void probe_add_complete(struct completion *completion, const char *at)
{
	if (first_operand(completion))
		joined_complete(completion, at, "", 0);
	else
		offer_probe(completion, at);
}

static void usdt_complete(struct completion *completion, const char *at)
{
	const struct settings *settings = settings_of(completion);
	const char *file = first_operand(completion);

	if (settings->operands.count > 1 && completion->command == &command_usdt_add)
		joined_complete(completion, at,
				arena_printf(completion->arena, "usdt:\"%s\":", file), 1);
	else if (file || settings->pids.count)
		offer_usdt_probes(completion, at, file ?: "*");
	completion->takes_file = !file || completion->command == &command_usdt_list;
}

static void probe_then_field_complete(struct completion *completion, const char *at)
{
	if (first_operand(completion))
		field_complete(completion, at);
	else
		probe_complete(completion, at);
}

static void script_complete(struct completion *completion, const char *at)
{
	const struct settings *settings = settings_of(completion);

	completion->takes_file = !settings->lists_tools;
	if (settings->operands.count || settings->script.text)
		return;
	if (settings->lists_probes)
		offer_targets(completion, at);
	for (const struct script_tool *tool = script_tools; tool->name; tool++) {
		const char *summary = text_after(tool->text, "// ") ?: "";

		offer(completion, at, tool->name,
		      arena_strndup(completion->arena, summary, strcspn(summary, "\n")));
	}
	if (completion->candidates.count && !settings->lists_tools)
		offer_files(completion, at, false, "");
}

static void trigger_add_complete(struct completion *completion, const char *at)
{
	const char *event = first_operand(completion), *colon = strchr(at, ':');

	if (!event)
		offer_events(completion, at);
	else if (strstr(at, " if "))
		offer_probe_rest(completion, at, arena_printf(completion->arena, "%s if ", event));
	else if (!colon)
		offer_each(completion, at, TRIGGER_KIND_NAMES);
	else if (text_after(at, "enable_") || text_after(at, "disable_"))
		offer_events(completion, colon + 1);
	else if (strchr(strrchr(at, ':'), '='))
		offer_fields(completion, at, event);
}

static void trigger_rm_complete(struct completion *completion, const char *at)
{
	struct session *session = completion->session;
	struct arena *arena = completion->arena;
	event_name_list events = { 0 };
	const char *text;

	if (!first_operand(completion))
		offer_events(completion, at);
	else
		error_drop(session_events_match(session, first_operand(completion), &events));
	vector_each(event, &events) {
		string_list lines = { 0 };

		if (!error_drop(session_event_read(session, session->settings.instance, *event,
						   "trigger", &text)))
			lines = trigger_lines(arena, text);
		vector_each(line, &lines)
			offer(completion, at,
			      trigger_split(arena, objtrace_trigger_text(arena, *line) ?: *line)
				      .kind,
			      NULL);
	}
}

/* A folder is completed as a file. */
static void cgroup_complete(struct completion *completion, const char *at)
{
	cgroup_list all = cgroups_list(completion->arena);

	vector_each(cgroup, &all)
		offer(completion, at, cgroup->path + (*at && *at != '/'), NULL);
	completion->takes_file = true;
}

struct completer {
	const char *name;
	void (*complete)(struct completion *completion, const char *at);
};

/* By the name of the option's value, or else by its own. */
static const struct completer values[] = {
	{ "FILE", file_complete },	{ "'CMD'", program_complete },
	{ "PID", offer_processes },	{ "FORMAT", format_complete },
	{ "WHEN", colour_complete },	{ "PROBE", probe_complete },
	{ "FIELD", field_complete },	{ "FIELDS", keys_complete },
	{ "GLOB", functions_complete }, { "EVENT", report_complete },
	{ "FILTER", filter_complete },	{ "instance", offer_instances },
	{ "CGROUP", cgroup_complete },	{ "DIR", file_complete },
	{ "ERRORS", errors_complete },
};

/* By the command's name. */
static const struct completer operands[] = {
	{ "trace", probe_complete },
	{ "record", probe_complete },
	{ "count", probe_complete },
	{ "latency", probe_complete },
	{ "why", probe_complete },
	{ "objtrace", probe_then_field_complete },
	{ "hist", probe_then_field_complete },
	{ "run", script_complete },
	{ "report", report_complete },
	{ "list", offer_targets },
	{ "usdt list", usdt_complete },
	{ "usdt add", usdt_complete },
	{ "probe add", probe_add_complete },
	{ "probe enable", offer_events },
	{ "probe disable", offer_events },
	{ "probe rm", offer_defined_probes },
	{ "trigger add", trigger_add_complete },
	{ "trigger list", offer_events },
	{ "trigger rm", trigger_rm_complete },
};

/* The option whose value is in this word from `value` on, or if that is NULL, in the next word. */
static const struct option_description *option_find(const option_list *options, const char *word,
						    const char **value)
{
	const char *name = text_after(word, "--"), *rest;

	if (name)
		vector_each(option, options)
			if (option->value && (rest = text_after(name, option->name)) &&
			    strchr("=", *rest)) {
				*value = *rest ? rest + 1 : NULL;
				return option;
			}
	for (const char *letter = word + 1; !name && *word == '-' && *letter; letter++)
		vector_each(option, options)
			if (option->value && option->letter == *letter) {
				*value = letter[1] ? letter + 1 : NULL;
				return option;
			}
	return NULL;
}

static void value_complete(struct completion *completion, const struct option_description *option,
			   const char *at)
{
	for (size_t i = 0; i < ARRAY_COUNT(values); i++)
		if (text_equal(values[i].name, option->value) ||
		    text_equal(values[i].name, option->name))
			values[i].complete(completion, at);
}

static void options_offer(struct completion *completion, const option_list *options)
{
	const char *word = completion->word;

	vector_each(option, options) {
		offer(completion, word, arena_printf(completion->arena, "--%s", option->name),
		      option->help);
		if (option->letter && word[0] && word[1] == option->letter)
			offer(completion, word,
			      arena_printf(completion->arena, "-%c", option->letter), option->help);
	}
}

/* The earlier words say where to look: the probe, -p, --btf, --instance. Mistakes do not matter. */
static void session_prepare(struct completion *completion, const string_list *words)
{
	struct session *session = completion->session;

	session->settings = (struct settings){ 0 };
	error_drop(options_parse(completion->arena, completion->command->options, (int)words->count,
				 (char **)words->items, &session->settings));
	session_context_make(session);
}

/* `words` starts with the command's last word. */
static void argument_complete(struct completion *completion, string_list words)
{
	const struct command *command = completion->command;
	option_list options = options_describe(completion->arena, command->options);
	const char *last = words.items[words.count - 1], *word = completion->word, *value;
	const struct option_description *option = option_find(&options, last, &value);

	session_prepare(completion, &words);
	if (settings_of(completion)->command.count ||
	    (text_equal(last, "--") && !strstr(command->operands, "-- COMMAND")))
		completion->takes_file = true;
	else if (text_equal(last, "--"))
		program_complete(completion, word);
	else if (option && !value)
		value_complete(completion, option, word);
	else if ((option = option_find(&options, word, &value)) && value)
		value_complete(completion, option, value);
	else if (*word == '-' || settings_of(completion)->operands.count >= command->most)
		options_offer(completion, &options);
	else
		for (size_t i = 0; i < ARRAY_COUNT(operands); i++)
			if (text_equal(operands[i].name, command->name))
				operands[i].complete(completion, word);
}

/* `group` is "", or a first word and a blank. */
static void commands_offer(struct completion *completion, const char *group)
{
	struct arena *arena = completion->arena;

	for (const struct command *const *command = commands; *command; command++) {
		const char *name = text_after((*command)->name, group) ?: "";
		const char *first = arena_strndup(arena, name, strcspn(name, " "));
		string_list seconds = command_words(arena, arena_printf(arena, "%s ", first));

		offer(completion, completion->word, first,
		      strchr(name, ' ') ? text_join(arena, &seconds, ", ") : (*command)->summary);
	}
}

void complete_word(struct completion *completion, string_list before)
{
	bool is_help = before.count && text_equal(before.items[0], "help");
	size_t skipped = is_help ? 1 : leading_options_count(before.count, before.items), length;
	const char *word = completion->word;

	if (skipped > before.count) {
		colour_complete(completion, word);
		return;
	}
	before = (string_list){ before.items + skipped, before.count - skipped };
	completion->command = command_find(completion->arena, before.count, before.items, &length);
	if (completion->command && !is_help)
		argument_complete(completion, (string_list){ before.items + length - 1,
							     before.count - length + 1 });
	else if (before.count == 1)
		commands_offer(completion, arena_printf(completion->arena, "%s ", *before.items));
	else if (!before.count)
		commands_offer(completion, "");
	if (!before.count && !is_help)
		offer_each(completion, word, *word == '-' ? LEADING_OPTIONS : "help");
}
