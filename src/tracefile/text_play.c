/* Passes on the events of ftrace's text, line by line. */
#include "ftctl/base/interrupt.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/merge.h"
#include "ftctl/tracefile/recording.h"
#include "players.h"
#include "text_html.h"
#include "text_input.h"
#include "text_record.h"

/* A record gives offsets in 16 bits. */
#define LINE_LIMIT 60000
/* A file that has no event in this many bytes is something else. */
#define PREAMBLE_SIZE_MAX (16 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct player {
	struct recording *recording;
	struct consumer *consumer;
	struct losses *losses;
	struct arena *arena;
	struct text_types types;
	struct text_input source;
	struct html html;
	bool has_started, is_html;
	struct buffer input, record;
	struct buffer pending; /* an event's line, which the frames of a stack may follow */
	uint64_t line_number, pending_number, bad_lines, first_bad_line, events;
	uint64_t bytes_read;
	uint64_t promised, overwritten; /* as the headings say */
	uint64_t dat_offset; /* of the start of a trace.dat that comes before any event; or 0 */
};

static void bad_line_count(struct player *player, uint64_t number)
{
	if (!player->bad_lines++)
		player->first_bad_line = number;
}

static struct error *pending_pass(struct player *player)
{
	struct event event = { 0 };
	struct text_body body;
	const char *text;

	if (!player->pending.length || consumer_is_done(player->consumer))
		return NULL;
	text = text_head_parse((char *)buffer_text(&player->pending), &event);
	player->pending.length = 0;
	if (!text) {
		bad_line_count(player, player->pending_number);
		return NULL;
	}
	text_body_parse(text, &body);
	event.type = text_type_find(&player->types, &body, event.task.known);
	if (!event.type)
		return error_hint(
			error_new("%s:%" PRIu64
				  ": text may have %d kinds of event, with %d keys in all",
				  player->recording->name, player->pending_number, TEXT_TYPE_LIMIT,
				  TEXT_KEY_LIMIT),
			"each set of keys is a kind: leave out the lines whose keys vary");
	text_record_build(&player->record, text, &body);
	event.data = player->record.data;
	event.size = player->record.length;
	player->events++;
	return player->consumer->event(player->consumer, &event);
}

/* "CPU:1 [LOST 12 EVENTS]" from the kernel, and "CPU:1 [12 EVENTS DROPPED]" from trace-cmd. */
static struct error *loss_take(struct player *player, const char *line)
{
	uint64_t count = number_after(line, "[LOST ") ?: number_after(line, " [");

	loss_add(player->losses, LOSS_OVERRUN, count);
	player->losses->is_minimum |= !count;
	return player->consumer->lost(player->consumer,
				      (int)(number_after(line, "CPU:") % CPU_LIMIT),
				      count ? (int64_t)count : LOST_UNCOUNTED);
}

/*
 * The kernel gives each stack an event of its own. ftctl prints the frames right after their event,
 * a program's with "->", and those are put into the kernel's form.
 */
static struct error *frame_take(struct player *player, const char *frame)
{
	struct buffer *pending = &player->pending;
	bool is_user = *frame == '-';

	if (!strstr(buffer_text(pending), is_user ? "<user stack trace>" : "stack trace>")) {
		auto_arena struct arena *arena = arena_new();
		const char *line = arena_strdup(arena, pending->data);
		char *parsed = arena_strdup(arena, line);
		const char *text = text_head_parse(parsed, &(struct event){ 0 });

		if (!text)
			return NULL;
		TRY(pending_pass(player));
		pending->length = 0;
		buffer_add(pending, line, text - parsed);
		buffer_add_text(pending, is_user ? "<user stack trace>" : "<stack trace>");
	}
	buffer_printf(pending, "\n => %s", frame + strlen("=> "));
	return NULL;
}

static bool has_colour(const char *line)
{
	const char *code = strstr(line, "\033[");

	return code && code[2 + strspn(code + 2, "0123456789;")] == 'm';
}

/* Returns the length that is left. */
static size_t blanks_cut(char *line, size_t length)
{
	while (length && strchr(BLANKS, line[length - 1]) && line[length - 1])
		length--;
	line[length] = '\0';
	return length;
}

/* What ftctl, trace-cmd and atrace print between events. */
static bool is_remark(const char *line)
{
	switch (*line) {
	case '-':
		return text_after(line, "--- the slow call ");
	case 'v':
		return text_after(line, "version =");
	case 'C':
		return text_after(line, "CPU ") && strstr(line, " is empty");
	case 'c':
	case 'T':
		return text_after(line, "cpus=") || atrace_line_is_preamble(line);
	default:
		return false;
	}
}

/* "KEPT/WRITTEN". Each section of a page has its heading, as has each of several joined files. */
static void counts_take(struct player *player, const char *counts)
{
	uint64_t kept = strtoull(counts, NULL, 10);

	player->promised += kept;
	player->overwritten += MAX(number_after(counts, "/"), kept) - kept;
}

static struct error *line_take(struct player *player, char *line, size_t length)
{
	const char *start, *counts;

	length = blanks_cut(line, length);
	if (!player->line_number++ && text_after(line, BYTE_ORDER_MARK))
		memset(line, ' ', strlen(BYTE_ORDER_MARK));
	if (!player->has_started && length) {
		player->has_started = true;
		player->is_html = html_starts(text_skip_blanks(line));
	}
	if (player->is_html) {
		line = html_line_take(&player->html, line, &length);
		length = blanks_cut(line, length);
	}
	start = text_skip_blanks(line);
	if (start == line + length)
		return NULL;
	if (!player->recording->coloured_line && has_colour(start))
		player->recording->coloured_line = player->line_number;
	if (player->pending.length && player->pending.length + length < LINE_LIMIT) {
		if (text_after(start, "=> ") || text_after(start, "-> "))
			return frame_take(player, start);
		/* A row of a hex dump. */
		if (!start[strspn(start, "0123456789abcdef ")] && strcspn(start, " ") == 2) {
			buffer_printf(&player->pending, "\n%s", start);
			return NULL;
		}
	}
	TRY(pending_pass(player));
	/* What atrace says before its text, as of files that it cannot open, is no damage. */
	if (!player->events && atrace_line_ends_preamble(start))
		player->bad_lines = 0;
	counts = text_after(start, "# entries-in-buffer/entries-written: ");
	if (counts)
		counts_take(player, counts);
	if (text_after(start, "CPU:") && strstr(start, "EVENTS"))
		return loss_take(player, start);
	if (strlen(line) != length || length > LINE_LIMIT || (*start == '#' && strchr(start, '\r')))
		bad_line_count(player, player->line_number);
	else if ((*start != '#' || (start > line && strstr(start, "] "))) && !is_remark(start))
		buffer_add_text(&player->pending, line);
	player->pending_number = player->line_number;
	return NULL;
}

static struct error *lines_take(struct player *player)
{
	struct buffer *input = &player->input;
	size_t done = 0;

	if (!input->length)
		return NULL;
	for (char *end; (end = memchr(input->data + done, '\n', input->length - done));
	     done = end + 1 - input->data)
		TRY(line_take(player, input->data + done, end - input->data - done));
	/* Of a line that is too long, enough is kept to refuse it. */
	input->length = MIN(input->length - done, LINE_LIMIT + 1);
	memmove(input->data, input->data + done, input->length);
	return NULL;
}

static struct error *foreign_error(const struct player *player)
{
	static const struct {
		const char *start, *hint;
	} kinds[] = {
		{ "\xff\xfe", "it is text in UTF-16: save it as UTF-8" },
		{ "\xfe\xff", "it is text in UTF-16: save it as UTF-8" },
		{ "{", "it is JSON, which ftctl writes but does not read" },
		{ "", "call graphs and the latency layout cannot be read; a line must look like: "
		      "cat-95 [000] ..... 1.412066: sched_switch: ..." },
	};
	const char *name = player->recording->name;
	size_t kind = 0;

	if (player->dat_offset)
		return error_hint(error_new("%s has %" PRIu64
					    " byte%s of something else before a trace.dat file",
					    name, player->dat_offset,
					    text_plural(player->dat_offset)),
				  "leave that out: tail -c +%" PRIu64 " FILE | ftctl report -",
				  player->dat_offset + 1);
	if (player->is_html && !player->html.has_text)
		return error_hint(
			error_new("%s is HTML, but has no section with ftrace's text", name), "%s",
			player->html.has_ended
				? "ftctl reads the pages that systrace writes"
				: "it has no </html> either, so it may be cut short");
	while (!text_after(player->recording->start.at, kinds[kind].start))
		kind++;
	return error_hint(error_new("%s is neither a trace.dat file nor ftrace's text", name), "%s",
			  kinds[kind].hint);
}

/* A CR within a line can be part of a value, so it counts only where there is no LF at all. */
static struct error *line_ends_check(const struct player *player)
{
	const struct buffer *input = &player->input;

	if (player->line_number || !input->length ||
	    !memchr(input->data, '\r', input->length - 1) ||
	    memchr(input->data, '\0', input->length))
		return NULL;
	return error_hint(error_new("the lines of %s end in CR alone", player->recording->name),
			  "convert them: tr '\\r' '\\n' <FILE | ftctl report -");
}

/*
 * Pasted text often lacks its last line break, so only the header can show a cut for certain.
 * Without that the event is kept, though its "pid=23" may have been "pid=2345".
 */
static struct error *last_line_take(struct player *player)
{
	struct recording *recording = player->recording;
	struct buffer *input = &player->input;
	uint64_t seen = player->events + (player->pending.length > 0), passed;
	const char *text = text_skip_blanks(buffer_text(input));
	bool may_be_cut = *text && input->data[input->length - 1] != '\r' && !player->is_html;
	bool is_over = consumer_is_done(player->consumer) || interrupt_requested();
	bool lacks_end = player->html.place >= HTML_SECTION && !html_line_ends_section(input->data);

	if (!is_over && !recording->damage &&
	    (lacks_end || (input->length && !player->is_html && seen + 1 < player->promised)))
		recording->damage = arena_printf(player->arena, "it is cut short in line %" PRIu64,
						 player->line_number + 1);
	if (recording->damage)
		return pending_pass(player);
	buffer_add_char(input, '\n');
	TRY(lines_take(player));
	passed = player->events;
	TRY(pending_pass(player));
	if (may_be_cut && player->events > passed)
		recording->cut_line = player->line_number;
	return NULL;
}

/* A login script can print something before `ssh board ftctl record -o -` does. */
static void dat_start_seek(struct player *player)
{
	const struct buffer *input = &player->input;
	const char *start;

	if (player->events || player->dat_offset || !input->length || player->source.is_compressed)
		return;
	start = memmem(input->data, input->length, DAT_MAGIC, DAT_MAGIC_LENGTH);
	if (start)
		player->dat_offset = player->bytes_read - (input->data + input->length - start);
}

/* What the whole of a text shows to be missing. */
static void absences_note(const struct player *player)
{
	struct recording *recording = player->recording;

	if (recording->damage || consumer_is_done(player->consumer) || interrupt_requested())
		return;
	recording->is_empty = !player->events;
	recording->missing_events = player->promised - MIN(player->promised, player->events);
	recording->lacks_page_end = player->is_html && !player->html.has_ended;
}

static struct error *input_take(struct player *player)
{
	struct buffer *input = &player->input;

	TRY(text_input_open(&player->source, player->recording));
	while (!consumer_is_done(player->consumer) && !interrupt_requested() &&
	       !player->source.has_ended) {
		size_t before = input->length, count;

		TRY(text_input_read(&player->source, input));
		count = input->length - before;
		player->bytes_read += count;
		dat_start_seek(player);
		TRY(lines_take(player));
		if (input->length > LINE_LIMIT)
			TRY(line_ends_check(player));
		if (!player->events && player->bytes_read > PREAMBLE_SIZE_MAX)
			return foreign_error(player);
		/* A short read means that a live source has no more for now. */
		if (count < TEXT_READ_SIZE && !input->length && !player->source.is_compressed &&
		    !strstr(buffer_text(&player->pending), " trace>"))
			TRY(pending_pass(player));
		TRY(player->consumer->flush(player->consumer));
	}
	TRY(line_ends_check(player));
	return last_line_take(player);
}

struct error *text_play(struct recording *recording, struct consumer *consumer,
			struct losses *losses)
{
	struct player player = {
		recording, consumer, losses, recording->arena, { recording->arena, consumer }
	};
	struct error *error = input_take(&player);

	buffer_release(&player.input);
	buffer_release(&player.types.signature);
	text_input_close(&player.source);
	buffer_release(&player.record);
	buffer_release(&player.pending);
	TRY(error);
	/* The heading counts those that the marks in the text have counted, too. */
	loss_add(losses, LOSS_OVERRUN,
		 player.overwritten - MIN(player.overwritten, losses_total(losses)));
	recording->other_sections = player.html.other_sections;
	if ((player.bad_lines && !player.events && !player.source.is_compressed) ||
	    (player.is_html && !player.html.has_text))
		return foreign_error(&player);
	if (player.bad_lines)
		recording->damage = arena_printf(
			player.arena,
			"%s%s%" PRIu64 " line%s could not be read; the first is line %" PRIu64,
			recording->damage ?: "", recording->damage ? "; " : "", player.bad_lines,
			text_plural(player.bad_lines), player.first_bad_line);
	absences_note(&player);
	return NULL;
}
