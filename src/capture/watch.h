/* Notices what others do to a running capture, and says so. */
#pragma once

#include "ftctl/capture/capture.h"

struct watch;

/* Takes what is armed now for what should be. */
struct watch *watch_new(struct capture *capture, const struct plan *plan);
/* Looks, at most once a second unless it `is_last`. Fails if nothing can be recorded any more. */
struct error *watch_check(struct watch *watch, uint64_t now, bool is_last);
/* Says so if removing the capture's events will empty the top-level buffer. */
void watch_removal_warn(const struct watch *watch);
