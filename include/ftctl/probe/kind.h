/*
 * The kinds of probes. Each is a struct probe_kind at the end of its src/probe/target_*.c, and a
 * row of `prefixes` for each way to write it. Other code asks what a kind can do, and not which
 * kind it is.
 *
 *   PREFIX  FILE    NAME
 *   kr:             ext4:ext4_sync_file    names_function
 *   u:      ./app:  main+4                 names_function, is_user
 *   usdt:   ./app:  provider:name          is_user
 *   t:              sched:sched_switch     neither
 */
#pragma once

#include "ftctl/base/arena.h"
#include "ftctl/base/error.h"

struct lookup;
struct tracer;

struct probe_kind {
	const char *name;    /* as `list -f json` shows it */
	const char *noun;    /* of its NAME, for "the probe needs an event here" */
	const char *example; /* for the hint of that error */

	bool is_user;	     /* its sites are in a program, so "FILE:" comes before its NAME */
	bool takes_any_file; /* that FILE may be "*", for all of one process's */
	bool names_function; /* its NAME is FUNCTION[+OFFSET][%return], and not just a word */
	bool has_return;     /* so it can be timed. Every function has, unless a tracer takes it */
	bool is_event;	     /* it exists already, with fields. An eprobe reads anything more */
	/* The program's author placed it, and chose its arguments. They have sizes but no types. */
	bool is_marker;
	bool in_scripts; /* scripts spell it the same, so `run` completes its prefix */

	/* Adds the targets that the spec stands for, each with a site at least; or fails. */
	struct error *(*resolve)(struct lookup *lookup);
	/* Adds the probes that the spec matches as a pattern, for `list` and for completion. */
	struct error *(*list)(struct lookup *lookup);
	/* In place of those two, for a kind that switches on a tracer and has no event. */
	const struct tracer *tracer;
};

extern const struct probe_kind kind_tracepoint, kind_kprobe, kind_uprobe, kind_usdt,
	kind_function_tracer, kind_graph_tracer;

struct prefix {
	const char *brief, *full; /* labels and scripts have the second */
	const struct probe_kind *kind;
	const char *description; /* for completion */
	bool is_return;
	/* For a shorthand: what goes before the NAME that follows, and an example of it. */
	const char *stem, *example;
};

/* It ends with an empty one. */
extern const struct prefix prefixes[];

/* The one that the text starts with, or NULL. `*rest` is what follows it, or the whole text. */
const struct prefix *prefix_find(const char *text, const char **rest);
/*
 * A kind's first; or NULL. But for a tracer, one that `names_function` takes %return. So it must
 * have `has_return`, and a second row with `is_return`.
 */
const struct prefix *prefix_of_kind(const struct probe_kind *kind, bool is_return);
/* What the label of such a probe starts with: "kretprobe:", or for an event "". */
const char *prefix_label(const struct probe_kind *kind, bool is_return);
/* An event's name without its "t:", or with its "syscall:" spelt out. Other text stays. */
const char *prefix_event_name(struct arena *arena, const char *text);
/* The label under which a probe is recorded: "u:./app:main" gives "uprobe:main". */
const char *prefix_recorded_label(struct arena *arena, const char *text);
