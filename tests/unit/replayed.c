/*
 * With cli/main.c and described.c this is ftctl-replayed, which takes ftctl's words. It plans a
 * capture and builds its consumer as ftctl does, but applies no step: the machine's folder already
 * has the files that the kernel made for that plan, and trace_pipe_raw is a file of saved pages.
 * See tests/host/replay.
 */
#include <time.h>
#include <tracefs.h>

#include "ftctl/tracefs/journal.h"
#include "wrap.h"

/* Before and after the time of every saved event. */
#define FIRST_SECOND 1
#define LAST_SECOND 3600

static bool has_started;

WRAP(struct error *, journal_apply, struct journal *journal, enum phase phase)
{
	has_started |= phase == PHASE_START;
	return NULL;
}

/* A ring's counters were saved twice: before its pages were read, and after. */
WRAP(int, tracefs_instance_file_open, struct tracefs_instance *top, const char *path, int flags)
{
	auto_arena struct arena *arena = arena_new();
	const char *drained = arena_printf(arena, "%s.drained", path);

	if (has_started && tracefs_file_exists(top, drained))
		path = drained;
	return real_tracefs_instance_file_open(top, path, flags);
}

WRAP(int, clock_gettime, clockid_t clock, struct timespec *now)
{
	*now = (struct timespec){ has_started ? LAST_SECOND : FIRST_SECOND };
	return 0;
}
