/* Buffered output to a descriptor, in whole lines, with every write checked. */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/error.h"

struct sink;

/*
 * Lets a sink's owner keep output back, and go on with its work while a reader stalls. It is asked
 * before each write, and at least four times a second while one blocks.
 */
struct sink_gate {
	bool (*is_open)(struct sink_gate *self, const struct sink *sink);
};

/* Writers append to `buffer`. */
struct sink {
	struct buffer buffer;
	const char *name;
	int fd;
	struct sink_gate *gate; /* or NULL */
	bool has_old_contents;	/* which the first flush that passes the gate removes */
	bool is_new;		/* sink_open() made the file */
	bool has_reader;	/* it is no regular file, so a write may block */
	bool is_pipe;		/* or a socket */
	bool broken;		/* a write has failed, and later output is dropped */
};

/*
 * Opens a file, or standard output for NULL or "-". A new file gets mode 0600, as traces hold
 * kernel addresses. An old one keeps its contents until the first flush.
 */
struct error *sink_open(struct arena *arena, const char *path, struct sink **sink);

/*
 * A closed pipe gives ERROR_CANCELLED. After an interrupt, a stalled reader gets one second. What
 * the gate keeps back stays in the buffer.
 */
struct error *sink_flush(struct sink *sink);
/* Gives ERROR_CANCELLED if the pipe is closed, without a write: the next event may never come. */
struct error *sink_check(const struct sink *sink);
/*
 * Removes the gate and writes the rest. If the work failed and `gave_nothing`, old contents stay
 * as they are, and an empty new file is removed.
 */
struct error *sink_finish(struct sink *sink, bool gave_nothing);

/* Call after each line: flushes once enough has gathered. */
static inline struct error *sink_offer(struct sink *sink)
{
	return sink->buffer.length >= 60000 ? sink_flush(sink) : NULL;
}
