/* Finds the parts of a script that the kernel can do itself. */
#pragma once

#include "model.h"

/*
 * A kernel filter that passes at least what one of the hook's predicates does; or NULL. `names` has
 * each cell's name in the event, or NULL where it lacks one. `is_exact` says that it passes no
 * more.
 */
const char *predicates_push(struct arena *arena, const struct hook *hook, const char *const *names,
			    bool *is_exact);

/*
 * Whether every event is only counted, by keys that a kernel table can have. Then no action needs
 * to see one, and timers can read the tables whenever they run.
 */
bool script_only_counts(const struct script *script);
/* The cells that such a hook counts by. A text is last. */
cell_list counted_keys(struct arena *arena, const struct hook *hook);
