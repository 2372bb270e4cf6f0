/* What the user asks `count`, `hist` or `latency` for. */
#pragma once

#include "ftctl/base/number.h"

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
	uint64_t slow_limit; /* ends it after so many spans of `over_ns`; or 0 */
	int_list cpus;
	const char *kernel_limit; /* why the kernel's tables may not be used; or NULL */
	bool verbose;
	bool as_table; /* a latency has a line for each key, and no histograms */
};
