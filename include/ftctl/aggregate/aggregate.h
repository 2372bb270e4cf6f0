/* Counts events, and draws histograms of a value or of the time between two events. */
#pragma once

#include "ftctl/output/printer.h"
#include "ftctl/probe/context.h"

/* Beyond the kernel's largest table, it is summed in user space. */
#define MAX_KEYS_MAX 100000000

enum aggregate_kind {
	AGGREGATE_COUNT,
	AGGREGATE_HIST,
	AGGREGATE_LATENCY
};

struct aggregate_request {
	enum aggregate_kind kind;
	string_list probes;
	const char *from, *to; /* for latency, in place of probes */
	string_list key;       /* the fields that pair those two */
	string_list by;
	const char *value; /* the field to sum or to draw; or NULL */
	uint64_t step;	   /* the width of a bucket; 0 for powers of two */
	uint64_t top, over_ns, interval_ns, max_keys; /* each 0 if it is not given */
	int_list cpus;
	const char *kernel_limit; /* why the kernel's tables may not be used; or NULL */
	bool verbose;
};

struct aggregate;

struct error *aggregate_new(struct arena *arena, const struct aggregate_request *request,
			    struct reporter *reporter, struct aggregate **aggregate);
/* Whether it goes by the kernel's stack, or else by the user's. */
bool aggregate_wants_stack(const struct aggregate *aggregate, bool of_kernel);

/* Call one of these two: for a capture, or for the events of a recording. */
struct error *aggregate_plan(struct aggregate *aggregate, struct probe_context *context,
			     struct plan *plan, bool limits_tasks);
struct error *aggregate_choose_recorded(struct aggregate *aggregate);

struct printer *aggregate_printer(struct aggregate *aggregate);
