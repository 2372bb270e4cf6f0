#include "ftctl/kernel/hist_file.h"

#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

#define NEXT_TABLE "\n# event histogram"

/* "NAME: 12", "NAME: ~ 2^12" or "NAME: ~ 120-129". */
static bool number_take(const char **at, uint64_t *number)
{
	const char *colon = strchr(*at, ':');
	char *end;

	if (!colon)
		return false;
	*at = colon + strspn(colon, ": ~");
	*at = text_after(*at, "2^") ?: *at;
	*number = strtoull(*at, &end, 10);
	if (end == *at)
		return false;
	*at = end;
	return true;
}

/* "NAME: TEXT    }" */
static bool text_take(const char **at, struct cursor *text)
{
	const char *start = strstr(*at, ": "), *end = start ? strchr(start, '}') : NULL;

	if (!end)
		return false;
	*at = end;
	for (start += 2; end > start && end[-1] == ' ';)
		end--;
	*text = cursor_over(start, MAX(end, start) - start);
	return true;
}

const char *hist_row_find(const char *at)
{
	return strstr(at, "\n{ ");
}

/* "{ KEY, KEY } hitcount: 3  VALUE: 12", and on the next line perhaps "max: 7" */
bool hist_row_parse(const char **at, struct hist_layout layout, struct hist_row *row)
{
	*row = (struct hist_row){ 0 };
	for (size_t i = 0; i < layout.numbers; i++)
		if (!number_take(at, &row->numbers[i]))
			return false;
	if (layout.has_text && !text_take(at, &row->text))
		return false;
	*at = strchrnul(*at, '}');
	if (!number_take(at, &row->count) || (layout.has_sum && !number_take(at, &row->sum)))
		return false;
	return !layout.has_greatest || number_take(at, &row->greatest);
}

const char *hist_table_at(struct arena *arena, const char *text, size_t index)
{
	const char *next;

	for (; (next = strstr(text, NEXT_TABLE)) && index; index--)
		text = next + 1;
	return next ? arena_strndup(arena, text, next - text) : text;
}

uint64_t hist_total(const char *text, const char *name)
{
	uint64_t total = 0;

	for (const char *at = text; (at = strstr(at, "\n    ")); at++)
		if (text_after(at + 5, name))
			total += number_after(at, ":");
	return total;
}
