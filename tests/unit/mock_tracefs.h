/*
 * A tracefs in memory, behind the functions of tracefs.h. As the kernel does, it refuses to remove
 * an event that is enabled, has a trigger, or is used by a trigger or an eprobe; a hist whose
 * variable another one reads; and an instance that has a hist with variables. It answers the
 * removal of a trigger that is not there with success.
 */
#pragma once

#include "ftctl/tracefs/tracefs.h"

struct mock_line {
	const char *path, *text;
};

struct mock_tracefs {
	struct tracefs tracefs;
	struct arena *arena;
	VECTOR(struct mock_line) lines;
	/* Each change that was asked for: "PATH < LINE", "mkdir PATH" or "rmdir PATH". */
	string_list log;

	/* The change with that number, counted from 1, fails with `code`. */
	size_t refused_number;
	/* So does this change, the next `refusals` times. */
	const char *refused;
	int refusals;
	int code; /* 0 for a refusal that looks like success */
};

/* It has no instance, definition or trigger. */
struct mock_tracefs *mock_tracefs_new(struct arena *arena);
/* All that differs from a new one, as sorted lines "PATH: TEXT". */
const char *mock_tracefs_state(const struct mock_tracefs *mock);
