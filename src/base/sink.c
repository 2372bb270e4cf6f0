#include "ftctl/base/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"

/* interrupt_catch() breaks a blocked write four times a second. */
#define STALL_LIMIT 4

static void sink_release(void *sink)
{
	buffer_release(&((struct sink *)sink)->buffer);
}

struct error *sink_open(struct arena *arena, const char *path, struct sink **out)
{
	struct sink *sink = arena_make(arena, struct sink);
	struct stat status;

	*sink = (struct sink){ .name = "standard output", .fd = STDOUT_FILENO };
	arena_defer(arena, sink_release, sink);
	*out = sink;
	if (!path || text_equal(path, "-"))
		return NULL;
	sink->name = path;
	sink->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (sink->fd < 0)
		return error_errno("cannot write to %s", path);
	arena_defer_close(arena, sink->fd);
	sink->must_truncate = fstat(sink->fd, &status) == 0 && S_ISREG(status.st_mode);
	return NULL;
}

static struct error *sink_write(struct sink *sink, const char *data, size_t size)
{
	for (int stalls = 0; size;) {
		ssize_t count = write(sink->fd, data, size);

		if (count >= 0) {
			data += count;
			size -= count;
			stalls = 0;
		} else if (errno == EPIPE) {
			return error_cancelled();
		} else if (errno != EINTR && errno != EAGAIN) {
			return error_errno("cannot write to %s", sink->name);
		} else if (interrupt_requested() && ++stalls > STALL_LIMIT) {
			return error_new("nothing reads %s, so the last events were not written",
					 sink->name);
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = sink->fd, .events = POLLOUT }, 1, -1);
		}
	}
	return NULL;
}

struct error *sink_flush(struct sink *sink)
{
	struct error *error = NULL;

	if (sink->must_truncate && ftruncate(sink->fd, 0) != 0)
		error = error_errno("cannot empty %s", sink->name);
	else if (!sink->broken)
		error = sink_write(sink, sink->buffer.data, sink->buffer.length);
	sink->must_truncate = false;
	sink->broken = sink->broken || error;
	sink->buffer.length = 0;
	return error;
}
