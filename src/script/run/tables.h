/* Reads what the kernel has counted for a script. */
#pragma once

#include "script/eval/machine.h"

/* Runs the hooks for what was counted since the last call; or, unless it `counts`, forgets that. */
struct error *tables_take(struct machine *machine, bool counts);
