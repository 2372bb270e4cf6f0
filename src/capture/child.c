#include "child.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/base/interrupt.h"

#define STOP_WAITS 50
#define STOP_WAIT_NS (10 * NS_PER_MS)
#define EXIT_NOT_STARTED 127

/* It uses a socket, so that a trace of reads and writes shows nothing of this. */
static void __attribute__((noreturn)) child_main(int channel, const char *path, char **words)
{
	char go;

	if (recv(channel, &go, 1, 0) == 1) {
		execvp(path, words);
		send(channel, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(EXIT_NOT_STARTED);
}

struct error *child_fork(struct arena *arena, const string_list *command, bool hides_stdout,
			 struct child *child)
{
	char **words = arena_alloc(arena, (command->count + 1) * sizeof(*words));
	const char *path;
	int channels[2];

	assert(command->count);
	child->name = command->items[0];
	path = file_find_program(arena, child->name);
	if (!path)
		return error_new("cannot run %s: no such command", child->name);
	memcpy(words, command->items, command->count * sizeof(*words));
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channels) != 0)
		return error_errno("cannot run %s", child->name);
	child->channel = channels[0];
	arena_defer_close(arena, channels[0]);
	signal(SIGCHLD, SIG_DFL);
	child->pid = fork();
	if (!child->pid) {
		close(channels[0]);
		if (hides_stdout)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		child_main(channels[1], path, words);
	}
	close(channels[1]);
	if (child->pid > 0)
		return NULL;
	child->pid = 0;
	return error_errno("cannot run %s", child->name);
}

struct error *child_release(struct child *child)
{
	assert(child->pid);
	if (send(child->channel, "", 1, MSG_NOSIGNAL) == 1)
		return NULL;
	if (interrupt_requested())
		return error_cancelled();
	return error_errno("cannot run %s", child->name);
}

struct error *child_confirm(struct child *child)
{
	int code;

	if (recv(child->channel, &code, sizeof(code), 0) != sizeof(code))
		return NULL;
	errno = code;
	return error_errno("cannot run %s", child->name);
}

void child_ended(struct child *child, int status)
{
	child->pid = 0;
	child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool child_has_ended(struct child *child)
{
	int status;

	if (child->pid && waitpid(child->pid, &status, WNOHANG) == child->pid)
		child_ended(child, status);
	return !child->pid;
}

void child_stop(struct child *child, struct reporter *reporter)
{
	if (!child->pid)
		return;
	shutdown(child->channel, SHUT_RDWR);
	kill(child->pid, SIGTERM);
	for (int waits = 0; waits < STOP_WAITS && !child_has_ended(child); waits++)
		clock_sleep_ns(STOP_WAIT_NS);
	if (child->pid)
		report_note(reporter, "%s (pid %d) got SIGTERM, but still runs", child->name,
			    child->pid);
	child->pid = child->status = 0;
}
