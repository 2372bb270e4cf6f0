/* One line of ftrace's text, taken apart. */
#pragma once

#include "ftctl/event/event.h"

#define TEXT_FIELD_LIMIT 64

struct text_span {
	const char *start;
	size_t length;
};

struct text_field {
	struct text_span name, text;
	enum value_kind kind;
	uint64_t number;
	bool is_named; /* it is text such as "-2(ENOENT)", and has that number too */
};

struct text_body {
	const char *prefix; /* of the name: "sys_enter_", or "" */
	struct text_span name;
	bool is_probe, is_return;
	uint64_t site; /* stands for the probed function */
	struct text_field fields[TEXT_FIELD_LIMIT];
	size_t field_count;
};

/*
 * Parses "cat-95 (95) [000] d.h1. 1.412066: ", where the tgid and the flags may be missing. The
 * tgid is the pid among the facts of the task. It ends
 * the task's name in place, and returns the rest of the line; or NULL if this is no such line.
 */
char *text_head_parse(char *line, struct event *event);
void text_body_parse(const char *text, struct text_body *body);
