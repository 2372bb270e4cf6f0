/*
 * Preloaded into ftctl, it counts the changes to tracefs: writes, truncations, mkdir and rmdir.
 * FAULT_AT=N makes the Nth fail. With FAULT_KILL_US it goes through, and SIGKILL comes that long
 * after its start. Each change is logged to the file FAULT_LOG, and then waits FAULT_SLOW_US.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

static pid_t victim;

static void __attribute__((constructor)) start(void)
{
	victim = getpid();
	unsetenv("LD_PRELOAD");
}

static void kill_later(long microseconds)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL };
	struct itimerspec when = { .it_value = { microseconds / 1000000,
						 microseconds % 1000000 * 1000 + 1 } };
	timer_t timer;

	timer_create(CLOCK_MONOTONIC, &event, &timer);
	timer_settime(timer, 0, &when, NULL);
}

static bool must_fail(const char *what, size_t length)
{
	static long count;
	const char *at = getenv("FAULT_AT"), *delay = getenv("FAULT_KILL_US");
	const char *slow = getenv("FAULT_SLOW_US");
	/* A child of ftctl's makes its instances. The guardian acts only once it is an orphan. */
	bool is_child = getppid() == victim;
	FILE *log = getpid() == victim || is_child ? fopen(getenv("FAULT_LOG"), "ae") : NULL;

	if (!log)
		return false;
	fprintf(log, "%.*s\n", (int)length, what);
	fclose(log);
	if (slow)
		usleep(strtol(slow, NULL, 10));
	if (!at || ++count != strtol(at, NULL, 10))
		return false;
	if (delay && is_child)
		kill(victim, SIGKILL);
	else if (delay)
		kill_later(strtol(delay, NULL, 10));
	errno = EIO;
	return !delay;
}

static bool path_must_fail(const char *path)
{
	return strstr(path, "/tracing/") && must_fail(path, strlen(path));
}

ssize_t write(int fd, const void *data, size_t size)
{
	struct statfs system;

	if (fstatfs(fd, &system) == 0 && system.f_type == TRACEFS_MAGIC &&
	    must_fail(data, size - 1))
		return -1;
	return syscall(SYS_write, fd, data, size);
}

/* ftctl creates no file in these tests, so there is no mode to pass on. */
int open(const char *path, int flags, ...)
{
	if ((flags & O_TRUNC) && path_must_fail(path))
		return -1;
	return openat(AT_FDCWD, path, flags, 0600);
}

int mkdir(const char *path, mode_t mode)
{
	return path_must_fail(path) ? -1 : mkdirat(AT_FDCWD, path, mode);
}

int rmdir(const char *path)
{
	return path_must_fail(path) ? -1 : unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}
