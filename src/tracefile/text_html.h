/*
 * Finds ftrace's text in the page that systrace writes. It comes after megabytes of a viewer, in
 * one of several sections, and is not escaped:
 *
 *   <script class="trace-data" type="application/text">
 *   # tracer: nop
 *       app-812 (  800) [001] ...1 100.000100: tracing_mark_write: B|800|draw
 *     </script>
 *
 * The first versions had it in a string, `var linuxPerfData = "\`, with `\n\` after each line.
 */
#pragma once

#include "ftctl/base/memory.h"

enum html_place {
	HTML_OUTSIDE,
	HTML_SECTION_START, /* nothing but comments has shown yet what it holds */
	HTML_SECTION,
	HTML_STRING
};

/* All zeros are the start of a page. */
struct html {
	enum html_place place;
	bool has_text;
	bool has_ended;		     /* </html> has come, and no section since */
	unsigned int other_sections; /* such as a list of processes, or JSON */
};

/* For the first line of a file that is not blank. */
bool html_starts(const char *line);
/*
 * Takes each line, without blanks at its end. Returns the part that is ftrace's text, which may be
 * empty, and sets `length` to that of it.
 */
char *html_line_take(struct html *html, char *line, size_t *length);
/* For a last line that has no line break. */
bool html_line_ends_section(const char *line);
