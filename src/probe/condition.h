/* The two halves of a probe's filter: what the kernel tests, and what the reader tests again. */
#pragma once

#include "ftctl/probe/probe.h"

/*
 * Call once the fields are settled. The kernel's filter never drops an event that should pass.
 * Where it may pass too many, the event's view gets the whole filter to test again.
 */
struct error *conditions_render(struct probe *probe, struct probe_event *event);

/* As comparison_translate(), for a field that has this reading. */
struct error *condition_translate(struct probe *probe, struct probe_field *field,
				  const struct reading *reading, struct filter *node);
/* For a comparison with an address. Fetches what the kernel needs to test it, if it can. */
struct error *address_bind(struct probe *probe, struct condition *condition);
