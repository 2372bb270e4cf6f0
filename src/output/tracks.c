#include "tracks.h"

#define IDLE_LIMIT 65536
#define BUSY_BYTES_MAX (64 << 20)
/* What a track takes, with the dict's entry and the allocator's own. */
#define TRACK_BYTES 128

static void tracks_release(void *pointer)
{
	struct tracks *tracks = pointer;

	while (!TAILQ_EMPTY(&tracks->busy))
		track_pop(tracks, TAILQ_FIRST(&tracks->busy));
	dict_clear(&tracks->by_id);
}

void tracks_start(struct arena *arena, struct tracks *tracks)
{
	*tracks = (struct tracks){ { sizeof(struct track) } };
	TAILQ_INIT(&tracks->idle);
	TAILQ_INIT(&tracks->busy);
	arena_defer(arena, tracks_release, tracks);
}

struct track *tracks_find(struct tracks *tracks, int process, int thread)
{
	int id[] = { process, thread };
	struct track *track = dict_find(&tracks->by_id, id, sizeof(id));

	if (track)
		return track;
	for (; tracks->idle_count >= IDLE_LIMIT; tracks->idle_count--) {
		struct track *oldest = TAILQ_FIRST(&tracks->idle);

		TAILQ_REMOVE(&tracks->idle, oldest, link);
		dict_remove(&tracks->by_id, oldest);
	}
	track = dict_add(&tracks->by_id, id, sizeof(id));
	track->process = process;
	track->thread = thread;
	TAILQ_INSERT_TAIL(&tracks->idle, track, link);
	tracks->idle_count++;
	return track;
}

struct track *tracks_excess(const struct tracks *tracks)
{
	return tracks->busy_bytes > BUSY_BYTES_MAX ? TAILQ_FIRST(&tracks->busy) : NULL;
}

static size_t slice_size(const char *arguments)
{
	return sizeof(struct open_slice) + strlen(arguments) + 1;
}

void track_push(struct tracks *tracks, struct track *track, uint64_t key, const struct event *event,
		const char *arguments)
{
	size_t size = slice_size(arguments);
	struct open_slice *slice = memory_new(size);

	*slice = (struct open_slice){ track->open, event->type, key, event->ts, event->tid };
	memcpy(slice->arguments, arguments, size - sizeof(*slice));
	if (track->depth++) {
		TAILQ_REMOVE(&tracks->busy, track, link);
	} else {
		TAILQ_REMOVE(&tracks->idle, track, link);
		tracks->idle_count--;
		tracks->busy_bytes += TRACK_BYTES;
	}
	TAILQ_INSERT_TAIL(&tracks->busy, track, link);
	tracks->busy_bytes += size;
	track->open = slice;
}

void track_pop(struct tracks *tracks, struct track *track)
{
	auto_free struct open_slice *slice = track->open;

	assert(slice);
	tracks->busy_bytes -= slice_size(slice->arguments);
	track->open = slice->outer;
	if (--track->depth)
		return;
	TAILQ_REMOVE(&tracks->busy, track, link);
	TAILQ_INSERT_TAIL(&tracks->idle, track, link);
	tracks->idle_count++;
	tracks->busy_bytes -= TRACK_BYTES;
}
