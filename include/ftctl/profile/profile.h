/* Where the time goes: samples of running tasks, and the times that tasks wait, by their stacks. */
#pragma once

#include "ftctl/capture/capture.h"
#include "ftctl/output/printer.h"
#include "ftctl/probe/context.h"

struct profile_request {
	bool off_cpu; /* waits in place of samples */
	bool wall;    /* both */
	bool wakers;
	uint64_t top; /* functions; 0 for all that matter */
};

static inline bool profile_has_waits(const struct profile_request *request)
{
	return request->off_cpu || request->wall;
}

/* The capture must also take both stacks of its main instance's events. */
struct error *profile_plan(const struct profile_request *request, struct probe_context *context,
			   struct plan *plan);
struct printer *profile_printer_new(const struct profile_request *request,
				    const struct capture *capture, const struct plan *plan);
