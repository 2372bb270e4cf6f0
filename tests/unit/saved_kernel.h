/* Stands in for tracefs, in the unit tests and the fuzzers. */
#pragma once

#include "ftctl/probe/context.h"

/* A kernel of a few functions, with the saved formats in data/. */
struct probe_context *context_make(struct arena *arena);
