/*
 * Decides for each hook whether the kernel runs it (model/summing.h). That needs more than its own
 * actions: no hook that the reader runs may look at a map which the kernel fills.
 */
#pragma once

#include "planner.h"

/* Gives each hook its effects, or an obstacle. */
void summed_hooks_choose(struct planner *planner);
/* To be called again once a hook has got an obstacle, which others may then have too. */
void obstacles_spread(struct planner *planner);
/* Whether END, or the last output, gets what is left in a map of starts. */
bool map_is_shown(const struct script *script, const struct script_map *map);
/* A text that is the same for hooks whose tables can be one. */
const char *summing_describe(struct arena *arena, const struct hook *hook);
/* What -v says. */
void choices_report(const struct script *script);
