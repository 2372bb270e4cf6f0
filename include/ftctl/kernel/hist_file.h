/*
 * Reads an event's hist file. It has a table for each hist trigger on the event, oldest first:
 *
 *   # event histogram
 *   { x: ~ 2^12, fd: 3, name: cat          } hitcount: 2  x: 8194
 *   Totals:
 *       Hits: 2
 *       Dropped: 0
 */
#pragma once

#include "ftctl/base/cursor.h"
#include "ftctl/kernel/hist.h"

/* A text is the last key, and none that could pass for more. Later keys are skipped. */
struct hist_layout {
	size_t numbers;
	bool has_text, has_sum, has_greatest;
};

struct hist_row {
	uint64_t numbers[HIST_KEY_LIMIT]; /* of a bucket: its power, or its start */
	struct cursor text;
	uint64_t count, sum, greatest;
};

/* The next row from here on; or NULL. */
const char *hist_row_find(const char *at);
/* Moves past it. */
bool hist_row_parse(const char **at, struct hist_layout layout, struct hist_row *row);
/* One of the file's tables; "" if it has none. */
const char *hist_table_at(struct arena *arena, const char *text, size_t index);
/* "Hits" or "Dropped", of all tables in the file. */
uint64_t hist_total(const char *text, const char *name);
