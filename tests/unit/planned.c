/*
 * With cli/main.c and described.c this is ftctl-described, which plans many commands:
 *
 *   ftctl-described NAME WORD... ';' [NAME WORD... ';']...
 *
 * The words are ftctl's. Their output goes to NAME.out, and their messages to NAME.err with the
 * exit status as a last line. One process runs them all, as a sanitized one is slow to start.
 *
 * A capture without --dry-run prints the plan that it would apply, which also has ftctl's own pid
 * and the instance that limits tasks.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ftctl/base/colour.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/capture.h"
#include "observed.h"
#include "wrap.h"

#define COMMAND_PID 778

WRAP(struct error *, capture_command_fork, struct capture *capture, struct arena *arena, pid_t *pid)
{
	*pid = COMMAND_PID;
	return NULL;
}

/* No capture runs, so there is no log. */
WRAP(bool, task_log_follows, const struct task_log *log, int tid)
{
	return true;
}

WRAP(struct error *, capture_run, struct capture *capture, struct plan *plan)
{
	auto_buffer struct buffer script = { 0 };

	TRY(plan_print_shell(plan, capture->tracefs->root, &script));
	fputs(buffer_text(&script), stdout);
	return is_observing() ? capture_observe(capture, plan) : NULL;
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
		colour_choose_for_data(COLOUR_NEVER, false);
		colour_choose_for_messages(COLOUR_NEVER, false);
		status = real_main(end - first, words + first);
		fflush(stdout);
		fprintf(stderr, "exit %d\n", status);
		first = end + 1;
	}
	/* For the report of leaks. */
	dup2(messages, STDERR_FILENO);
	return EXIT_SUCCESS;
}
