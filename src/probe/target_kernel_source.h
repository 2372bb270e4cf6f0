/* What the kernel's DWARF adds to kprobes. */
#pragma once

#include "ftctl/probe/lookup.h"

/* Adds the target of the spec's FILE:LINE. */
struct error *kernel_line_resolve(struct lookup *lookup);
/* Adds a target for the copies of the spec's function, if it is known to have any. */
struct error *kernel_inlined_resolve(struct lookup *lookup);
/* Gives a site the variables that DWARF has there. Returns why it cannot, or NULL. */
const char *kernel_site_describe(struct probe_context *context, struct site *site, bool is_return);
/* A variable at file scope, as the site sees it. */
bool kernel_global_place(struct probe_context *context, const struct site *site, const char *name,
			 struct place *place);
