/* What ftctl-described does in place of a capture when FTCTL_OBSERVE is set: see observed.c. */
#pragma once

#include "ftctl/capture/capture.h"

bool is_observing(void);
struct error *capture_observe(struct capture *capture, const struct plan *plan);
