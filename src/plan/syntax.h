/* The parts of a probe's definition that only some kernels understand. */
#pragma once

#include "ftctl/kernel/features.h"

/* `line` is for dynamic_events. Fails at the first argument that needs what the kernel lacks. */
struct error *definition_syntax_check(const char *line, struct features *features);
