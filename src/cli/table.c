#include "table.h"

#include <stdlib.h>
#include <sys/param.h>

#include "ftctl/base/escape.h"

#define GAP 2

void table_row_add(struct table *table, const char *const *cells)
{
	auto_buffer struct buffer text = { 0 };

	for (size_t i = 0; i < table->columns; i++) {
		text.length = 0;
		escape_terminal(&text, cells[i], strlen(cells[i]));
		vector_push(table->arena, &table->cells,
			    arena_strdup(table->arena, buffer_text(&text)));
	}
}

void table_print(const struct table *table, struct buffer *out)
{
	size_t *widths = arena_alloc(table->arena, table->columns * sizeof(*widths)), owed = 0;

	for (size_t i = 0; i < table->cells.count; i++)
		widths[i % table->columns] =
			MAX(widths[i % table->columns], mbstowcs(NULL, table->cells.items[i], 0));
	for (size_t i = 0; i < table->cells.count; i++) {
		const char *cell = table->cells.items[i];

		if (*cell) {
			buffer_add_repeated(out, ' ', owed);
			buffer_add_text(out, cell);
			owed = 0;
		}
		owed += widths[i % table->columns] + GAP - mbstowcs(NULL, cell, 0);
		if ((i + 1) % table->columns == 0) {
			buffer_add_char(out, '\n');
			owed = 0;
		}
	}
}
