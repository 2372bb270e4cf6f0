/*
 * A recording in the making. The format wants each CPU's pages in one piece, so they gather in
 * nameless files beside the target, and are joined at the end.
 */
#pragma once

#include "ftctl/base/number.h"
#include "ftctl/tracefile/dat.h"

struct spool {
	struct arena *arena;
	const char *path;
	const char *folder;
	int direct_fd; /* of a target that is no regular file, such as "-"; or -1 */
	int reserve_fd;
	int_list fds; /* one for each ring */
};

struct error *spool_open(struct arena *arena, const char *path, size_t ring_count,
			 struct spool *spool);
/* Holds on to disk space for a header, so that a full disk cannot take what was recorded. */
struct error *spool_reserve(struct spool *spool, size_t bytes);
/*
 * Writes the file and empties the spool. Only a whole file replaces an old one. `header` needs one
 * ring for each descriptor, with its size.
 */
struct error *spool_write(struct spool *spool, const char *path, struct dat_header *header);
