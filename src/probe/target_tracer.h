/* Plans the function tracer and the call-graph tracer. */
#pragma once

#include "ftctl/probe/context.h"
#include "ftctl/probe/spec.h"

/* There is a spec at least. `is_alone` says that the capture records nothing but tracers. */
struct error *tracers_plan(struct probe_context *context, struct plan *plan,
			   const probe_spec_list *specs, bool is_alone);
