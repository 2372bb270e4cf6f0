#include "terminal.h"

#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/output/table.h"

#define REDRAW_NS (200 * NS_PER_MS)
#define CLEAR_LINE "\r\033[K"

struct terminal {
	struct reporter reporter;
	bool is_interactive;
	bool shows_progress;
	uint64_t next_progress; /* 0 between activities */
};

static void text_add(struct buffer *out, const char *prefix, enum colour colour, const char *text)
{
	buffer_add_text(out, prefix);
	buffer_add_text(out, colour_start(colour));
	escape_terminal_text(out, text);
	buffer_add_text(out, colour_end(colour));
	buffer_add_char(out, '\n');
}

static void progress_clear(struct terminal *terminal)
{
	if (terminal->shows_progress)
		fputs(CLEAR_LINE, stderr);
	terminal->shows_progress = false;
}

static void note_print(struct reporter *self, const char *text)
{
	auto_buffer struct buffer out = { 0 };

	progress_clear(container_of(self, struct terminal, reporter));
	text_add(&out, "ftctl: ", COLOUR_NONE, text);
	fputs(buffer_text(&out), stderr);
}

/* Quick work shows none, and only a terminal gets any. */
static void progress_print(struct reporter *self, const char *activity, size_t done, size_t total)
{
	struct terminal *terminal = container_of(self, struct terminal, reporter);
	uint64_t now = clock_now_ns();
	bool is_due = terminal->next_progress && now >= terminal->next_progress;

	if (done >= total || !terminal->is_interactive) {
		progress_clear(terminal);
		terminal->next_progress = 0;
		return;
	}
	if (is_due || !terminal->next_progress)
		terminal->next_progress = now + REDRAW_NS;
	if (!is_due)
		return;
	terminal->shows_progress = true;
	fprintf(stderr, CLEAR_LINE "%s: %zu%%", activity, done * 100 / total);
}

static void armed_print(struct reporter *self, size_t probe_count)
{
	progress_clear(container_of(self, struct terminal, reporter));
	if (probe_count > 1)
		fprintf(stderr, "Tracing with %zu probes. Ctrl-C ends it.\n", probe_count);
	else
		fputs("Tracing. Ctrl-C ends it.\n", stderr);
}

struct reporter *terminal_reporter_new(struct arena *arena)
{
	struct reporter calls = { note_print, progress_print, armed_print };

	return &arena_init(arena, struct terminal, calls, isatty(STDERR_FILENO))->reporter;
}

static void note_drop(struct reporter *self, const char *text)
{
}

struct reporter *quiet_reporter_new(struct arena *arena)
{
	return arena_init(arena, struct reporter, note_drop);
}

static void caret_add(struct buffer *out, const char *source, size_t column)
{
	auto_buffer struct buffer before = { 0 };

	text_add(out, "    ", COLOUR_NONE, source);
	escape_terminal(&before, source, strnlen(source, column));
	buffer_add_repeated(out, ' ', 4 + table_text_width(buffer_text(&before)));
	colour_add(out, COLOUR_ERROR, "^");
	buffer_add_char(out, '\n');
}

int terminal_error_print(const struct error *error)
{
	auto_buffer struct buffer out = { 0 };
	int status = EXIT_SUCCESS;

	for (; error; error = error->next) {
		if (error->kind == ERROR_CANCELLED)
			continue;
		if (status == EXIT_SUCCESS)
			status = error->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
		colour_add(&out, COLOUR_ERROR, "ftctl:");
		text_add(&out, " ", COLOUR_NONE, error->message);
		if (error->source)
			caret_add(&out, error->source, error->column);
		if (error->hint)
			text_add(&out, "  ", COLOUR_HINT, error->hint);
	}
	fputs(buffer_text(&out), stderr);
	return status;
}
