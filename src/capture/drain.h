/*
 * What empties a capture's ring buffers before the kernel overwrites them: reader.c into a
 * consumer, or recorder.c into a file. The run loop calls open, then round and a sleep of `rest_ns`
 * until the capture ends, then finish and close.
 */
#pragma once

#include "ftctl/capture/capture.h"
#include "ftctl/tracefs/rings.h"

#define TICK_NS (25 * NS_PER_MS)
#define BUSY_TICK_NS NS_PER_MS
#define EMPTIED_NOTE                                                                               \
	"the buffer was emptied during the capture, by another program or as a module went"

typedef VECTOR(struct event_type *) event_type_list;

struct drain {
	/* Called once all is armed. Each type's `count` must be right after `finish`. */
	struct error *(*open)(struct drain *self, const event_type_list *types);
	/* `has_stopped` says that --stop has ended the recording for good. */
	struct error *(*round)(struct drain *self, uint64_t now, bool has_stopped);
	/* Called once recording is off. */
	struct error *(*finish)(struct drain *self);

	/* Lets go of the instance, whatever else was called. */
	void (*close)(struct drain *self);
	uint64_t rest_ns; /* until the next round */
	bool is_done;
};

struct drain *reader_drain_new(struct capture *capture, const struct plan *plan);
/* Fails at once if the file cannot be written. */
struct error *recorder_drain_new(struct capture *capture, const struct plan *plan,
				 struct drain **drain);
/* For a capture with a watcher. It takes over the recorder. */
struct drain *watched_drain_new(struct capture *capture, const struct plan *plan,
				struct drain *recorder);
