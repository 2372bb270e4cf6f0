/*
 * SIGKILL runs no clean-up, and the kernel keeps a dead process's probes armed. So each capture has
 * a guardian: a forked process that sleeps on the capture's lock (see tracefs/ownership.c).
 *
 *   ftctl       locks its byte, forks ft-guardian, and only then writes to tracefs
 *   guardian    blocks in fcntl() on that byte
 *   kill -9     ends ftctl, and the kernel drops its lock
 *   guardian    wakes, removes all that is named ftctl_ID, and exits
 *
 * After an orderly end, ftctl kills the guardian. If both die, the next capture removes the rest.
 */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ftctl/base/exhaustion.h"
#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/run.h"
#include "ftctl/tracefs/leftovers.h"
#include "ftctl/tracefs/ownership.h"

#define GUARDIAN_NAME "ft-guardian"

static void failure_report(const struct capture *capture, struct error *error)
{
	for (const struct error *each = error; each; each = each->next) {
		if (each->hint)
			report_note(capture->reporter, "%s: %s", each->message, each->hint);
		else
			report_note(capture->reporter, "%s", each->message);
	}
	error_free(error);
}

/* Whoever kills ftctl by its name or its command line must not find this process. */
static void name_change(void)
{
	auto_arena struct arena *arena = arena_new();
	size_t size = 0;
	char *words;

	prctl(PR_SET_NAME, GUARDIAN_NAME);
	if (!error_drop(file_read(arena, "/proc/self/cmdline", &words, &size)) && size &&
	    text_equal(words, program_invocation_name))
		strncpy(program_invocation_name, GUARDIAN_NAME, size - 1);
}

static void __attribute__((noreturn)) guardian_main(const struct capture *capture, const char *name)
{
	struct error *error;

	/* One of these descriptors is the lock that it is to wait for. */
	closefrom(STDERR_FILENO + 1);
	name_change();
	error = capture_await_end(capture->tracefs, name);
	if (!error)
		error = capture_remove(capture->tracefs, capture->catalog, name, capture->reporter,
				       true);
	failure_report(capture, error);
	_exit(EXIT_SUCCESS);
}

static void guardian_stop(void *pid)
{
	kill(*(pid_t *)pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(*(pid_t *)pid, NULL, 0));
}

/* With the lock and the rings closed, it sets to work. Nothing is left when ftctl then exits. */
static void guardian_await(void *pid)
{
	closefrom(STDERR_FILENO + 1);
	TEMP_FAILURE_RETRY(waitpid(*(pid_t *)pid, NULL, 0));
}

/* It blocks every signal, and has a process group of its own: what ends the job must spare it. */
static struct error *guardian_start(const struct capture *capture, const struct plan *plan)
{
	sigset_t all, before;
	pid_t pid;

	signal(SIGCHLD, SIG_DFL);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	pid = fork();
	if (!pid)
		guardian_main(capture, plan->instance);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (pid < 0)
		return error_errno("cannot start the process that cleans up after a crash");
	setpgid(pid, pid);
	arena_defer(plan->arena, guardian_stop, arena_copy(plan->arena, &pid, sizeof(pid)));
	exhaustion_defer(plan->arena, guardian_await, arena_copy(plan->arena, &pid, sizeof(pid)));
	return NULL;
}

static struct error *dead_captures_remove(const struct capture *capture)
{
	struct capture_census census;

	TRY(captures_find(capture->tracefs, capture->catalog, &census));
	vector_each(name, &census.dead) {
		struct error *error;

		if (text_after(*name, PLAN_GROUP "_" PLAN_DRY_RUN_ID))
			continue;
		error = capture_remove(capture->tracefs, capture->catalog, *name, capture->reporter,
				       false);
		failure_report(capture, error_unless(EAGAIN, error));
	}
	return NULL;
}

struct error *capture_guard(const struct capture *capture, const struct plan *plan)
{
	assert(plan->id);
	TRY(dead_captures_remove(capture));
	TRY(capture_claim(capture->tracefs, plan->arena, plan->instance));
	return guardian_start(capture, plan);
}
