#include "ftctl/output/table.h"

#include <wchar.h>

#include "ftctl/base/escape.h"

#define GAP 2

size_t table_text_width(const char *text)
{
	size_t width = 0;
	wchar_t code;

	/* To decode ASCII would take two fifths of the time of a long listing. */
	for (; *text >= ' ' && *text <= '~'; text++)
		width++;
	for (int size; (size = mbtowc(&code, text, MB_CUR_MAX)) > 0; text += size)
		/* A character that is newer than the C library has -1. */
		width += abs(wcwidth(code));
	return width;
}

static enum colour cell_colour(const struct table *table, size_t index)
{
	if (table->has_heading && index < table->columns)
		return COLOUR_HEADING;
	return (index + 1) % table->columns ? COLOUR_NONE : table->last_colour;
}

void table_row_add(struct table *table, const char *const *texts)
{
	auto_buffer struct buffer text = { 0 };

	assert(table->numeric_columns <= table->columns);
	for (size_t i = 0; i < table->columns; i++) {
		struct table_cell cell = { 0 };

		text.length = 0;
		escape_terminal_text(&text, texts[i]);
		cell.text = arena_strdup(table->arena, buffer_text(&text));
		/* Nothing is aligned after the last column. */
		if (i + 1 < table->columns || i < table->numeric_columns)
			cell.width = table_text_width(cell.text);
		vector_push(table->arena, &table->cells, cell);
	}
}

void table_print(const struct table *table, struct buffer *out)
{
	size_t *widths = arena_alloc(table->arena, table->columns * sizeof(*widths)), blanks = 0;

	for (size_t i = 0; i < table->cells.count; i++)
		widths[i % table->columns] =
			MAX(widths[i % table->columns], table->cells.items[i].width);
	for (size_t i = 0; i < table->cells.count; i++) {
		const struct table_cell *cell = &table->cells.items[i];
		size_t spare = widths[i % table->columns] - cell->width;
		bool is_numeric = i % table->columns < table->numeric_columns;

		blanks += is_numeric ? spare : 0;
		if (*cell->text) {
			buffer_add_repeated(out, ' ', blanks);
			colour_add(out, cell_colour(table, i), cell->text);
			blanks = 0;
		}
		blanks += (is_numeric ? 0 : spare) + GAP;
		if ((i + 1) % table->columns == 0) {
			buffer_add_char(out, '\n');
			blanks = 0;
		}
	}
}
