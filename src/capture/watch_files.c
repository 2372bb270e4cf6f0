/*
 * A uprobe belongs to an inode and an offset, and its file's name can come to mean something else:
 *
 *   mv new app, ln -sf, rm and create    The probe stays in the old inode. New processes pass it
 * by. cp new app                           The inode stays. The kernel goes on to put its
 * breakpoint, and the old instruction, into code that has moved.
 *
 * The new file is not probed, as its functions, parameters and types may all be others.
 */
#include "watch_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "ftctl/base/file.h"
#include "ftctl/base/number.h"

/* The start of a file has its segment table and its build id. */
#define HEAD_SIZE 4096
#define SITE_SIZE 64

struct watched_file {
	const struct probed_file *probed;
	VECTOR(uint64_t) offsets; /* of its sites */
	int folder;		  /* that `path` starts from */
	const char *path;	  /* NULL if no name leads to it */
	struct stat status;
	uint64_t checksum;
	bool is_reported;
};

struct file_watch {
	struct capture *capture;
	VECTOR(struct watched_file) files;
};

static uint64_t checksum_add(uint64_t checksum, int fd, uint64_t offset, size_t size)
{
	unsigned char bytes[HEAD_SIZE];
	ssize_t got = pread(fd, bytes, size, (off_t)offset);

	return crc32_z(checksum, bytes, MAX(got, 0));
}

static uint64_t checksum_take(const struct watched_file *file)
{
	uint64_t checksum = checksum_add(0, file->probed->fd, 0, HEAD_SIZE);

	vector_each(offset, &file->offsets)
		checksum = checksum_add(checksum, file->probed->fd, *offset, SITE_SIZE);
	return checksum;
}

/* The root of a process is held open, as its link in /proc goes when the process does. */
static void name_take(struct arena *arena, struct watched_file *file)
{
	const struct probed_file *probed = file->probed;
	struct stat named;

	file->folder = AT_FDCWD;
	file->path = probed->name;
	if (!probed->root)
		return;
	file->folder = open(probed->root, O_PATH | O_CLOEXEC);
	file->path = probed->name + 1;
	if (file->folder >= 0)
		arena_defer_close(arena, file->folder);
	if (fstatat(file->folder, file->path, &named, 0) == 0 &&
	    is_same_inode(&named, &file->status))
		return;
	/* After a chroot() in our own namespace, /proc gives the name from our root. */
	file->folder = AT_FDCWD;
	file->path = NULL;
	if (stat(probed->name, &named) == 0 && is_same_inode(&named, &file->status))
		file->path = probed->name;
}

struct file_watch *file_watch_new(struct capture *capture, const struct plan *plan)
{
	struct arena *arena = plan->arena;
	struct file_watch *watch = arena_init(arena, struct file_watch, capture);

	vector_each(step, &plan->steps[PHASE_DEFINE]) {
		struct watched_file *file;

		if (!step->probed)
			continue;
		file = vector_find(known, &watch->files, known->probed == step->probed);
		if (!file)
			file = vector_push(arena, &watch->files,
					   (struct watched_file){ step->probed });
		vector_push(arena, &file->offsets, strtoull(step->text_after_file + 1, NULL, 16));
	}
	vector_each(file, &watch->files) {
		fstat(file->probed->fd, &file->status);
		file->checksum = checksum_take(file);
		name_take(arena, file);
	}
	return watch;
}

/* A new time alone may come from `touch`. */
static bool is_written_over(struct watched_file *file)
{
	struct stat now;

	if (fstat(file->probed->fd, &now) != 0 ||
	    memcmp(&now.st_ctim, &file->status.st_ctim, sizeof(now.st_ctim)) == 0)
		return false;
	file->status.st_ctim = now.st_ctim;
	return now.st_size != file->status.st_size || checksum_take(file) != file->checksum;
}

static void name_check(struct capture *capture, struct watched_file *file)
{
	struct stat named;
	bool exists = fstatat(file->folder, file->path, &named, 0) == 0;

	if (exists && is_same_inode(&named, &file->status))
		return;
	if (!exists && errno != ENOENT && errno != ENOTDIR)
		return;
	/* The process of -p keeps the file that it has. */
	capture->losses.is_minimum |= exists && !file->probed->root;
	if (!file->is_reported)
		report_note(capture->reporter,
			    "%s was %s: the probes stay in the old file, so a process that loads a "
			    "new one is not traced; start the capture again for that",
			    file->probed->name, exists ? "replaced" : "deleted or moved");
	file->is_reported = true;
}

struct error *file_watch_check(struct file_watch *watch)
{
	vector_each(file, &watch->files) {
		if (is_written_over(file)) {
			watch->capture->losses.is_minimum = true;
			return error_hint(error_new("the capture ends, as %s was written over, and "
						    "its probes would corrupt the new code",
						    file->probed->name),
					  "start again any process that has loaded it since");
		}
		if (file->path)
			name_check(watch->capture, file);
	}
	return NULL;
}
