/*
 * A damaged format can crash libtraceevent's parser, or keep it busy for ever. So a copy of this
 * process tries each first.
 */
#pragma once

#include "ftctl/tracefile/dat.h"

struct format_sandbox;

struct format_sandbox *format_sandbox_new(struct arena *arena);
/* Whether event_type_parse() comes back from this format, with a type or with an error. */
bool format_sandbox_survives(struct format_sandbox *sandbox, const struct dat_format *format,
			     bool is_dynamic);
