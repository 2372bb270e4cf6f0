/* The names of probes, as the builtin `probe` gives them and --probe-filter sees them. */
#pragma once

#include "points.h"

const char *probe_name_make(const struct script *script, const struct point *point,
			    const struct target *target);
/* In the new dialect, for a point that has no target. */
const char *timer_name_make(struct arena *arena, const struct point *point);
