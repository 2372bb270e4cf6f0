#include "ftctl/tracefile/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/sink.h"
#include "ftctl/base/text.h"

#define COPY_SIZE (128 << 10)

static struct error *temporary_open(struct spool *spool, char **path, int *fd)
{
	*path = arena_printf(spool->arena, "%s/.ftctl-XXXXXX", spool->folder);
	*fd = mkostemp(*path, O_CLOEXEC);
	return *fd < 0 ? error_errno("cannot create a file in %s, for %s", spool->folder,
				     spool->path)
		       : NULL;
}

static struct error *nameless_open(struct spool *spool, int *fd)
{
	char *path;

	TRY(temporary_open(spool, &path, fd));
	unlink(path);
	arena_defer_close(spool->arena, *fd);
	return NULL;
}

static struct error *target_choose(struct spool *spool, const char *path)
{
	struct stat status;

	if (text_equal(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
		spool->direct_fd = text_equal(path, "-") ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
							 : open(path, O_WRONLY | O_CLOEXEC);
		if (spool->direct_fd < 0)
			return error_errno("cannot write to %s", path);
		arena_defer_close(spool->arena, spool->direct_fd);
		spool->folder = getenv("TMPDIR") ?: P_tmpdir;
		return isatty(spool->direct_fd)
			       ? error_new("a recording is binary, and does not go to a terminal")
			       : NULL;
	}
	/* A link stays, and the file that it leads to is replaced. */
	auto_free char *real = realpath(path, NULL);

	spool->path = arena_strdup(spool->arena, real ?: path);
	spool->folder = dirname(arena_strdup(spool->arena, spool->path));
	return text_before(spool->arena, path, "/")
		       ? error_new("%s is not the name of a file", path)
		       : NULL;
}

struct error *spool_open(struct arena *arena, const char *path, size_t ring_count,
			 struct spool *spool)
{
	*spool = (struct spool){ arena, path, .direct_fd = -1 };
	TRY(target_choose(spool, path));
	while (spool->fds.count < ring_count)
		TRY(nameless_open(spool, vector_push(arena, &spool->fds, -1)));
	return nameless_open(spool, &spool->reserve_fd);
}

struct error *spool_reserve(struct spool *spool, size_t bytes)
{
	errno = spool->direct_fd < 0
			? posix_fallocate(spool->reserve_fd, 0, (off_t)(bytes + 2 * COPY_SIZE))
			: 0;
	if (errno == ENOENT)
		return error_hint(
			error_new("the file system of %s cannot keep files that have no name",
				  spool->folder),
			"record to another one, or through a pipe with -o -");
	return errno ? error_errno("no room for %s, whose header takes %zu KB", spool->path,
				   bytes >> 10)
		     : NULL;
}

/* What has been copied is given back at once, so the file needs little more room than the spool. */
static struct error *ring_copy(struct sink *sink, int fd, uint64_t size)
{
	for (uint64_t done = 0; done < size;) {
		ssize_t count =
			TEMP_FAILURE_RETRY(pread(fd, buffer_reserve(&sink->buffer, COPY_SIZE),
						 MIN(COPY_SIZE, size - done), (off_t)done));

		if (count <= 0)
			return error_errno("cannot read back the pages for %s", sink->name);
		sink->buffer.length = count;
		TRY(sink_flush(sink));
		fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)done, count);
		done += count;
	}
	if (ftruncate(fd, 0) != 0 || lseek(fd, 0, SEEK_SET) != 0)
		return error_errno("cannot empty the pages kept for %s", sink->name);
	return NULL;
}

static struct error *contents_write(struct spool *spool, struct sink *sink,
				    struct dat_header *header)
{
	struct error *error;

	dat_header_write(spool->arena, header, &sink->buffer);
	error = sink_flush(sink);
	for (size_t i = 0; !error && i < spool->fds.count; i++)
		error = ring_copy(sink, spool->fds.items[i], header->rings.items[i].size);
	buffer_release(&sink->buffer);
	return error;
}

struct error *spool_write(struct spool *spool, const char *path, struct dat_header *header)
{
	struct sink sink = { .name = path, .fd = spool->direct_fd };
	auto_close int fd = -1;
	struct error *error;
	char *temporary;

	if (spool->direct_fd >= 0)
		return contents_write(spool, &sink, header);
	if (ftruncate(spool->reserve_fd, 0) != 0)
		return error_errno("cannot free the room kept for %s", path);
	TRY(temporary_open(spool, &temporary, &fd));
	sink.fd = fd;
	error = contents_write(spool, &sink, header);
	if (!error && (fdatasync(fd) != 0 || rename(temporary, path) != 0))
		error = error_errno("cannot write %s", path);
	return error ? error_hint(error, "what could be saved is in %s", temporary) : NULL;
}
