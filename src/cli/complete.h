/*
 * Completion. The files in completions/ run `ftctl __complete SHELL LINE [BREAKS]`, where LINE ends
 * at the cursor, and hand what it prints to their shell. Whatever fails only means no candidates.
 *
 * The shells split and quote in their own ways, and one word of ftctl's may hold a whole probe. So
 * ftctl does all the work. For the line `ftctl trace -f js`:
 *
 *   complete_shell.c    splits it as that shell would: "trace" and "-f", then the word "js"
 *   complete.c          finds that the word is a FORMAT, and calls the function for those
 *   complete_offer.c    keeps the candidates that start with it: "json"
 *   complete_shell.c    prints "whole", as the word ends there, and then each, quoted for the shell
 *
 * Within a word, `at` points to the part that is being completed, such as the last field of a
 * probe.
 */
#pragma once

#include "command.h"

#define COMPLETE_COMMAND "__complete"

struct candidate {
	const char *word;	 /* all of it, with no quoting; it starts with what was typed */
	const char *label;	 /* its last part, for a list */
	const char *description; /* or NULL */
	bool is_open;		 /* more may follow in the same word */
};

struct completion {
	struct session *session;
	struct arena *arena;
	const char *word; /* at the cursor, with no quoting */
	const struct command *command;
	VECTOR(struct candidate) candidates;
	bool takes_file; /* so with no candidate, the shell completes a file's name */
};

/* `words` follow COMPLETE_COMMAND. */
struct error *complete_run(struct session *session, int count, char **words);
/* `before` has the words between the program's name and the one at the cursor. */
void complete_word(struct completion *completion, string_list before);

/*
 * The rest add candidates for the end of the word, from `at` on. These two leave out a text that
 * does not start as that does. After the first the word is whole, and after the second it is open.
 */
void offer(struct completion *completion, const char *at, const char *text,
	   const char *description);
void offer_open(struct completion *completion, const char *at, const char *text,
		const char *description);
/* Each of `names`, which blanks part. */
void offer_each(struct completion *completion, const char *at, const char *names);

/* What the machine has. A file or a program is followed by `suffix`, and then open unless "". */
void offer_files(struct completion *completion, const char *at, bool only_elf, const char *suffix);
void offer_programs(struct completion *completion, const char *at, const char *suffix);
void offer_processes(struct completion *completion, const char *at);
void offer_instances(struct completion *completion, const char *at);

void offer_events(struct completion *completion, const char *at);
void offer_defined_probes(struct completion *completion, const char *at);
void offer_kernel_functions(struct completion *completion, const char *at);
/* `file` may be "*", for those of -p. */
void offer_usdt_probes(struct completion *completion, const char *at, const char *file);
void offer_targets(struct completion *completion, const char *at);

/* A target, or what may follow it. */
void offer_probe(struct completion *completion, const char *at);
/* What may follow the start of a probe, which includes all that is before `at`. */
void offer_probe_rest(struct completion *completion, const char *at, const char *probe);
/* The last of a list of expressions. */
void offer_fields(struct completion *completion, const char *at, const char *probe);

/* An event of a trace.dat file, or a field in its filter. */
void offer_recorded_event(struct completion *completion, const char *at, const char *path);
/* `event` is a pattern, and may have a filter. */
void offer_recorded_fields(struct completion *completion, const char *at, const char *path,
			   const char *event);

/* Where the identifier starts that ends at `end`, but not before `start`. */
const char *identifier_start(const char *start, const char *end);
