/* Constants that scripts take from headers, where they are macros and so missing from BTF. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool header_constant_find(const char *name, int64_t *value);
/* "INT" for SIGINT, and "read" for SYS_read; or NULL. */
const char *signal_abbreviation(uint64_t number);
const char *syscall_name(uint64_t number);
