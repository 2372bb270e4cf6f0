/* Constants of C headers, such as O_CREAT. They are macros there, and so missing from BTF. */
#pragma once

#include "ftctl/base/memory.h"

bool header_constant_find(const char *name, int64_t *value);
/* "INT" for SIGINT; or NULL. */
const char *signal_abbreviation(uint64_t number);
