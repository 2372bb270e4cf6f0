/* A script, and how the command line wants it run. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "ftctl/base/reporter.h"
#include "ftctl/base/vector.h"

#define SCRIPT_SIZE_MAX (1 << 20)

/* Whose output and edge cases a script gets. Both take all of the syntax. */
enum dialect {
	DIALECT_0_17,
	DIALECT_NEW,
};

struct script_request {
	const char *name; /* of its file, for errors */
	const char *text;
	size_t size;
	string_list parameters;
	const char *probe_filter; /* a regular expression for the names of probes; or NULL */
	string_list include_folders, includes; /* where headers are, and which come first */
	enum dialect dialect;
	bool is_unsafe;	 /* it may call system() */
	bool prints_raw; /* strings from traced programs are not escaped */
	bool stops_on_loss;
	bool warns_of_misses; /* of each read that fails, and each key that a map lacks */
	bool flushes_at_once; /* after each message, and not after each batch of events */
	bool in_user_space;   /* nothing is counted in the kernel */
	bool is_quiet, verbose;
	bool child_is_shell;
	pid_t child;		   /* cpid; or 0 */
	FILE *banner_stream;	   /* where the new dialect says "Attached N probes"; or NULL */
	struct reporter *reporter; /* for what was lost or cut; warnings go to the context's */
};
