/*
 * With cli/main.c and described.c this is ftctl-replayed, which takes ftctl's words. It plans a
 * capture and builds its consumer as ftctl does, but applies no step: the machine's folder already
 * has the files that the kernel made for that plan, and trace_pipe_raw is a file of saved pages.
 * Once the command runs, the files in tracefs's folder `afterwards` take the place of the others.
 * See tests/host/replay.
 */
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <tracefs.h>
#include <unistd.h>

#include "ftctl/tracefs/journal.h"
#include "wrap.h"

/* Before and after the time of every saved event. */
#define FIRST_SECOND 1
#define LAST_SECOND 3600

struct capture;
struct child;
struct task_log;

static bool workload_has_run;

WRAP(struct error *, journal_apply, struct journal *journal, enum phase phase)
{
	return NULL;
}

/* The names come from the saved copy of saved_cmdlines. */
WRAP(struct error *, task_log_open, struct capture *capture, const struct plan *plan,
     struct task_log **log)
{
	return NULL;
}

WRAP(struct error *, child_release, struct child *child)
{
	workload_has_run = true;
	return real_child_release(child);
}

WRAP(int, tracefs_instance_file_open, struct tracefs_instance *top, const char *path, int flags)
{
	auto_arena struct arena *arena = arena_new();
	const char *later = arena_printf(arena, "afterwards/%s", path);

	if (workload_has_run && tracefs_file_exists(top, later))
		path = later;
	return real_tracefs_instance_file_open(top, path, flags);
}

/* The kernel splices only full pages, so a ring's last one has to be read. */
WRAP(ssize_t, splice, int in, off_t *in_offset, int out, off_t *out_offset, size_t length,
     unsigned int flags)
{
	struct stat status;

	if (fstat(in, &status) == 0 && S_ISREG(status.st_mode)) {
		off_t full = status.st_size - lseek(in, 0, SEEK_CUR) - sysconf(_SC_PAGESIZE);

		if (full <= 0)
			return 0;
		length = MIN(length, (size_t)full);
	}
	return real_splice(in, in_offset, out, out_offset, length, flags);
}

WRAP(int, clock_gettime, clockid_t clock, struct timespec *now)
{
	*now = (struct timespec){ workload_has_run ? LAST_SECOND : FIRST_SECOND };
	return 0;
}
