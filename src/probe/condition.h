/* The two halves of a probe's filter: what the kernel tests, and what the reader tests again. */
#pragma once

#include "ftctl/probe/probe.h"

/*
 * Call once the fields are settled. The kernel's filter never drops an event that should pass.
 * Where it may pass too many, the event's view gets the whole filter to test again.
 */
struct error *conditions_render(struct probe *probe, struct probe_event *event);
