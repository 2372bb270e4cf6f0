/* A command, and what it works with. */
#pragma once

#include "ftctl/aggregate/slow_watch.h"
#include "ftctl/capture/run.h"
#include "ftctl/stacks/stacks.h"
#include "ftctl/tracefs/self_test.h"
#include "options.h"

#define EXIT_USAGE 2
#define EXIT_LOSS 3

#define PROBE_OPTIONS "force string-size max-probes btf vmlinux"
#define READING_OPTIONS "duration events cpus format output fail-on-loss"
#define TASK_OPTIONS "cgroup children"
#define CAPTURE_OPTIONS                                                                            \
	"command pid all start stop buffer-size " READING_OPTIONS " dry-run " PROBE_OPTIONS        \
	" | " TASK_OPTIONS

struct session {
	struct arena *arena;
	struct settings settings;
	struct reporter *reporter;
	struct tracefs *tracefs;
	struct probe_context context;
	struct self_test *self_test;
	struct constants constants;
	enum output_format format;
	struct stacks stacks;
	bool counts_no_events; /* so the summary is only about loss */
	const char *noun;      /* for what the summary counts; NULL for events */
	remedy_table remedies;
	int status; /* to exit with, if there is no error */
};

/* An option that a user of another tool may give. A list of them ends with an empty one. */
struct refused_option {
	const char *spelling, *hint;
};

struct command {
	const char *name; /* one or two words */
	const char *operands;
	const char *summary;
	const char *description; /* may be NULL */
	const char *examples;
	const char *options;
	size_t least, most; /* operands */
	struct error *(*run)(struct session *session);
	const char *formats;		       /* besides text and json; or NULL */
	const struct refused_option *refusals; /* or NULL */
};

#define ANY_NUMBER SIZE_MAX

extern const struct command command_trace, command_objtrace, command_stream, command_on,
	command_off;
extern const struct command command_probe_add, command_probe_list, command_probe_enable,
	command_probe_disable, command_probe_rm;
extern const struct command command_usdt_list, command_usdt_add, command_list, command_doctor,
	command_clean, command_record, command_report;
extern const struct command command_count, command_hist, command_latency, command_run;
extern const struct command command_why, command_profile;
extern const struct command command_packet;
extern const struct command command_trigger_add, command_trigger_list, command_trigger_rm;

/* In the order of the help. NULL ends it. */
extern const struct command *const commands[];

/* The command that the words start with, and how many of them name it; or NULL. */
const struct command *command_find(struct arena *arena, size_t count, const char *const *words,
				   size_t *length);
/* The words that can follow `group`, which is "", or a first word and a blank. */
string_list command_words(struct arena *arena, const char *group);
/* The values of its -f, between blanks. */
const char *command_formats(struct arena *arena, const struct command *command);

/* Finds tracefs, and sets up the context for probes. It reads nothing yet. */
void session_context_make(struct session *session);
/* Checks the settings that commands share, and sets up the rest of the session from them. */
struct error *session_start(struct session *session, const struct command *command);
/* Writes text to where the data goes. */
struct error *session_print(struct session *session, struct buffer *text);

/* Checks that tracefs can be read, and that --instance, if it is given, exists. */
struct error *session_instance_require(struct session *session);
/* A plan that lasts, for the top level or for --instance, which it makes if it `creates`. */
struct error *session_plan_new(struct session *session, bool creates, struct plan **plan);
/* Applies it, or for --dry-run prints it. */
struct error *session_plan_apply(struct session *session, const struct plan *plan);
/* The events that the operand names. A lone name may be that of a probe in any group. */
struct error *session_events_match(struct session *session, const char *text,
				   event_name_list *events);
/* An event's file in the instance, without the blanks around it. */
struct error *session_event_read(struct session *session, const char *instance,
				 struct event_name event, const char *file, const char **text);
/* Defines a probe, and prints its name. */
struct error *session_probe_add(struct session *session, const char *text);

/* Whether it starts with "struct", "union" or "enum". */
bool pattern_names_type(const char *pattern);
/* Prints the members of a kernel type, or an enum's values. */
struct error *session_type_list(struct session *session, const char *name);
/* The consumer for -f. */
struct printer *session_printer_new(struct session *session);
/* Says what was lost, and sets the status for --fail-on-loss. */
void session_losses_report(struct session *session, uint64_t shown, const struct losses *losses);

/* A capture: its own probes are added to the plan between these two calls. */
struct capture_job {
	struct capture capture;
	struct plan *plan;
	probe_event_list stops;
	bool reader_switches; /* for --start and --stop, as the kernel cannot test them */
	const char *stacks_instance;
	struct slow_watch *slow; /* or NULL */
};

/* Whether the reader must choose the tasks, or test --start or --stop. */
bool capture_needs_reader(struct session *session);
struct error *capture_job_start(struct session *session, bool splits_tasks,
				struct capture_job *job);
struct error *capture_job_run(struct session *session, struct capture_job *job,
			      struct printer *printer);
/* The same for a consumer that needs no event. */
struct error *timers_job_run(struct session *session, struct printer *printer);
/* The same for a recording, with the settings' selection. */
struct error *recording_job_run(struct session *session, const char *path, struct printer *printer);
/* The same for a buffer that exists. */
struct error *stream_job_run(struct session *session, struct printer *printer);
/* For the value of -o, which may be NULL; also by a name such as /dev/stdout. */
bool output_is_stdout(const char *path);
