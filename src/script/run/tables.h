/* Reads what the kernel has counted for a script. */
#pragma once

#include "script/eval/machine.h"

/* Runs the hooks for what the kernel has counted since the last call; or, unless it `counts`,
 * forgets that. */
struct error *tables_take(struct machine *machine, bool counts);
/* How many records were too large for the kernel to write. */
struct error *oversized_count(const struct script *script, uint64_t *count);
