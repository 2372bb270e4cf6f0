/* Reads a field of an event. Nothing here reads outside the record. */
#pragma once

#include "ftctl/base/cursor.h"
#include "ftctl/event/annotation.h"
#include "ftctl/event/event.h"

/* Stands for the start of a path that is not known. */
#define PATH_CUT_MARK "..."

struct value {
	enum value_kind kind;
	uint64_t number; /* sign-extended if it is signed; a float's bits */
	double real;
	bool is_single; /* a float of 32 bits */
	const char *text;
	size_t length;
	bool cut;     /* the text goes on beyond what was fetched; a path does so at its start */
	uint8_t bits; /* of an integer */
	const char *name; /* in place of those that its notation has; or NULL */
	struct notation notation;
};

static inline bool value_is_missing(const struct value *value)
{
	return value->kind == VALUE_FAULT || value->kind == VALUE_UNAVAILABLE;
}

/* The plain bits of a fixed field; 0 if the record is too short. */
static inline uint64_t field_number(const struct event_field *field, const struct event *event)
{
	if (field->offset > event->size || field->size > event->size - field->offset)
		return 0;
	return bytes_number(event->data + field->offset, field->size);
}

/* The bytes that a field stands for, wherever they are stored; `failed` if outside the record. */
struct cursor field_bytes(const struct event_field *field, const struct event *event);

/* The frames of a kernel_stack or user_stack record, for stack_address_take(). */
struct cursor stack_addresses(const struct event *record);
/* The next of those; 0 after the last. */
uint64_t stack_address_take(const struct event *record, struct cursor *addresses);

/* Whether to read it with field_element(); if so, `count` says how often. */
bool field_is_list(const struct event_field *field, const struct event *event, size_t *count);
struct value field_element(const struct event_field *field, const struct event *event,
			   size_t index);
/* What the bits of a plain number stand for in that field. */
struct value field_value_of(const struct event_field *field, uint64_t bits);
struct value field_value(const struct event_field *field, const struct event *event);

/* The number that an integer's bits stand for, by its notation. */
struct value value_meant(struct value value);
/* Adds the name of an enum's value, of flags or of an error; or nothing. It is not escaped. */
void value_name_add(struct buffer *out, const struct value *value);
/* The bytes of a value whose notation is an address. They may lie in the value itself. */
struct cursor value_address(const struct value *value);

/* Makes `start`, which is the address of a dentry, a path with one more step: see probe/path.h. */
void path_step_add(struct arena *arena, struct event_field *start, const struct event_field *step);
/* What field_value() gives for such a field. Its text is valid until the field is read again. */
struct value path_value(const struct event_field *start, const struct event *event);

/* For the mark of a number. */
enum value_kind mark_value_kind(enum mark_kind kind);
