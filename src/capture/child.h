/* The traced command: forked first so that its pid is known, and held until all is armed. */
#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/plan/plan.h"

struct child {
	const char *name;
	pid_t pid; /* 0 if there is none, or no longer */
	int channel;
	int status; /* as a shell gives it */
};

struct error *child_fork(struct arena *arena, const string_list *command, bool hides_stdout,
			 struct child *child);
/* Lets it run the command. */
struct error *child_release(struct child *child);
/* Waits until the command has started, and fails if it cannot. */
struct error *child_confirm(struct child *child);
/* Takes note of a status from waitpid(). */
void child_ended(struct child *child, int status);
bool child_has_ended(struct child *child);
/* Ends a command that still runs. Its status is then 0. */
void child_stop(struct child *child, struct reporter *reporter);

/*
 * Releases the child, and holds it at the first system call at which the kernel would raise the
 * plan's late semaphores rightly. `reached` says whether that came about.
 */
struct error *child_run_until_loaded(struct child *child, const struct plan *plan, bool *reached);
void child_resume(const struct child *child);
