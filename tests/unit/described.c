/*
 * With cli/main.c this is ftctl-described: ftctl on a machine that exists only as a description
 * from tests/kernels. The current folder stands for its root, and nothing of this machine shows in
 * a plan. The linker sends ftctl's calls of NAME to __wrap_NAME.
 *
 *   ftctl-described NAME WORD... ';' [NAME WORD... ';']...
 *
 * The words are ftctl's. Their output goes to NAME.out, and their messages to NAME.err with the
 * exit status as a last line. One process runs them all, as a sanitized one is slow to start.
 *
 * A capture without --dry-run prints the plan that it would apply, which also has ftctl's own pid
 * and the instance that limits tasks.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/text.h"
#include "ftctl/capture/capture.h"
#include "wrap.h"

#define OWN_PID 777
#define COMMAND_PID 778
/* Those of a guest. */
#define CPU_COUNT 2
#define PAGE_BYTES 4096L
#define MEMORY_BYTES (2L << 30)

static const char *path_move(const char *path)
{
	return text_after(path, "/proc") || text_after(path, "/sys") ? path + 1 : path;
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

WRAP(struct error *, capture_command_fork, struct capture *capture, struct arena *arena, pid_t *pid)
{
	*pid = COMMAND_PID;
	return NULL;
}

WRAP(struct error *, capture_run, struct capture *capture, struct plan *plan)
{
	auto_buffer struct buffer script = { 0 };

	TRY(plan_print_shell(plan, capture->tracefs->root, &script));
	fputs(buffer_text(&script), stdout);
	return NULL;
}

static void redirect(int fd, const char *name, const char *ending)
{
	auto_arena struct arena *arena = arena_new();
	int file = creat(arena_printf(arena, "%s.%s", name, ending), 0644);

	if (file < 0 || dup2(file, fd) < 0)
		abort();
	close(file);
}

WRAP(int, main, int count, char **words)
{
	int messages = dup(STDERR_FILENO);

	setenv("FTCTL_TRACEFS", "sys/kernel/tracing", true);
	for (int first = 1, end = 1; end < count; end++) {
		int status;

		if (!text_equal(words[end], ";"))
			continue;
		words[end] = NULL;
		redirect(STDOUT_FILENO, words[first], "out");
		redirect(STDERR_FILENO, words[first], "err");
		status = real_main(end - first, words + first);
		fflush(stdout);
		fprintf(stderr, "exit %d\n", status);
		first = end + 1;
	}
	/* For the report of leaks. */
	dup2(messages, STDERR_FILENO);
	return EXIT_SUCCESS;
}
