/* Constants that only scripts know. */
#pragma once

#include "ftctl/base/constants.h"

/* "read" for SYS_read; or NULL. */
const char *syscall_name(uint64_t number);
