#include "ftctl/base/sink.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/exhaustion.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"

/* interrupt_catch() breaks a blocked write four times a second. */
#define STALL_LIMIT 4

/* Through a link the file is only emptied. One that still has its old contents stays. */
static void sink_abandon(void *pointer)
{
	const struct sink *sink = pointer;
	struct stat status;

	if (!sink->has_old_contents && ftruncate(sink->fd, 0) == 0 &&
	    lstat(sink->name, &status) == 0 && S_ISREG(status.st_mode))
		exhaustion_file_remove((void *)sink->name);
}

struct error *sink_open(struct arena *arena, const char *path, struct sink **out)
{
	struct sink *sink =
		arena_init(arena, struct sink, .name = "standard output", .fd = STDOUT_FILENO);
	bool is_named = path && !text_equal(path, "-");
	struct stat status;

	buffer_defer(arena, &sink->buffer);
	*out = sink;
	if (is_named) {
		sink->name = path;
		sink->is_new = lstat(path, &status) != 0;
		sink->fd = open(path, O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC, 0600);
		arena_defer_close(arena, sink->fd);
	}
	if (sink->fd < 0 || fstat(sink->fd, &status) != 0)
		return error_errno("cannot write to %s", sink->name);
	sink->has_reader = !S_ISREG(status.st_mode);
	sink->is_pipe = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
	sink->has_old_contents = is_named && S_ISREG(status.st_mode) && status.st_size;
	if (is_named && S_ISREG(status.st_mode))
		exhaustion_defer(arena, sink_abandon, sink);
	return NULL;
}

static bool gate_is_open(const struct sink *sink)
{
	return !sink->gate || sink->gate->is_open(sink->gate, sink);
}

/* One write, and a wait if the descriptor does not do that itself. */
static ssize_t write_try(const struct sink *sink, size_t done)
{
	bool is_ticking = sink->gate && sink->has_reader && interrupt_ticks_start();
	ssize_t count = write(sink->fd, sink->buffer.data + done, sink->buffer.length - done);
	int code = errno;

	if (count < 0 && code == EAGAIN)
		poll(&(struct pollfd){ .fd = sink->fd, .events = POLLOUT }, 1, -1);
	if (is_ticking)
		interrupt_ticks_stop();
	errno = code;
	return count;
}

static struct error *sink_write(struct sink *sink, size_t *done)
{
	if (sink->has_old_contents) {
		if (!gate_is_open(sink))
			return NULL;
		sink->has_old_contents = false;
		if (ftruncate(sink->fd, 0) != 0)
			return error_errno("cannot empty %s", sink->name);
	}
	for (int stalls = 0; *done < sink->buffer.length && gate_is_open(sink);) {
		ssize_t count = write_try(sink, *done);

		if (count >= 0) {
			*done += count;
			stalls = 0;
		} else if (errno == EPIPE) {
			return error_cancelled();
		} else if (errno != EINTR && errno != EAGAIN) {
			return error_errno("cannot write to %s", sink->name);
		} else if (interrupt_requested() && ++stalls > STALL_LIMIT) {
			return error_new("nothing reads %s, so the last events were not written",
					 sink->name);
		}
	}
	return NULL;
}

struct error *sink_flush(struct sink *sink)
{
	size_t done = 0;
	struct error *error = sink->broken ? NULL : sink_write(sink, &done);

	sink->broken = sink->broken || error;
	sink->buffer.length = sink->broken ? 0 : sink->buffer.length - done;
	if (done && sink->buffer.length)
		memmove(sink->buffer.data, sink->buffer.data + done, sink->buffer.length);
	return error;
}

struct error *sink_check(const struct sink *sink)
{
	struct pollfd end = { .fd = sink->fd };

	return sink->is_pipe && poll(&end, 1, 0) == 1 ? error_cancelled() : NULL;
}

struct error *sink_finish(struct sink *sink, bool gave_nothing)
{
	sink->gate = NULL;
	if (gave_nothing && sink->is_new && !sink->buffer.length && !lseek(sink->fd, 0, SEEK_END))
		unlink(sink->name);
	return gave_nothing && sink->has_old_contents ? NULL : sink_flush(sink);
}
