/* A profile by function. */
#pragma once

#include "weights.h"

struct function_share {
	const char *name;
	bool is_kernel, is_inlined;
	/* Own is where the task was: in a real function, and for a wait outside the scheduler. */
	uint64_t own, total;
	uint64_t totals[STATE_COUNT];
	const struct weight *last; /* that counted for it: a recursion counts once */
};

/* Every struct function_share of those weights, by own and then by total share. */
pointer_list functions_sum(struct arena *arena, const pointer_list *weights);
