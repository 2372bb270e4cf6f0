#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <tracefs.h>
#include <unistd.h>

#include "error_log.h"
#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/plan/plan.h"
#include "ftctl/tracefs/tracefs.h"

#define USUAL_ROOT "/sys/kernel/tracing"
#define MKDIR_STACK_SIZE (64 << 10)

static struct error *files_read(struct kernel_files *self, struct arena *arena, const char *path,
				char **text)
{
	return tracefs_read(container_of(self, struct tracefs, files), arena, path, text);
}

static struct error *files_list(struct kernel_files *self, struct arena *arena, const char *path,
				string_list *names)
{
	return tracefs_list(container_of(self, struct tracefs, files), arena, path, names);
}

static void handle_release(void *handle)
{
	tracefs_instance_free(handle);
}

/* If standard output is closed, a file of tracefs must not get its number, and with it our text. */
static void standard_descriptors_fill(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	guard_close(&fd);
}

struct tracefs *tracefs_find(struct arena *arena)
{
	struct tracefs *tracefs = arena_make(arena, struct tracefs);
	const char *root = getenv("FTCTL_TRACEFS");

	standard_descriptors_fill();
	/* libtracefs's other ways to find the folder mount it unasked. */
	if ((!root || !*root) && tracefs_tracing_dir_is_mounted(false, &root) != 1)
		root = USUAL_ROOT;
	tracefs->files = (struct kernel_files){ files_read, files_list };
	tracefs->root = arena_strdup(arena, root);
	tracefs->handle = tracefs_instance_alloc(tracefs->root, NULL);
	arena_defer(arena, handle_release, tracefs->handle);
	return tracefs;
}

static struct error *access_advise(struct error *error, const struct tracefs *tracefs)
{
	if (error->code == EACCES || (error->code == EPERM && geteuid() != 0))
		return error_hint(error, "tracing needs root: run ftctl with sudo");
	if (error->code == EPERM)
		return error_hint(
			error, "the kernel may be locked down: see /sys/kernel/security/lockdown");
	if (error->code == EROFS)
		return error_hint(error, "make it writable: mount -o remount,rw %s", tracefs->root);
	return error;
}

struct error *tracefs_require(const struct tracefs *tracefs, bool for_writing)
{
	auto_arena struct arena *arena = arena_new();
	auto_close int fd = open(arena_printf(arena, "%s/tracing_on", tracefs->root),
				 (for_writing ? O_WRONLY : O_RDONLY) | O_CLOEXEC);

	if (fd >= 0)
		return NULL;
	if (errno != ENOENT && errno != ENOTDIR)
		return access_advise(error_errno("cannot use tracefs at %s", tracefs->root),
				     tracefs);
	if (text_equal(getenv("FTCTL_TRACEFS") ?: "", tracefs->root))
		return error_hint(
			error_new("FTCTL_TRACEFS names %s, which is not tracefs", tracefs->root),
			"unset it, or mount tracefs there: mount -t tracefs tracefs %s",
			tracefs->root);
	return error_hint(error_new("tracefs is not mounted"),
			  "mount it as root: mount -t tracefs tracefs " USUAL_ROOT);
}

struct error *tracefs_open(const struct tracefs *tracefs, const char *path, int flags, int *fd)
{
	struct error *error, *cause;

	errno = ENOENT;
	*fd = -1;
	if (tracefs->handle)
		*fd = tracefs_instance_file_open(tracefs->handle, path, flags | O_CLOEXEC);
	if (*fd >= 0)
		return NULL;
	error = access_advise(error_errno("cannot open %s/%s", tracefs->root, path), tracefs);
	if (error->code == EACCES && text_after(path, "instances/"))
		error_hint(error, "the kernel lets only root write to a new instance, whatever the "
				  "group: run ftctl with sudo");
	if (error->code != ENOENT || !(cause = tracefs_require(tracefs, false)))
		return error;
	error_free(error);
	return cause;
}

struct error *tracefs_read(const struct tracefs *tracefs, struct arena *arena, const char *path,
			   char **text)
{
	auto_close int fd = -1;

	TRY(tracefs_open(tracefs, path, O_RDONLY, &fd));
	return file_read_fd(arena, fd, path, text, NULL);
}

struct error *tracefs_list(const struct tracefs *tracefs, struct arena *arena, const char *path,
			   string_list *names)
{
	return file_list(arena, arena_printf(arena, "%s/%s", tracefs->root, path), names);
}

bool tracefs_has(const struct tracefs *tracefs, const char *path)
{
	auto_arena struct arena *arena = arena_new();
	struct stat status;

	/* access() would leave out the capabilities of a user other than root. */
	return stat(arena_printf(arena, "%s/%s", tracefs->root, path), &status) == 0;
}

struct error *tracefs_write(const struct tracefs *tracefs, const char *path, const char *line)
{
	auto_arena struct arena *arena = arena_new();
	const char *text = arena_printf(arena, "%s\n", line);
	size_t left = strlen(text);
	auto_close int fd = -1;

	if (strchr(line, '\n'))
		return error_new("a line for %s may not hold a line break", path);
	if (left > LINE_LENGTH_MAX + 1 && !strstr(path, "_pid"))
		return error_new("the line for %s has %zu characters, and the kernel takes %d",
				 path, left - 1, LINE_LENGTH_MAX);
	TRY(tracefs_open(tracefs, path, O_WRONLY | O_APPEND, &fd));
	while (left > 1) {
		ssize_t count = TEMP_FAILURE_RETRY(write(fd, text, left));

		if (count <= 0)
			return error_log_explain(tracefs, path, line, count ? errno : EIO);
		text += count;
		left -= count;
	}
	return NULL;
}

struct error *tracefs_restore(const struct tracefs *tracefs, const char *path, const char *was)
{
	auto_close int fd = -1;

	if (!*was)
		return tracefs_open(tracefs, path, O_WRONLY | O_TRUNC, &fd);
	/* EINVAL says that the list had nothing like that. */
	if (*was == '!')
		return error_unless(EINVAL, tracefs_write(tracefs, path, was));
	return tracefs_write(tracefs, path, was);
}

/* tracefs_instance_create() would adopt a folder that is somebody else's. */
static int mkdir_main(void *path)
{
	setpgid(0, 0);
	prctl(PR_SET_NAME, "ft-mkdir");
	return mkdir(path, 0750) == 0 ? 0 : errno;
}

/*
 * If a process is killed while it makes an instance, the kernel warns (seen on 6.1), and under
 * panic_on_warn stops. So a child makes it, out of reach of what ends ftctl.
 */
struct error *tracefs_mkdir(const struct tracefs *tracefs, const char *path)
{
	auto_arena struct arena *arena = arena_new();
	char *stack = arena_alloc(arena, MKDIR_STACK_SIZE);
	sigset_t all, before;
	int status;
	pid_t pid;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	pid = clone(mkdir_main, stack + MKDIR_STACK_SIZE, CLONE_VM | CLONE_VFORK,
		    arena_printf(arena, "%s/%s", tracefs->root, path));
	if (pid > 0 && waitpid(pid, &status, __WALL) == pid)
		errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (errno)
		return access_advise(error_errno("mkdir %s/%s", tracefs->root, path), tracefs);
	return NULL;
}

struct error *tracefs_rmdir(const struct tracefs *tracefs, const char *path)
{
	auto_arena struct arena *arena = arena_new();

	if (rmdir(arena_printf(arena, "%s/%s", tracefs->root, path)) != 0)
		return error_errno("rmdir %s/%s", tracefs->root, path);
	return NULL;
}
