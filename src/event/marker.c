#include "ftctl/event/marker.h"

#include "ftctl/base/text.h"
#include "ftctl/event/value.h"

#define DIGITS "0123456789"
#define WRITER "tracing_mark_write:"
#define PID_MAX (1 << 22)
/* With more, the number may be beyond what a viewer can hold. */
#define EXPONENT_DIGITS_MAX 2

static bool looks_like_mark(const char *text)
{
	return (*text && strchr("BECSF", *text) && text[1] == '|') || text_equal(text, "E");
}

/* trace-cmd puts "print:" in front. Where the writer has no symbol, its address stands for it. */
const char *marker_line_find(const char *line)
{
	const char *text;

	if (*line == 'p' && text_after(line, "print:"))
		line = text_skip_blanks(line + strlen("print:"));
	if (*line == '0')
		text = text_after(line + strspn(line, DIGITS "abcdefx"), ":");
	else
		text = *line == 't' ? text_after(line, WRITER) : NULL;
	return text && looks_like_mark(text_skip_blanks(text)) ? text_skip_blanks(text) : NULL;
}

bool marker_type_fits(const struct event_type *type)
{
	if (!type->verbatim)
		return text_equal(type->label, "ftrace:print") && event_field_find(type, "buf");
	return text_equal(type->name, "tracing_mark_write") || text_equal(type->name, "print") ||
	       *type->name == '0';
}

static bool is_number(const char *text, bool takes_fraction)
{
	const char *digits = text_skip(text, "-"), *end = digits + strspn(digits, DIGITS);

	if (takes_fraction && end > digits && *end == '.' && strspn(end + 1, DIGITS))
		end += 1 + strspn(end + 1, DIGITS);
	if (takes_fraction && end > digits && (*end == 'e' || *end == 'E')) {
		const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
		size_t length = strspn(exponent, DIGITS);

		if (length && length <= EXPONENT_DIGITS_MAX)
			end = exponent + length;
	}
	return end > digits && !*end;
}

/* A name may have bars of its own, and Chrome adds a category after the value. */
static bool value_split(char *name, struct marker_mark *mark)
{
	for (int tries = 0; tries < 2; tries++) {
		char *bar = strrchr(name, '|');

		if (!bar)
			return false;
		*bar = '\0';
		mark->value = bar + 1;
		if (is_number(mark->value, mark->kind == 'C'))
			return true;
	}
	return false;
}

static bool mark_parse(char *text, struct marker_mark *mark)
{
	unsigned long pid;
	char *rest;

	*mark = (struct marker_mark){ *text, .name = "" };
	if (*text == 'E') {
		rest = text[1] ? strchr(text + 2, '|') : NULL;
		mark->name = rest ? rest + 1 : "";
		return true;
	}
	pid = strtoul(text + 2, &rest, 10);
	if (!strspn(text + 2, DIGITS) || *rest != '|' || pid > PID_MAX) {
		/* A B that is cut or malformed still has its E, which must not end another slice.
		 */
		mark->name = text;
		return *text == 'B';
	}
	mark->pid = (int)pid;
	mark->name = rest + 1;
	return *text == 'B' || value_split(rest + 1, mark);
}

bool marker_mark_read(const struct event *event, struct buffer *room, struct marker_mark *mark)
{
	const struct event_type *type = event->type;
	struct value whole = field_value(type->verbatim ?: event_field_find(type, "buf"), event);
	const char *text;

	if (whole.kind != VALUE_TEXT)
		return false;
	while (whole.length && strchr(BLANKS, whole.text[whole.length - 1]))
		whole.length--;
	room->length = 0;
	buffer_add(room, whole.text, whole.length);
	text = type->verbatim ? marker_line_find(buffer_text(room)) : buffer_text(room);
	return text && looks_like_mark(text) && mark_parse((char *)text, mark);
}
