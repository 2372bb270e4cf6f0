/*
 * Puts ftctl on a machine that exists only as a description from tests/kernels. The current folder
 * stands for its root, and nothing of this machine shows. The linker sends ftctl's calls of NAME to
 * __wrap_NAME. planned.c and replayed.c each make a program of this.
 */
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/capture.h"
#include "ftctl/tracefs/self_test.h"
#include "wrap.h"

#define OWN_PID 777
/* Those of a guest. */
#define CPU_COUNT 2
#define TICK_NS 4000000
#define PAGE_BYTES 4096L
#define MEMORY_BYTES (2L << 30)

static const char *path_move(const char *path)
{
	if (text_after(path, "/proc") || text_after(path, "/sys") ||
	    text_after(path, "/usr/lib/debug"))
		return path + 1;
	return path;
}

WRAP(int, open64, const char *path, int flags, mode_t mode)
{
	return real_open64(path_move(path), flags, mode);
}

WRAP(DIR *, opendir, const char *path)
{
	return real_opendir(path_move(path));
}

WRAP(int, access, const char *path, int mode)
{
	return real_access(path_move(path), mode);
}

WRAP(int, stat64, const char *path, struct stat64 *status)
{
	return real_stat64(path_move(path), status);
}

WRAP(long, sysconf, int name)
{
	switch (name) {
	case _SC_NPROCESSORS_CONF:
	case _SC_NPROCESSORS_ONLN:
		return CPU_COUNT;
	case _SC_PAGESIZE:
		return PAGE_BYTES;
	case _SC_PHYS_PAGES:
		return MEMORY_BYTES / PAGE_BYTES;
	default:
		return real_sysconf(name);
	}
}

WRAP(int, clock_getres, clockid_t clock, struct timespec *period)
{
	*period = (struct timespec){ .tv_nsec = TICK_NS };
	return 0;
}

WRAP(pid_t, getpid, void)
{
	return OWN_PID;
}

/* A dry run's id is then 00000000, and a capture's 00010000. */
WRAP(uint32_t, arc4random_uniform, uint32_t bound)
{
	return 0;
}

WRAP(struct error *, capture_guard, const struct capture *capture, const struct plan *plan)
{
	return NULL;
}

/* The description lists the features that its kernel has by self-tests. */
static bool described_passes(struct feature_tester *tester, enum feature feature)
{
	auto_arena struct arena *arena = arena_new();
	string_list names = text_split(arena, file_peek(arena, "self-tests"), "\n");

	return text_listed(&names, feature_rows[feature].name);
}

WRAP(struct self_test *, self_test_new, struct arena *arena, const struct tracefs *tracefs,
     struct reporter *reporter)
{
	return arena_init(arena, struct self_test, { described_passes });
}
