/* Notices that the file of a uprobe is replaced, deleted or written over during a capture. */
#pragma once

#include "ftctl/capture/capture.h"

struct file_watch;

struct file_watch *file_watch_new(struct capture *capture, const struct plan *plan);
/* Tells of each file once. Fails if the probes would now corrupt a program. */
struct error *file_watch_check(struct file_watch *watch);
