/* Counts events, and draws histograms of a value or of the time between two events. */
#pragma once

#include "ftctl/aggregate/request.h"
#include "ftctl/capture/capture.h"
#include "ftctl/output/printer.h"
#include "ftctl/probe/context.h"

struct aggregate;

struct error *aggregate_new(struct arena *arena, const struct aggregate_request *request,
			    struct reporter *reporter, struct aggregate **aggregate);
/* Whether it goes by the kernel's stack, or else by the user's. */
bool aggregate_wants_stack(const struct aggregate *aggregate, bool of_kernel);

/* Call one of these two: for a capture, or for the events of a recording. */
struct error *aggregate_plan(struct aggregate *aggregate, struct probe_context *context,
			     struct plan *plan, const struct capture *capture);
struct error *aggregate_choose_recorded(struct aggregate *aggregate);

struct printer *aggregate_printer(struct aggregate *aggregate);
