/* The fields of a probe that the reader knows, and the kernel does not: see event/task_fields.h. */
#pragma once

#include "ftctl/probe/probe.h"

/*
 * For a name that no site has a value of: makes `field` the task's, if it is one of those. `error`
 * says what the sites lack, and is freed or returned.
 */
struct error *task_field_take(struct probe *probe, const struct field_spec *spec,
			      struct probe_field *field, struct error *error);
/* Before a probe is defined: leaves it only the fields that the kernel has to fetch. */
struct error *task_fields_remove(struct probe *probe, struct plan *plan);
/* Afterwards: puts the others back, also into the view. `all` is the probe as it was. */
void task_fields_restore(struct probe *probe, const struct probe *all, struct event_view *view);
