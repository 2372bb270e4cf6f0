#include "text_html.h"

#include <strings.h>

#include "ftctl/base/text.h"
#include "text_input.h"
#include "text_line.h"

#define SECTION_START "<script class=\"trace-data\""
#define SECTION_END "</script>"
#define STRING_START "var linuxPerfData = \"\\"
#define STRING_BREAK "\\n\\"
#define STRING_END "\";"

bool html_starts(const char *line)
{
	return strncasecmp(line, "<!DOCTYPE html", strlen("<!DOCTYPE html")) == 0 ||
	       strncasecmp(line, "<html", strlen("<html")) == 0;
}

static bool suffix_drop(const char *line, size_t *length, const char *suffix)
{
	size_t size = strlen(suffix);

	if (*length < size || memcmp(line + *length - size, suffix, size) != 0)
		return false;
	*length -= size;
	return true;
}

static bool starts_ftrace_text(const char *line)
{
	auto_arena struct arena *arena = arena_new();

	return text_after(line, "# tracer:") || atrace_line_is_preamble(line) ||
	       (*line != '{' && text_head_parse(arena_strdup(arena, line), &(struct event){ 0 }));
}

static size_t string_line_take(struct html *html, const char *line, size_t length)
{
	if (!suffix_drop(line, &length, STRING_BREAK) && suffix_drop(line, &length, STRING_END)) {
		html->place = HTML_OUTSIDE;
		suffix_drop(line, &length, "\\n");
	}
	return length;
}

bool html_line_ends_section(const char *line)
{
	return text_after(text_skip_blanks(line), SECTION_END) || strstr(line, "  " SECTION_END);
}

size_t html_line_take(struct html *html, const char *line, size_t length)
{
	const char *start = text_skip_blanks(line);

	if (html->place == HTML_SECTION_START && *start) {
		html->place = starts_ftrace_text(start) ? HTML_SECTION : HTML_OUTSIDE;
		html->other_sections +=
			html->place == HTML_OUTSIDE && !text_equal(start, SECTION_END);
	}
	html->has_text |= html->place >= HTML_SECTION;
	if (html->place == HTML_STRING)
		return string_line_take(html, line, length);
	if (html->place == HTML_SECTION) {
		/* A mark may end in the tag too. The page's own is indented, also after an unended
		 * line. */
		if (text_equal(start, SECTION_END))
			length = 0;
		else if (!suffix_drop(line, &length, "  " SECTION_END))
			return length;
		html->place = HTML_OUTSIDE;
		return length;
	}
	if (text_after(start, SECTION_START))
		html->place = HTML_SECTION_START;
	else if (text_equal(start, STRING_START))
		html->place = HTML_STRING;
	return 0;
}
