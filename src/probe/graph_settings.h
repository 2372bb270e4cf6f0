/*
 * The call-graph tracer's list of functions and its depth exist only at the top level (6.1, 6.12).
 * Before 6.10 so does the tracer itself, and it needs the top-level buffer. So these settings
 * are checked to be unused, and their old values go to plan/borrow.h, which sees that they are put
 * back. 'graph:vfs_read --depth 3' notes "!vfs_read" for set_graph_function and "0" for
 * max_graph_depth.
 */
#pragma once

#include "ftctl/probe/context.h"

/* Fails if somebody uses what is needed. `instance` becomes NULL if that is the top level. */
struct error *graph_settings_borrow(struct probe_context *context, struct plan *plan,
				    const string_list *patterns, bool is_alone,
				    const char **instance);
/* Whether the kernel can record the arguments of each call, and its types can name them. */
bool graph_has_arguments(struct probe_context *context);
