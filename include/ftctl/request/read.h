/*
 * Request: read memory through a field of an event. Only an eprobe can. On a tracepoint,
 * probe_plan() makes one whenever a field needs it. An address that a trigger has kept or computed
 * is first passed to a synthetic event, and then read by an eprobe on that:
 *
 *   s:read1 u64 pointer
 *   e:GROUP/read synthetic.read1 size=+40($pointer):u32
 */
#pragma once

#include "ftctl/probe/probe.h"

/* For a probe on that event. `title` names it in messages, and in tracefs. */
struct target *read_target(struct arena *arena, const struct synthetic *source, const char *title);
/* Where such a probe finds a field: 64 bits, or a text. */
struct place read_place(struct arena *arena, const char *field, bool is_text, bool is_signed);
