/*
 * The names that a recording's events need. A trace.dat file has one for each thread. So that table
 * gets a thread's last name, and ftctl's notes get the earlier ones, each with its last event's
 * time:
 *
 *   table   81 ls
 *   notes   named-until  "5120000 81 sh"
 */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/dict.h"

/* All zeros are an empty one. */
struct recorded_names {
	struct dict latest; /* by tid */
	struct buffer notes;
};

/* Call for each event, in order of time. */
void recorded_names_add(struct recorded_names *names, uint64_t ts, int tid, const char *name);
/* Completes the notes, and returns the table. `saved`, from saved_cmdlines, gives other threads. */
const char *recorded_names_finish(struct recorded_names *names, struct arena *arena,
				  const char *saved);
void recorded_names_clear(struct recorded_names *names);
