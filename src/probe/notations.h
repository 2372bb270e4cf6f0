/* Works out what the fields of a probe stand for: see event/notation.h. */
#pragma once

#include "ftctl/probe/probe.h"

/* By the C type of its readings, or by the type that the user gave. */
struct notation readings_notation(const struct probe *probe, const struct probe_field *field);
/*
 * For a field that is just `own`, a field of the probe's event, with the user's `type` or none. It
 * is plain if the reader can give it that type.
 */
struct error *own_notation_apply(struct probe *probe, struct probe_field *field,
				 const struct event_field *own, const char *type);
/* Takes from the kernel's types the names that a plain field's format lacks. That loads them. */
void field_names_complete(struct probe *probe, struct probe_field *field);
/* Adds those of all fields to the view of an event that is recorded as it is. */
void view_names_complete(const struct probe *probe, struct event_view *view);
