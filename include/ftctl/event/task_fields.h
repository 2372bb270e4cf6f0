/*
 * pid, uid and cgroup, as fields that every event has. No record holds them: the reader gives each
 * event the facts of its task (request/task_table.h), and a recording has those in its notes. Such
 * a field has the storage STORAGE_TASK, and its fact in the place of an offset.
 */
#pragma once

#include "ftctl/event/filter.h"
#include "ftctl/event/value.h"

/* As people spell them. */
#define TASK_FIELD_LABELS "pid uid cgroup"

/* By one of those; or NULL. */
const struct event_field *task_field_find(const char *label);
/* By its name in views and in bound filters; or NULL. */
const struct event_field *task_field_named(const char *name);
/* The first of these two, if the type's events can have that fact. */
const struct event_field *task_field_of_type(const struct event_type *type, const char *label);

static inline bool field_is_of_task(const struct event_field *field)
{
	return field && field->storage == STORAGE_TASK;
}

/* Makes the constant of a comparison with that field take every spelling of a cgroup's path. */
void task_literal_clean(struct arena *arena, const struct event_field *field, struct filter *node);
/* For an error that a recording lacks that field: says how to get it, if it is one of these. */
struct error *task_field_explain(struct error *error, const char *label) returns_error;

/*
 * Of a switch or a wake-up, by its label: the field with the task that is not the running one. NULL
 * for other events.
 */
const char *other_task_field_name(const char *label);
