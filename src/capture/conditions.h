#pragma once

#include "ftctl/capture/capture.h"

/* Refuses a capture that the kernel would accept, and whose result would then be wrong. */
struct error *conditions_check(const struct capture *capture, const struct plan *plan);
