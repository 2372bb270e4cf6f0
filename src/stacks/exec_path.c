#include "exec_path.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/symbols/process.h"

/* Fields of /proc/PID/stat, as proc(5) counts them. */
#define STAT_COMM 2
#define STAT_ENV_END 51

/* The kernel leaves the path on the new stack, right after the environment. */
char *exec_path_read(pid_t tid)
{
	auto_arena struct arena *arena = arena_new();
	const char *folder = process_folder(arena, tid);
	const char *at = strrchr(file_peek(arena, arena_printf(arena, "%s/stat", folder)), ')');
	char path[PATH_MAX] = "";
	ssize_t count;
	int fd;

	for (int field = STAT_COMM; at && field < STAT_ENV_END; field++)
		at = strchr(at + 1, ' ');
	if (!at)
		return NULL;
	fd = open(arena_printf(arena, "%s/mem", folder), O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	count = pread(fd, path, sizeof(path) - 1, (off_t)strtoull(at, NULL, 10));
	close(fd);
	return count > 0 && *path ? strdup(path) : NULL;
}
