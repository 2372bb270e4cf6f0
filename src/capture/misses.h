#pragma once

#include "ftctl/capture/capture.h"

/* Adds to the capture's losses how often the plan's kprobes could not run. */
struct error *misses_count(struct capture *capture, const struct plan *plan);
