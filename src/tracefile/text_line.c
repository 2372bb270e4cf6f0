/*
 * Takes a line of ftrace's text apart. Nothing in it is quoted, and a task's name or a value may
 * hold anything. So the head is found from a "[CPU]" that has a tid before it and a time after it,
 * and a value runs until the next word that looks like a new key:
 *
 *   Web Content-95 [001] d..2. 1.412066: sched_waking: comm=tmux: server pid=7
 *
 *   task "Web Content", tid 95, CPU 1, event sched_waking, comm "tmux: server", pid 7
 */
#include "text_line.h"

#include <ctype.h>

#include "ftctl/base/text.h"
#include "ftctl/event/marker.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define HEX_DIGITS DIGITS "abcdef"
#define FLAG_LIMIT 8

static unsigned int letter_index(const char *letters, char letter)
{
	const char *found = letter ? strchr(letters, letter) : NULL;

	return found ? found - letters : 0;
}

static void flags_parse(const char *text, size_t length, struct event *event)
{
	static const uint8_t interrupts[] = { 0, 0x01, 0x80, 0x81 },
			     scheduling[] = { 0, 0x04, 0x20, 0x24, 0x02, 0x06, 0x22, 0x26 };
	static const uint8_t contexts[] = { 0, 0x10, 0x08, 0x18, 0x40, 0x48 };

	/* A uprobe has every bit set, which means nothing. */
	if (text_after(text, "DNZff") || text_after(text, "DBZff"))
		return;
	event->flags = interrupts[letter_index(".dbD", text[0])] |
		       scheduling[letter_index(".npNlbLB", text[1])] |
		       contexts[letter_index(".shHzZ", text[2])];
	event->preempt_count = letter_index(HEX_DIGITS, text[3]) |
			       (length > 4 ? letter_index(HEX_DIGITS, text[4]) << 4 : 0);
}

/* Returns what follows "1.412066:"; a clock that only counts has no point. */
static char *time_parse(char *text, struct event *event)
{
	size_t whole = strspn(text, DIGITS),
	       fraction = text[whole] == '.' ? strspn(text + whole + 1, DIGITS) : 0;
	char *end = fraction ? text + whole + 1 + fraction : text + whole;

	if (!whole || whole > (fraction ? 10 : 20) || *end != ':')
		return NULL;
	errno = 0;
	event->ts = strtoull(text, NULL, 10);
	if (errno)
		return NULL;
	event->is_in_ticks = !fraction;
	for (size_t i = 0; fraction && i < 9; i++)
		event->ts = event->ts * 10 + (i < fraction ? text[whole + 1 + i] - '0' : 0);
	return end + 1 + strspn(end + 1, " \t");
}

static char *back_over(const char *start, char *at, const char *set)
{
	while (at > start && strchr(set, at[-1]))
		at--;
	return at;
}

static char *head_parse_at(char *line, char *bracket, struct event *event)
{
	char *after = bracket + 1 + strspn(bracket + 1, DIGITS),
	     *end = back_over(line, bracket, " \t"), *tid, *rest;
	size_t flag_count = 0;
	long tgid = 0;

	if (after == bracket + 1 || after - bracket > 6 || *after != ']')
		return NULL;
	if (end > line && end[-1] == ')') {
		end = back_over(line, end - 1, DIGITS " -");
		tgid = strtol(end, NULL, 10);
		end = back_over(line, end > line ? end - 1 : end, " \t");
	}
	tid = back_over(line, end, DIGITS);
	after += 1 + strspn(after + 1, " \t");
	rest = time_parse(after, event);
	while (!rest && flag_count < FLAG_LIMIT && !strchr(" \t", after[flag_count]))
		flag_count++;
	if (!rest && strchr(" \t", after[flag_count]))
		rest = time_parse(after + flag_count + strspn(after + flag_count, " \t"), event);
	if (!rest || tid == end || end - tid > 9 || tid == line || tid[-1] != '-' ||
	    (flag_count && flag_count < 4))
		return NULL;
	event->lacks_flags = !flag_count;
	if (flag_count)
		flags_parse(after, flag_count, event);
	event->cpu = (int)strtol(bracket + 1, NULL, 10);
	event->tid = (int)strtol(tid, NULL, 10);
	if (tgid > 0 && tgid < INT32_MAX)
		event->task = (struct task_facts){ TASK_PID, (int)tgid };
	tid[-1] = '\0';
	/* What is too long for a task's name starts with the name of an instance. */
	end = tid - line > COMM_LENGTH_MAX + 2 ? strstr(line, ": ") : NULL;
	if (end) {
		*end = '\0';
		event->instance = text_skip_blanks(line);
	}
	event->comm = text_skip_blanks(end ? end + 1 : line);
	return rest;
}

char *text_head_parse(char *line, struct event *event)
{
	char *rest = NULL;

	for (char *bracket = line; !rest && (bracket = strchr(bracket, '[')); bracket++)
		rest = head_parse_at(line, bracket, event);
	return rest;
}

static struct text_span span_between(const char *start, const char *end)
{
	return (struct text_span){ start, end - start };
}

static struct text_span span_of(const char *text)
{
	return (struct text_span){ text, strlen(text) };
}

/* ftctl puts a number's name after it, as in "-2(ENOENT)". */
static bool named_number_parse(struct text_span value, uint64_t *number)
{
	char *end;

	if (!strspn(value.start, "-" DIGITS))
		return false;
	errno = 0;
	*number = strtoull(value.start, &end, 10);
	return !errno && end + 2 < value.start + value.length && *end == '(' &&
	       strchr("_" CAPITALS, end[1]) && value.start[value.length - 1] == ')';
}

/* Sixteen digits are a pointer, even if none is a letter. */
static void value_classify(struct text_field *field, bool is_hex)
{
	const char *text = field->text.start, *digits = text_after(text, "0x");
	size_t length = field->text.length;
	bool is_negative = *text == '-';

	is_hex |= digits || (length == 16 && strspn(text, HEX_DIGITS) >= 16);
	if (!digits)
		digits = is_negative ? text + 1 : text;
	field->kind = VALUE_TEXT;
	if (length >= 2 && *text == '"' && text[length - 1] == '"')
		field->text = (struct text_span){ text + 1, length - 2 };
	else if (length == strlen("(fault)") && text_after(text, "(fault)"))
		field->kind = VALUE_FAULT;
	/* A task's name is text, and digits after several zeros may be of any base. */
	if ((field->name.length >= 4 &&
	     text_after(field->name.start + field->name.length - 4, "comm")) ||
	    (!is_hex && *text == '0' && length > 4))
		return;
	field->is_named = !is_hex && named_number_parse(field->text, &field->number);
	if (digits >= text + length ||
	    digits + strspn(digits, is_hex ? HEX_DIGITS : DIGITS) != text + length)
		return;
	errno = 0;
	if (is_negative)
		field->number = (uint64_t)strtoll(text, NULL, is_hex ? 16 : 10);
	else
		field->number = strtoull(digits, NULL, is_hex ? 16 : 10);
	if (!errno && is_negative)
		field->kind = VALUE_SIGNED;
	else if (!errno)
		field->kind = is_hex ? VALUE_HEX : VALUE_UNSIGNED;
}

static void field_add(struct text_body *body, struct text_span name, const char *start,
		      const char *end, bool is_hex)
{
	struct text_field *field = &body->fields[body->field_count];

	end = back_over(start, (char *)end, " ,");
	if (end - start >= 4 && text_after(end - 4, " ==>"))
		end -= 4;
	*field = (struct text_field){ name, span_between(start, end) };
	value_classify(field, is_hex);
	body->field_count++;
}

static bool key_is_new(const struct text_body *body, struct text_span current, const char *key,
		       size_t length)
{
	for (size_t i = 0; i <= body->field_count; i++) {
		struct text_span name = i < body->field_count ? body->fields[i].name : current;

		if (name.length == length && memcmp(name.start, key, length) == 0)
			return false;
	}
	return true;
}

/* A value runs to the next " key=" that is outside quotes. What precedes the first is "text". */
static void pairs_parse(const char *text, const char *end, const char *equals,
			struct text_body *body)
{
	struct text_span name = span_of("text");
	const char *value = text;
	bool is_hex = *equals == ':', is_first = true;

	for (const char *at = text; at < end && body->field_count < TEXT_FIELD_LIMIT - 1;) {
		size_t length =
			isalpha((unsigned char)*at) || *at == '_' ? strcspn(at, " =:\"") : 0;

		if (length && text_after(at + length, equals) && at[length + 1] != '=' &&
		    key_is_new(body, name, at, length)) {
			if (!is_first || at > value)
				field_add(body, name, value, at, is_hex);
			name = (struct text_span){ at, length };
			at = value = at + length + strlen(equals);
			is_first = false;
			if (*at == '"')
				at = strstr(at + 1, "\" ") ?: end;
		}
		at += strcspn(at, " ");
		if (*at == ' ')
			at++;
	}
	if (!is_first || end > value)
		field_add(body, name, value, end, is_hex);
}

/* The end of a string that starts at `quote`: nothing in it is escaped. */
static const char *argument_string_end(const char *quote, const char *end)
{
	for (const char *at = quote + 1; (at = memchr(at, '"', end - at)); at++) {
		const char *rest = text_skip(at + 1, "..."), *next = text_after(rest, ", ");

		if (rest >= end || (next && text_after(next + text_identifier_length(next), ": ")))
			return MIN(rest, end);
	}
	return end;
}

/*
 * Newer kernels add to an argument what it points to, which is left out here:
 *
 *   fd: 1, buf: 0x55d0 (68:69:0a) "hi.", count: 3
 */
static const char *argument_contents_skip(const char *at, const char *end)
{
	if (text_after(at, " ("))
		at = MIN(strchrnul(at, ')') + 1, end);
	if (at < end && text_after(at, " \""))
		at = argument_string_end(at + 1, end);
	return at;
}

/*
 * The arguments of a system call are hexadecimal, with or without "0x". But where the kernel names
 * the flags of openat, it gives the mode in octal and the rest in decimal:
 *
 *   dfd: 4294967196, filename: 140737354084561 "/x", flags: O_WRONLY|O_CREAT, mode: 0644
 */
static void arguments_parse(const char *text, const char *end, struct text_body *body)
{
	const char *at = text;
	bool is_openat = memmem(text, end - text, ", flags: O_", 11) && text_after(text, "dfd: ");
	size_t length;

	while (at < end && body->field_count < TEXT_FIELD_LIMIT &&
	       (length = text_identifier_length(at)) && at + length + 2 < end &&
	       text_after(at + length, ": ")) {
		struct text_span name = { at, length };
		struct text_field *field = &body->fields[body->field_count];
		const char *value = at + length + 2, *stop = MIN(value + strcspn(value, ", "), end);

		if (!key_is_new(body, span_of(""), name.start, length))
			break;
		field_add(body, name, value, stop, true);
		if (is_openat && field->kind == VALUE_HEX)
			field->number = strtoull(value, NULL, 0);
		at = text_skip(argument_contents_skip(stop, end), ", ");
	}
	if (at < end) {
		body->field_count = 0;
		pairs_parse(text, end, ": ", body);
	}
}

/* "vfs_read <-ksys_read", or with the option func-args "vfs_read(count=0x1, ...) <-ksys_read". */
static const char *caller_find(const char *after_name)
{
	const char *close = *after_name == '(' ? strstr(after_name, ") <-") : NULL;
	const char *caller = text_after(close ? close + 1 : after_name, " <-");

	/* A system call's line ends in a bracket, whatever its strings hold. */
	return close && strchr(caller, ')') ? NULL : caller;
}

/* "(vfs_read+0x0/0x90)", "(ksys_read+0x6b/0xf0 <- vfs_read)", or the same with addresses. */
static const char *site_parse(const char *text, struct text_body *body)
{
	const char *close = *text == '(' ? strchr(text, ')') : NULL, *arrow;

	if (!close || !memmem(text, close - text, "0x", 2))
		return text;
	arrow = memmem(text, close - text, " <- ", 4);
	body->is_probe = true;
	body->is_return = arrow != NULL;
	for (const char *at = arrow ? arrow + 4 : text + 1; !strchr("+ )", *at); at++)
		body->site = body->site * 131 + (unsigned char)*at;
	return text_skip_blanks(close + 1);
}

/* One side of trace-cmd's "cat:95 [120] S ==> sh:96 [120]". Returns what follows it, or NULL. */
static const char *switch_side_parse(const char *start, const char *end, const char *const names[3],
				     struct text_body *body)
{
	const char *bracket = memrchr(start, '[', end - start),
		   *colon = bracket ? memrchr(start, ':', bracket - start) : NULL;
	const char *close = colon ? memchr(bracket, ']', end - bracket) : NULL;

	if (!close)
		return NULL;
	field_add(body, span_of(names[0]), start, colon, false);
	field_add(body, span_of(names[1]), colon + 1, bracket, false);
	field_add(body, span_of(names[2]), bracket + 1, close, false);
	return text_skip_blanks(close + 1);
}

static bool short_switch_parse(const char *text, const char *end, struct text_body *body)
{
	static const char *const prev[] = { "prev_comm", "prev_pid", "prev_prio" };
	static const char *const next[] = { "next_comm", "next_pid", "next_prio" };
	const char *arrow = strstr(text, " ==> "), *state = NULL;

	if (arrow && !text_after(text, "prev_comm="))
		state = switch_side_parse(text, arrow, prev, body);
	if (state && state < arrow)
		field_add(body, span_of("prev_state"), state, arrow, false);
	if (!state || !switch_side_parse(arrow + strlen(" ==> "), end, next, body))
		body->field_count = 0;
	return body->field_count > 0;
}

/* What follows "name:". trace-cmd has forms of its own for some events. */
static void named_body_parse(const char *name, const char *text, const char *end,
			     struct text_body *body)
{
	if (text_after(name, "sched_switch:") && short_switch_parse(text, end, body))
		return;
	if (marker_line_find(name))
		field_add(body, span_of("text"), text, end, false);
	else if (text_after(name, "sys_enter_") &&
		 text_after(text + text_identifier_length(text), ": "))
		arguments_parse(text, end, body);
	else
		pairs_parse(site_parse(text, body), end, "=", body);
}

void text_body_parse(const char *text, struct text_body *body)
{
	const char *stop = text + strcspn(text, ":( \n"), *end = text + strlen(text),
		   *call = text_after(text, "sys_"), *caller = caller_find(stop);

	body->prefix = "";
	body->name = span_between(text, stop);
	body->is_probe = body->is_return = false;
	body->site = body->field_count = 0;
	if (*stop == ':') {
		named_body_parse(text, text_skip_blanks(stop + 1), end, body);
	} else if (caller) {
		body->name = span_of("function");
		field_add(body, span_of("ip"), text, stop, false);
		field_add(body, span_of("parent_ip"), caller, end, false);
	} else if (call && *stop == '(') {
		body->prefix = "sys_enter_";
		body->name = span_between(call, stop);
		arguments_parse(stop + 1, end[-1] == ')' ? end - 1 : end, body);
	} else if (call && text_after(stop, " -> ")) {
		body->prefix = "sys_exit_";
		body->name = span_between(call, stop);
		field_add(body, span_of("ret"), stop + 4, end, true);
		if (body->fields->kind == VALUE_HEX)
			body->fields->kind = VALUE_SIGNED;
	} else {
		body->name = span_of(text_after(text, "<user") ? "user_stack" : "text");
		if (text_after(text, "<stack"))
			body->name = span_of("kernel_stack");
		field_add(body, span_of("text"), text, end, false);
	}
}
