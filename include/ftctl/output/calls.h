/* Turns the call-graph tracer's entries and exits into calls, for a printer. */
#pragma once

#include "ftctl/output/printer.h"

/*
 * A stage in front of the printer, which must have a `call`. Calls under `over_ns`, or `depth` deep
 * if that is not 0, are left out.
 */
struct consumer *calls_stage_new(struct printer *printer, uint64_t over_ns, uint64_t depth);
