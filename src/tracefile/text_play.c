/*
 * Passes on the events of ftrace's text. Consumers want records and types, and text has neither. So
 * each distinct set of keys becomes a type, and each line a record of 8-byte slots and its text:
 *
 *   sched_waking: comm=sh pid=7
 *
 *   slot 0    where the whole text is, as a length and an offset
 *   slot 1    a probe's site; here 0
 *   slot 2    comm: where "sh" is within that text
 *   slot 3    pid: 7
 *
 * After those, each value such as "2(NO_SOCKET)" has one more slot, with its number.
 */
#include <unistd.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/merge.h"
#include "ftctl/tracefile/recording.h"
#include "players.h"
#include "text_line.h"

#define READ_SIZE 65536
/* A record gives offsets in 16 bits. */
#define LINE_LIMIT 60000
#define TYPE_LIMIT 20000
#define TEXT_KEY_LIMIT 200000 /* of all types */
/* A file that has no event in this many bytes is something else. */
#define PREAMBLE_SIZE_MAX (16 << 20)
#define SLOT_SIZE 8
#define FIRST_SLOT 2 /* after the whole text and the site */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct player {
	struct recording *recording;
	struct consumer *consumer;
	struct losses *losses;
	struct arena *arena;
	struct map types;
	struct buffer input, signature, record;
	struct buffer pending; /* an event's line, which the frames of a stack may follow */
	uint64_t line_number, pending_number, bad_lines, first_bad_line, events;
	size_t field_count;
	uint64_t bytes_read;
	uint64_t promised, overwritten; /* as the header says */
};

static struct event_field slot_field(const char *name, size_t slot, enum value_kind kind)
{
	struct event_field field = { name, name, "", slot * SLOT_SIZE, .bits = 64, .kind = kind };

	field.size = kind == VALUE_TEXT ? 4 : 8;
	field.element_size = kind == VALUE_TEXT ? 1 : 8;
	field.storage = kind == VALUE_TEXT ? STORAGE_DYNAMIC : STORAGE_FIXED;
	return field;
}

static enum value_kind number_kind(const struct text_field *field)
{
	return *field->text.start == '-' ? VALUE_SIGNED : VALUE_UNSIGNED;
}

static void numbers_add(struct arena *arena, struct event_type *type, const struct text_body *body)
{
	size_t slot = type->fields.count;

	for (size_t i = 0; i < body->field_count; i++)
		if (body->fields[i].is_named)
			vector_push(arena, &type->fields,
				    slot_field(arena_printf(arena, " number %zu", i),
					       type->fields.count, number_kind(&body->fields[i])));
	for (size_t i = 0; i < body->field_count; i++) {
		struct event_field *text = &type->fields.items[FIRST_SLOT + i];

		if (!body->fields[i].is_named)
			continue;
		type->fields.items[slot].label = text->label;
		text->number = &type->fields.items[slot++];
	}
}

static struct event_type *type_make(struct player *player, const struct text_body *body)
{
	struct arena *arena = player->arena;
	struct event_type *type = arena_make(arena, struct event_type);

	type->system = "";
	type->name = type->title = type->label = arena_printf(
		arena, "%s%.*s", body->prefix, (int)body->name.length, body->name.start);
	type->is_dynamic = true;
	vector_push(arena, &type->fields, slot_field(" text", 0, VALUE_TEXT));
	vector_push(arena, &type->fields, slot_field(" site", 1, VALUE_HEX));
	for (const struct text_field *field = body->fields;
	     field < body->fields + body->field_count; field++)
		vector_push(arena, &type->fields,
			    slot_field(arena_strndup(arena, field->name.start, field->name.length),
				       type->fields.count, field->kind));
	numbers_add(arena, type, body);
	for (size_t i = 0; i < body->field_count; i++)
		vector_push(arena, &type->shown, &type->fields.items[FIRST_SLOT + i]);
	type->verbatim = &type->fields.items[0];
	type->site = body->is_probe ? &type->fields.items[1] : NULL;
	type->return_site = body->is_return ? type->site : NULL;
	player->consumer->prepare(player->consumer, type);
	return type;
}

static struct event_type *type_find(struct player *player, const struct text_body *body)
{
	struct buffer *key = &player->signature;
	struct event_type *type;

	key->length = 0;
	buffer_add_text(key, body->prefix);
	buffer_add(key, body->name.start, body->name.length);
	buffer_add_char(key, body->is_probe ? '\2' : '\1');
	buffer_add_char(key, body->is_return ? '\2' : '\1');
	for (size_t i = 0; i < body->field_count; i++) {
		buffer_add(key, body->fields[i].name.start, body->fields[i].name.length);
		buffer_add_char(key, (char)(1 + body->fields[i].kind));
		if (body->fields[i].is_named)
			buffer_add_char(key, (char)(1 + number_kind(&body->fields[i])));
	}
	type = map_get(&player->types, buffer_text(key));
	if (!type && player->types.count < TYPE_LIMIT &&
	    player->field_count + body->field_count <= TEXT_KEY_LIMIT) {
		player->field_count += body->field_count;
		type = type_make(player, body);
		map_put(player->arena, &player->types, arena_strdup(player->arena, key->data),
			type);
	}
	return type;
}

/* Text fields point into the one copy of the line, after the slots. */
static void record_build(struct buffer *record, const char *text, const struct text_body *body)
{
	uint64_t start = (FIRST_SLOT + body->field_count) * SLOT_SIZE;

	for (size_t i = 0; i < body->field_count; i++)
		start += body->fields[i].is_named ? SLOT_SIZE : 0;
	record->length = 0;
	buffer_add(record, (uint64_t[]){ strlen(text) << 16 | start, body->site },
		   FIRST_SLOT * SLOT_SIZE);
	for (size_t i = 0; i < body->field_count; i++) {
		const struct text_field *field = &body->fields[i];
		uint64_t place = field->text.length << 16 | (start + (field->text.start - text));

		buffer_add(record, field->kind == VALUE_TEXT ? &place : &field->number, SLOT_SIZE);
	}
	for (size_t i = 0; i < body->field_count; i++)
		if (body->fields[i].is_named)
			buffer_add(record, &body->fields[i].number, SLOT_SIZE);
	buffer_add_text(record, text);
}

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
	event.type = type_find(player, &body);
	if (!event.type)
		return error_hint(
			error_new("%s:%" PRIu64
				  ": text may have %d kinds of event, with %d keys in all",
				  player->recording->name, player->pending_number, TYPE_LIMIT,
				  TEXT_KEY_LIMIT),
			"each set of keys is a kind: leave out the lines whose keys vary");
	record_build(&player->record, text, &body);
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

static struct error *line_take(struct player *player, char *line, size_t length)
{
	const char *start, *counts;

	while (length && strchr(BLANKS, line[length - 1]) && line[length - 1])
		length--;
	line[length] = '\0';
	if (!player->line_number++ && text_after(line, BYTE_ORDER_MARK))
		memset(line, ' ', strlen(BYTE_ORDER_MARK));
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
	counts = text_after(start, "# entries-in-buffer/entries-written: ");
	if (counts) {
		player->promised = strtoull(counts, NULL, 10);
		player->overwritten =
			MAX(number_after(counts, "/"), player->promised) - player->promised;
	}
	if (text_after(start, "CPU:") && strstr(start, "EVENTS"))
		return loss_take(player, start);
	if (strlen(line) != length || length > LINE_LIMIT || (*start == '#' && strchr(start, '\r')))
		bad_line_count(player, player->line_number);
	else if ((*start != '#' || (start > line && strstr(start, "] "))) &&
		 !text_after(start, "--- the slow call ") && !text_after(start, "cpus=") &&
		 !text_after(start, "version =") &&
		 !(text_after(start, "CPU ") && strstr(start, " is empty")))
		buffer_add_text(&player->pending, line);
	player->pending_number = player->line_number;
	return NULL;
}

static struct error *lines_take(struct player *player)
{
	struct buffer *input = &player->input;
	size_t done = 0;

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
		{ "", "call graphs and the latency layout cannot be read; a line must look like: "
		      "cat-95 [000] ..... 1.412066: sched_switch: ..." },
	};
	size_t kind = 0;

	while (!text_after(player->recording->start.at, kinds[kind].start))
		kind++;
	return error_hint(error_new("%s is neither a trace.dat file nor ftrace's text",
				    player->recording->name),
			  "%s", kinds[kind].hint);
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
	bool may_be_cut = *text && input->data[input->length - 1] != '\r';

	if (input->length && seen + 1 < player->promised && !consumer_is_done(player->consumer) &&
	    !interrupt_requested()) {
		recording->damage = arena_printf(player->arena, "it is cut short in line %" PRIu64,
						 player->line_number + 1);
		return pending_pass(player);
	}
	buffer_add_char(input, '\n');
	TRY(lines_take(player));
	passed = player->events;
	TRY(pending_pass(player));
	if (may_be_cut && player->events > passed)
		recording->cut_line = player->line_number;
	return NULL;
}

static struct error *input_take(struct player *player)
{
	struct recording *recording = player->recording;
	struct buffer *input = &player->input;

	buffer_add(input, player->recording->start.at, player->recording->start.left);
	while (!consumer_is_done(player->consumer) && !interrupt_requested()) {
		ssize_t count = read(recording->fd, buffer_reserve(input, READ_SIZE), READ_SIZE);

		if (count < 0 && errno != EINTR)
			return error_errno("cannot read %s", recording->name);
		if (!count)
			break;
		input->length += MAX(count, 0);
		player->bytes_read += MAX(count, 0);
		TRY(lines_take(player));
		if (input->length > LINE_LIMIT)
			TRY(line_ends_check(player));
		if (!player->events && player->bytes_read > PREAMBLE_SIZE_MAX)
			return foreign_error(player);
		/* A short read means that a live source has no more for now. */
		if (count < READ_SIZE && !input->length &&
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
	struct player player = { recording, consumer, losses, recording->arena };
	struct error *error = input_take(&player);

	buffer_release(&player.input);
	buffer_release(&player.signature);
	buffer_release(&player.record);
	buffer_release(&player.pending);
	TRY(error);
	/* The heading counts those that the marks in the text have counted, too. */
	loss_add(losses, LOSS_OVERRUN,
		 player.overwritten - MIN(player.overwritten, losses_total(losses)));
	if (player.bad_lines && !player.events)
		return foreign_error(&player);
	if (player.bad_lines)
		recording->damage = arena_printf(
			player.arena,
			"%" PRIu64 " line%s could not be read; the first is line %" PRIu64,
			player.bad_lines, text_plural(player.bad_lines), player.first_bad_line);
	return NULL;
}
