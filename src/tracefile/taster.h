/*
 * A damaged format can crash libtraceevent's parser, or keep it busy for ever. So a copy of this
 * process tries each first.
 */
#pragma once

#include "ftctl/tracefile/dat.h"

struct taster;

struct taster *taster_new(struct arena *arena);
/* Whether event_type_parse() comes back from this format, with a type or with an error. */
bool taster_approves(struct taster *taster, const struct dat_format *format, bool is_dynamic);
