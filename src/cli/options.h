/* Every option, in one table that drives parsing, help, completion and the manual. */
#pragma once

#include "ftctl/aggregate/aggregate.h"
#include "ftctl/base/colour.h"
#include "ftctl/capture/capture.h"
#include "ftctl/event/selection.h"
#include "ftctl/objtrace/objtrace.h"
#include "ftctl/packet/packet.h"
#include "ftctl/profile/profile.h"
#include "ftctl/script/script.h"
#include "ftctl/why/why.h"

/* In the order of enum colour_mode. */
#define COLOUR_MODE_NAMES "auto always never"

/* What may come before the command. */
#define LEADING_OPTIONS "--color --help --version"

/* The first use of an option. */
struct given_option {
	const char *name;     /* the long one */
	const char *spelling; /* for messages: "-p", "--top" */
	const char *text;     /* its value */
	size_t offset;	      /* in struct settings */
};

/* What the command line says. */
struct settings {
	VECTOR(struct given_option) given;
	string_list operands;
	string_list command; /* after "--" */

	const char *shell_command, *format, *output, *instance, *name, *start, *stop, *types_path;
	uint64_t duration_ns, event_limit, buffer_bytes, string_size, max_probes;
	int_list pids, cpus;
	string_list cgroups;
	bool takes_children;
	bool whole_system, dry_run, fail_on_loss, force, enable, no_follow, verbose, tree, help;

	struct objtrace_request objtrace;
	bool changes, summary;
	struct packet_request packet;
	struct why_request why;

	uint64_t ring_bytes;
	bool compresses;
	const char *slow_probe, *from_time, *to_time, *sysroot;
	struct selection selection; /* of a recording's events */
	bool kstack, ustack;
	uint64_t stack_bytes, depth, over_ns;
	struct aggregate_request aggregate;
	const char *input;
	bool in_user_space;
	struct profile_request profile;
	struct script_request script;
	const char *flush_mode, *dialect;
	bool lists_probes, lists_tools, hides_warnings, activates_by_file;
	string_list debug_folders;
	bool cleans_all;
	enum colour_mode colour;
};

/* What an option's value is, and so the type of its member of the settings. */
enum option_kind {
	FLAG,
	TEXT,
	LIST,
	GLOBS,
	COUNT,
	ADDRESS,
	DURATION,
	SPAN, /* a short time, where seconds would be a bad guess */
	SIZE,
	CPUS,
	IDS,
	PROCESSES,
	COLOUR
};

struct option_description {
	const char *name;
	char letter; /* or 0 */
	enum option_kind kind;
	size_t offset;	   /* in struct settings */
	const char *value; /* its name in the help, which says how it is completed; or NULL */
	const char *help;
	uint64_t limit;	 /* of a count */
	const char *key; /* by which commands choose it, if another option has its name */
	int code;	 /* that getopt_long() gives for it; set by options_describe() */
};

typedef VECTOR(struct option_description) option_list;

/* How many of the words are --color and its value; one too many if the last lacks its value. */
size_t leading_options_count(size_t count, const char *const *words);
/*
 * `names` lists the long names of the options that are allowed, between blanks. A user may shorten
 * a name, and what a released ftctl accepts keeps its meaning. So the options that a command gains
 * after a release follow a " | ", and get only the abbreviations that no older one has: with
 * "command | count", --co is --command, and --cou is --count.
 */
struct error *options_parse(struct arena *arena, const char *names, int count, char **words,
			    struct settings *settings);
option_list options_describe(struct arena *arena, const char *names);

/* The spellings of those among these long names that were given. */
string_list options_given(struct arena *arena, const struct settings *settings, const char *names);
/*
 * For a use of a command in which some of its options would do nothing. `names` are long names,
 * between blanks. The message is the option, and then the reason: "is for a call graph".
 */
struct error *options_refuse(const struct settings *settings, const char *names,
			     const char *reason);
/* The same for all others but --color, so that an option that is added later is refused too. */
struct error *options_allow_only(const struct settings *settings, const char *names,
				 const char *reason);
