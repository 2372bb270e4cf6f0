#include "text_html.h"

#include <strings.h>

#include "ftctl/base/text.h"
#include "text_input.h"
#include "text_line.h"

#define SECTION_TAG "<script "
#define SECTION_CLASS "trace-data"
#define SECTION_END "</script>"
#define STRING_START "var linuxPerfData = \"\\"
#define STRING_BREAK "\\n\\"
#define STRING_END "\";"

static bool suffix_drop(const char *line, size_t *length, const char *suffix)
{
	size_t size = strlen(suffix);

	if (*length < size || memcmp(line + *length - size, suffix, size) != 0)
		return false;
	*length -= size;
	return true;
}

static bool is_event(const char *line)
{
	auto_arena struct arena *arena = arena_new();

	return text_head_parse(arena_strdup(arena, line), &(struct event){ 0 });
}

/* A browser saves a page with a comment first. */
bool html_starts(const char *line)
{
	return strncasecmp(line, "<!DOCTYPE html", strlen("<!DOCTYPE html")) == 0 ||
	       strncasecmp(line, "<html", strlen("<html")) == 0 ||
	       (text_after(line, "<!--") && !is_event(line));
}

static bool starts_ftrace_text(const char *line)
{
	return text_after(line, "# tracer:") || text_after(line, "CPU:") ||
	       atrace_line_is_preamble(line) || (*line != '{' && is_event(line));
}

static size_t string_line_take(struct html *html, const char *line, size_t length)
{
	if (!suffix_drop(line, &length, STRING_BREAK) && suffix_drop(line, &length, STRING_END)) {
		html->place = HTML_OUTSIDE;
		suffix_drop(line, &length, "\\n");
	}
	return length;
}

/* A task may have the tag for a name. */
static bool starts_with_end_tag(const char *line)
{
	return text_after(text_skip_blanks(line), SECTION_END) && !is_event(line);
}

bool html_line_ends_section(const char *line)
{
	return starts_with_end_tag(line) || strstr(line, "  " SECTION_END);
}

/*
 * Returns what follows the tag that starts a section; or NULL. Only tags may come before it, as the
 * viewer's code has that text too.
 */
static char *section_start_find(char *line)
{
	for (char *end; *(line += strspn(line, BLANKS)) == '<' && (end = strchr(line, '>'));
	     line = end + 1)
		if (strncasecmp(line, SECTION_TAG, strlen(SECTION_TAG)) == 0 &&
		    memmem(line, end - line, SECTION_CLASS, strlen(SECTION_CLASS)))
			return end + 1;
	return NULL;
}

/* Returns where a section's contents start in the line; or NULL. */
static char *outside_line_take(struct html *html, char *line)
{
	char *contents = section_start_find(line);

	if (contents)
		html->place = HTML_SECTION_START;
	else if (text_equal(text_skip_blanks(line), STRING_START))
		html->place = HTML_STRING;
	html->has_ended =
		html->place == HTML_OUTSIDE && (html->has_ended || strcasestr(line, "</html>"));
	return contents;
}

static size_t section_line_take(struct html *html, const char *line, size_t length)
{
	const char *start = text_skip_blanks(line);

	if (html->place == HTML_SECTION_START) {
		if (starts_ftrace_text(start)) {
			html->place = HTML_SECTION;
			html->has_text = true;
		} else if (*start && *start != '#') {
			html->place = HTML_OUTSIDE;
			html->other_sections += !text_after(start, SECTION_END);
			html->has_ended = strcasestr(start, "</html>");
			return 0;
		}
	}
	/* A mark may end in the tag too. The page's own is indented, also after an unended line. */
	if (suffix_drop(line, &length, "  " SECTION_END))
		html->place = HTML_OUTSIDE;
	return length;
}

char *html_line_take(struct html *html, char *line, size_t *length)
{
	char *end = line + *length, *text = line;

	if (html->place == HTML_STRING) {
		html->has_text = true;
		*length = string_line_take(html, line, *length);
		return line;
	}
	if (starts_with_end_tag(line))
		html->place = HTML_OUTSIDE;
	if (html->place == HTML_OUTSIDE)
		text = outside_line_take(html, line);
	*length = text ? section_line_take(html, text, end - text) : 0;
	return text ?: line;
}
