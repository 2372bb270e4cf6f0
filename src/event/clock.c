#include "ftctl/event/clock.h"

#include "ftctl/base/text.h"

const char *clock_chosen(struct arena *arena, const char *text)
{
	const char *open = strchr(text, '['), *close = open ? strchr(open, ']') : NULL;

	return close ? arena_strndup(arena, open + 1, close - open - 1) : NULL;
}

bool clock_counts_ticks(const char *name)
{
	static const char *const timed[] = { "",     "local",	 "global", "perf",
					     "mono", "mono_raw", "boot",   "tai" };

	for (size_t i = 0; i < ARRAY_COUNT(timed); i++)
		if (text_equal(name ?: "", timed[i]))
			return false;
	return true;
}

struct error *ticks_error(const char *what)
{
	return error_hint(error_new("%s needs times, and the clock of these events counts ticks of "
				    "no known length",
				    what),
			  "trace with a clock that counts nanoseconds, such as local or mono");
}
