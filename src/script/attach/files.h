/* The programs and libraries that a wildcard in a probe's file stands for. */
#pragma once

#include "ftctl/probe/context.h"

/* Whether it has a wildcard, and is not the name of a file all the same. */
bool file_is_pattern(const char *name);
/*
 * Each file once, by a name that the context finds. There is at least one, or an error with the
 * code ENOENT.
 *
 * 	/usr/lib/libssl*	as a shell would expand it
 * 	python3*		with -p, the files of those processes; else the programs on PATH
 * 	*			without -p, the files of the command, and unless it
 * `prefers_command` also those of every process
 */
struct error *files_match(struct probe_context *context, const char *pattern, bool prefers_command,
			  string_list *names);
