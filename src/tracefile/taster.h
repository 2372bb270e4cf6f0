/* A damaged format can crash libtraceevent's parser, so a copy of this process tries each first. */
#pragma once

#include "ftctl/tracefile/dat.h"

struct taster;

struct taster *taster_new(struct arena *arena);
/* The format must have been in memory, unchanged, since the first call. */
bool taster_approves(struct taster *taster, const struct dat_format *format, bool is_dynamic);
