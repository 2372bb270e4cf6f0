/* Finds the two ends of a latency in what the user wrote. */
#pragma once

#include "ftctl/probe/spec.h"

struct pair_specs {
	struct probe_spec start, end;
	bool is_function;
};

/* From one probe: a function, a system call, or an event with a name such as X_entry. */
struct error *pair_specs_derive(struct arena *arena, const char *text, struct pair_specs *specs);
/* What a start's title and its end's have in common: all of a function's, and "irq_handler" of
 * "irq_handler_exit". */
const char *pair_stem(struct arena *arena, const char *title, bool is_function);
/* The text of a probe's fields and filter. */
const char *spec_details(const struct probe_spec *spec);
/* What to take the stem of. Two providers may have USDT probes of one name. */
const char *pair_name(const char *title, const char *label);
