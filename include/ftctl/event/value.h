/* Reads a field of an event. Nothing here reads outside the record. */
#pragma once

#include "ftctl/base/cursor.h"
#include "ftctl/event/annotation.h"
#include "ftctl/event/event.h"

struct value {
	enum value_kind kind;
	uint64_t number; /* sign-extended if it is signed; a float's bits */
	double real;
	bool is_single; /* a float of 32 bits */
	const char *text;
	size_t length;
	bool cut;	  /* the text goes on beyond what was fetched */
	const char *name; /* of an enum's value, or NULL */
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

/* Whether to read it with field_element(); if so, `count` says how often. */
bool field_is_list(const struct event_field *field, const struct event *event, size_t *count);
struct value field_element(const struct event_field *field, const struct event *event,
			   size_t index);
/* What the bits of a plain number stand for in that field. */
struct value field_value_of(const struct event_field *field, uint64_t bits);
struct value field_value(const struct event_field *field, const struct event *event);

/* For the mark of a number. */
enum value_kind mark_value_kind(enum mark_kind kind);
