/*
 * The tracks of a timeline, and the slices that are open on them. A recording may have any number
 * of threads, and need not show their ends, so the memory is bounded: a track with no open slice is
 * forgotten once many newer ones have come, and its owner is asked to close the oldest of the rest.
 */
#pragma once

#include <sys/queue.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/dict.h"
#include "ftctl/event/event.h"

struct open_slice {
	struct open_slice *outer;
	const struct event_type *type;
	uint64_t key, ts;
	int tid;
	char arguments[]; /* as JSON */
};

struct track {
	TAILQ_ENTRY(track) link;
	struct open_slice *open; /* the innermost; or NULL */
	int process, thread, depth;
	bool is_labelled;
	char name[COMM_LENGTH_MAX + 1];
};

TAILQ_HEAD(track_queue, track);

struct tracks {
	struct dict by_id;
	struct track_queue idle, busy; /* the oldest first */
	size_t idle_count, busy_bytes;
};

void tracks_start(struct arena *arena, struct tracks *tracks);
/* Finds or adds one. It may forget another that has no open slice. */
struct track *tracks_find(struct tracks *tracks, int process, int thread);
/* The track whose slices should be closed to save memory; or NULL. */
struct track *tracks_excess(const struct tracks *tracks);

void track_push(struct tracks *tracks, struct track *track, uint64_t key, const struct event *event,
		const char *arguments);
void track_pop(struct tracks *tracks, struct track *track);
