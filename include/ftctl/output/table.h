/* Text in aligned columns. */
#pragma once

#include "ftctl/base/colour.h"
#include "ftctl/base/vector.h"

struct table_cell {
	const char *text;
	size_t width;
};

struct table {
	struct arena *arena;
	size_t columns;
	size_t numeric_columns; /* the first ones, which are aligned on the right */
	bool has_heading;
	enum colour last_colour; /* of the last column */
	VECTOR(struct table_cell) cells;
};

/* The columns that an escaped text takes on a terminal. */
size_t table_text_width(const char *text);
/* Takes one text for each column. */
void table_row_add(struct table *table, const char *const *texts);
#define table_row(table, ...) table_row_add(table, (const char *[]){ __VA_ARGS__ })
void table_print(const struct table *table, struct buffer *out);
