/* Runs a plan and a consumer on the live kernel, and leaves tracefs as it was. */
#pragma once

#include "ftctl/capture/capture.h"

/*
 * Must come before the plan's first write. It removes what dead captures left, and for as long as
 * the plan's arena lives keeps a process that removes this capture if ftctl dies.
 */
struct error *capture_guard(const struct capture *capture, const struct plan *plan);
/* Makes the command's process, for a plan that needs its pid. It runs once all is armed. */
struct error *capture_command_fork(struct capture *capture, struct arena *arena, pid_t *pid);
/* Gives a consumer only the passing of time, and touches no tracefs. */
struct error *capture_run_timers(struct capture *capture);

struct error *capture_run(struct capture *capture, struct plan *plan);
/* Reads and consumes a buffer that exists: an instance's, or for NULL the top level's. */
struct error *stream_run(struct capture *capture, const char *instance, bool follows);
