/*
 * A buffer's clock. Most count nanoseconds. The others, such as counter and x86-tsc, count ticks of
 * no known length: they put events in order, and give no duration.
 */
#pragma once

#include "ftctl/base/arena.h"
#include "ftctl/base/error.h"

/* "mono" from the text of trace_clock, "local [mono] boot"; NULL if none is chosen there. */
const char *clock_chosen(struct arena *arena, const char *text);
/* A name that is not known does, and none (NULL or "") does not. */
bool clock_counts_ticks(const char *name);
/* For what cannot do with ticks: "a timeline". */
struct error *ticks_error(const char *what) returns_error;
