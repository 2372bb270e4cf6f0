/* Reads the text of a hist trigger's table. */
#pragma once

#include "ftctl/base/arena.h"
#include "ftctl/base/cursor.h"

#define HIST_KEY_LIMIT 3

/* A text is the last key, and none that filter_odd_text() passes. Later keys are skipped. */
struct hist_layout {
	size_t numbers;
	bool has_text, has_sum;
};

struct hist_row {
	uint64_t numbers[HIST_KEY_LIMIT]; /* of a bucket: its power, or its start */
	struct cursor text;
	uint64_t count, sum;
};

/* The next row from here on; or NULL. */
const char *hist_row_find(const char *at);
/* Moves past it. */
bool hist_row_parse(const char **at, struct hist_layout layout, struct hist_row *row);
/* A file has a table for each trigger, oldest first. These give one of them, or "" for "". */
const char *hist_first_table(struct arena *arena, const char *text);
const char *hist_last_table(const char *text);
/* "Hits" or "Dropped", of all tables in the file. */
uint64_t hist_total(const char *text, const char *name);
