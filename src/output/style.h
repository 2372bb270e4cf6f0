/* How the events of one type are printed, after the head that all lines share. */
#pragma once

#include "program.h"

struct json_key {
	const char *text;
	size_t length;
	bool is_plain;
};

struct style {
	struct arena *arena;
	struct kallsyms *kallsyms;
	struct constants *constants; /* or NULL */
	bool is_json;

	/* Set by style_choose(). */
	void (*print)(const struct style *self, struct buffer *out, const struct event *event);
	const char *opening; /* the text that every such event starts with */
	const struct event_field *first, *second;
	const struct instruction *program;
	const struct json_key *keys; /* one for each field that is shown */
};

void style_choose(struct style *style, struct event_type *type);
/* "title: name=value ...", for what has no print format to follow. */
void style_fields_print(const struct style *style, struct buffer *out, const struct event *event);
/* Makes the style follow a tracepoint's print format, if that parses. */
void style_follow_format(struct style *style, struct event_type *type);
