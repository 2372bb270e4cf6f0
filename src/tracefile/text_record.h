/*
 * Consumers want records and types, and ftrace's text has neither. So each distinct set of keys
 * becomes a type, and each line a record of 8-byte slots and its text:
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
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/event/consumer.h"
#include "text_line.h"

#define TEXT_TYPE_LIMIT 20000
#define TEXT_KEY_LIMIT 200000 /* of all types */

/* Set the first two members, and zero the rest. */
struct text_types {
	struct arena *arena;
	struct consumer *consumer; /* is prepared for each new type */
	struct map by_signature;
	struct buffer signature; /* for its owner to release */
	size_t field_count;
};

/* `facts` are those that the line has of its task. NULL beyond the limits. */
struct event_type *text_type_find(struct text_types *types, const struct text_body *body,
				  unsigned int facts);
/* `body` was parsed from `text`. */
void text_record_build(struct buffer *record, const char *text, const struct text_body *body);
