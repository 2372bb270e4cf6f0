/* Constants that scripts take from headers, where they are macros and so missing from BTF. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool header_constant_find(const char *name, int64_t *value);
