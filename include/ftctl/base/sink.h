/* Buffered output to a descriptor, in whole lines, with every write checked. */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/error.h"

/* Writers append to `buffer`. */
struct sink {
	struct buffer buffer;
	const char *name;
	int fd;
	bool must_truncate;
	bool broken; /* a write has failed, and later output is dropped */
};

/*
 * Opens a file, or standard output for NULL or "-". A new file gets mode 0600, as traces hold
 * kernel addresses. An old one keeps its contents until the first flush.
 */
struct error *sink_open(struct arena *arena, const char *path, struct sink **sink);

/* A closed pipe gives ERROR_CANCELLED. After an interrupt, a stalled reader gets one second. */
struct error *sink_flush(struct sink *sink);

/* Call after each line: flushes once enough has gathered. */
static inline struct error *sink_offer(struct sink *sink)
{
	return sink->buffer.length >= 60000 ? sink_flush(sink) : NULL;
}
