/*
 * Pages come from all CPUs at once, but a trace.dat file has each CPU's pages in one piece, after a
 * header that is known only at the end. And neither a full disk nor a kill may cost an old file, or
 * leave litter. For `-o /data/x.dat` on two CPUs:
 *
 *   spool_open       makes two files in /data, and unlinks them; the recorder appends pages
 *   spool_reserve    makes a third, only to hold room for the header
 *   spool_write      closes the third; writes the header and both rings to /data/.ftctl-XXXXXX,
 *                    punching holes in the rings behind it; and renames that to x.dat
 *
 * A target that cannot be replaced, such as a pipe, is written directly, from rings in TMPDIR.
 */
#include "ftctl/tracefile/spool.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "ftctl/base/exhaustion.h"
#include "ftctl/base/text.h"

#define COPY_SIZE (128 << 10)

static struct error *temporary_open(struct spool *spool, char **path, int *fd)
{
	*path = arena_printf(spool->arena, "%s/.ftctl-XXXXXX", spool->folder);
	*fd = mkostemp(*path, O_CLOEXEC);
	if (*fd < 0)
		return error_errno("cannot create a file in %s, for %s", spool->folder,
				   spool->path);
	return NULL;
}

static void file_close(int *fd)
{
	guard_close(fd);
	*fd = -1;
}

static void spool_close(void *pointer)
{
	struct spool *spool = pointer;

	vector_each(fd, &spool->fds)
		file_close(fd);
	file_close(&spool->reserve_fd);
}

/*
 * A file that has lost its name is only read, written and closed: on 9p, it can no longer be given
 * a size.
 */
static struct error *rings_make(struct spool *spool)
{
	vector_each(fd, &spool->fds) {
		char *path;

		if (*fd >= 0)
			continue;
		TRY(temporary_open(spool, &path, fd));
		unlink(path);
	}
	return NULL;
}

static bool hole_punch(int fd, uint64_t start, uint64_t size)
{
	return fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)start,
			 (off_t)size) == 0;
}

/* Not a device or a pipe, nor a file that is mounted by itself, as into a container. */
static bool can_be_replaced(const char *path)
{
	struct statx status;

	return statx(AT_FDCWD, path, 0, STATX_TYPE, &status) != 0 ||
	       (S_ISREG(status.stx_mode) && !(status.stx_attributes & STATX_ATTR_MOUNT_ROOT));
}

static struct error *target_choose(struct spool *spool, const char *path)
{
	/* A link stays, and the file that it leads to is replaced. */
	auto_free char *real = realpath(path, NULL);
	bool is_replaced = !text_equal(path, "-") && can_be_replaced(path);

	spool->path = arena_strdup(spool->arena, real ?: path);
	spool->folder = dirname(arena_strdup(spool->arena, spool->path));
	if (is_replaced && text_before(spool->arena, path, "/"))
		return error_new("%s is not the name of a file", path);
	if (is_replaced)
		return NULL;
	spool->path = path;
	spool->folder = getenv("TMPDIR") ?: P_tmpdir;
	TRY(sink_open(spool->arena, path, &spool->direct));
	if (isatty(spool->direct->fd))
		return error_new("a recording is binary, and does not go to a terminal");
	return NULL;
}

struct error *spool_open(struct arena *arena, const char *path, size_t ring_count,
			 struct spool *spool)
{
	assert(ring_count > 0);
	*spool = (struct spool){ arena, path, .reserve_fd = -1 };
	arena_defer(arena, spool_close, spool);
	TRY(target_choose(spool, path));
	while (spool->fds.count < ring_count)
		vector_push(arena, &spool->fds, -1);
	spool->chunks = arena_alloc(arena, ring_count * sizeof(*spool->chunks));
	for (size_t i = 0; i < ring_count; i++)
		buffer_defer(arena, &spool->chunks[i].waiting);
	TRY(rings_make(spool));
	spool->punches_holes = hole_punch(*spool->fds.items, 0, COPY_SIZE);
	return NULL;
}

struct error *spool_reserve(struct spool *spool, size_t bytes)
{
	char *path;
	int code;

	TRY(rings_make(spool));
	if (spool->direct || spool->reserve_fd >= 0)
		return NULL;
	TRY(temporary_open(spool, &path, &spool->reserve_fd));
	code = posix_fallocate(spool->reserve_fd, 0, (off_t)(bytes + 2 * COPY_SIZE));
	unlink(path);
	errno = code;
	if (code)
		return error_errno("no room for %s, whose header takes %zu KB", spool->path,
				   bytes >> 10);
	return NULL;
}

/* Without holes, as on FAT, a ring is on the disk twice until all of it is copied. */
bool spool_has_room(const struct spool *spool, const struct dat_header *header, size_t bytes)
{
	struct statvfs disk;
	uint64_t largest = 0;

	if (spool->direct || spool->punches_holes || statvfs(spool->folder, &disk) != 0 ||
	    !disk.f_blocks)
		return true;
	vector_each(ring, &header->rings)
		largest = MAX(largest, ring->size);
	return (uint64_t)disk.f_bavail * disk.f_frsize >= largest + 2 * bytes;
}

/* What has been copied is given back at once, so the file needs little more room than the spool. */
static struct error *ring_copy(struct sink *sink, int *fd, uint64_t size, uint32_t chunk_count)
{
	for (uint64_t done = 0; done < size;) {
		ssize_t count =
			TEMP_FAILURE_RETRY(pread(*fd, buffer_reserve(&sink->buffer, COPY_SIZE),
						 MIN(COPY_SIZE, size - done), (off_t)done));

		if (count <= 0)
			return error_errno("cannot read back the pages for %s", sink->name);
		/* A compressed ring starts with room for this. */
		if (!done && chunk_count)
			memcpy(sink->buffer.data, &chunk_count, sizeof(chunk_count));
		sink->buffer.length = count;
		TRY(sink_flush(sink));
		hole_punch(*fd, done, count);
		done += count;
	}
	file_close(fd);
	return NULL;
}

static struct error *contents_write(struct spool *spool, struct sink *sink,
				    struct dat_header *header)
{
	assert(header->rings.count == spool->fds.count);
	dat_header_write(spool->arena, header, &sink->buffer);
	TRY(sink_flush(sink));
	for (size_t i = 0; i < spool->fds.count; i++) {
		TRY(ring_copy(sink, &spool->fds.items[i], header->rings.items[i].size,
			      spool->chunks[i].count));
		spool->chunks[i].count = 0;
	}
	return NULL;
}

/* What a file that is written in place has now is given back first. */
static bool target_has_room(const struct spool *spool, struct dat_header *header)
{
	auto_buffer struct buffer trial = { 0 };
	struct statvfs disk;
	struct stat status;
	uint64_t size;

	if (spool->direct->has_reader || fstat(spool->direct->fd, &status) != 0 ||
	    fstatvfs(spool->direct->fd, &disk) != 0 || !disk.f_blocks)
		return true;
	dat_header_write(spool->arena, header, &trial);
	size = trial.length;
	vector_each(ring, &header->rings)
		size += ring->size;
	return (uint64_t)disk.f_bavail * disk.f_frsize + (uint64_t)status.st_blocks * S_BLKSIZE >=
	       size;
}

struct error *spool_write(struct spool *spool, const char *path, struct dat_header *header)
{
	auto_arena struct arena *scope = arena_new();
	struct sink sink = { .name = path };
	auto_close int fd = -1;
	struct error *error;
	char *temporary;

	if (spool->direct && target_has_room(spool, header))
		return contents_write(spool, spool->direct, header);
	file_close(&spool->reserve_fd);
	TRY(temporary_open(spool, &temporary, &fd));
	exhaustion_defer(scope, exhaustion_file_remove, temporary);
	sink.fd = fd;
	error = contents_write(spool, &sink, header);
	buffer_release(&sink.buffer);
	if (!error && spool->direct)
		error = error_new("the disk of %s has no room for the recording",
				  spool->direct->name);
	if (!error && (fdatasync(fd) != 0 || rename(temporary, path) != 0))
		error = error_errno("cannot write %s", path);
	return error ? error_hint(error, "what could be saved is in %s", temporary) : NULL;
}
