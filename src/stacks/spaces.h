/*
 * The address space of each process: which file it has mapped where. A process may be gone when
 * its events are read, so /proc only gives the start, and events tell of each new mapping and each
 * new task.
 */
#pragma once

#include "ftctl/probe/context.h"
#include "user_names.h"

/* The fields of a mapping's event. The parts of its path follow, the file's own name first. */
enum mapping_field {
	MAPPING_START,
	MAPPING_END,
	MAPPING_PAGE,
	MAPPING_INODE,
	MAPPING_SIZE,
	MAPPING_NAME,
};

/* It starts with the context's processes, or for `every_task` with all. */
struct user_names *spaces_new(struct probe_context *context, bool every_task);
