/* Reads a hook's actions as a list of effects: see model/summing.h. */
#pragma once

#include "script/model/summing.h"

/* The result has an obstacle if they do more than that. */
struct summing *effects_find(struct arena *arena, const struct hook *hook);
