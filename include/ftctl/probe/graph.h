/* A call graph for a feature that reads its records itself. */
#pragma once

#include "ftctl/probe/context.h"

/* Has the capture record all that these functions call, beside its other events. */
struct error *graph_plan(struct probe_context *context, struct plan *plan,
			 const string_list *functions);
