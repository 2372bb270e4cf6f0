#pragma once

#include "ftctl/plan/plan.h"
#include "ftctl/probe/context.h"

/* Orders the plan's definitions so that an entry's stack is whole, where the kernel needs that. */
void returns_define_first(struct plan *plan, struct features *features);
/* Refuses kernel stacks in an instance that records a return probe, where that is not safe. */
struct error *returns_check(struct probe_context *context, const struct plan *plan,
			    const char *instance);
