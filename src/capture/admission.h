/*
 * Does in the reader what the kernel does for -p, --start and --stop, where those depend on the
 * facts of tasks. An event passes if its task is in the capture's cgroups, and the switch is on.
 */
#pragma once

#include "ftctl/capture/capture.h"

/* NULL if every event passes. */
struct admission *admission_new(struct capture *capture, const struct plan *plan);
/* `instance` is the buffer that the event is from. */
bool admission_passes(struct admission *admission, const char *instance, const struct event *event);
/* Tells the kernel what has been decided. Call it after each round. */
struct error *admission_update(struct admission *admission, uint64_t now);
