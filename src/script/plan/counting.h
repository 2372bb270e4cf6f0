/* Finds the scripts whose counting the kernel can do itself. */
#pragma once

#include "script/model/model.h"

/*
 * Whether every event is only counted, by keys that a kernel table can have. Then no action needs
 * to see one, and timers can read the tables whenever they run.
 */
bool script_only_counts(const struct script *script);
