/*
 * --from and --to are meant as times are printed, and which clock an event has shows only when it
 * is read. So each is read both ways: "12" is 12 seconds or the tick 12, and "12.5" only a time.
 */
#include "ftctl/base/text.h"
#include "ftctl/event/selection.h"

/* Text is rounded to microseconds. */
#define HALF_MICROSECOND 500

static struct error *end_parse(struct selection *selection, bool is_start, const char *typed,
			       uint64_t *ns, uint64_t *ticks)
{
	struct arena *arena = selection->arena;
	const char *option = is_start ? "--from" : "--to", *text = text_trim(arena, typed);
	bool is_zero = *text && !text[strspn(text, "0.")];
	struct error *error;
	bool is_count;

	if (is_start && is_zero)
		return NULL;
	errno = 0;
	*ticks = strtoull(text, NULL, 10);
	is_count = !errno && !is_zero && !text[strspn(text, "0123456789")];
	if (!is_count)
		selection->ticks.problem =
			arena_printf(arena,
				     "%s %s is a time, and the clock of these events counts ticks: "
				     "give a whole number, as it is printed",
				     option, text);
	error = error_prefix(number_parse_duration(text, ns), "%s", option);
	if (!error || !is_count)
		return error;
	selection->times.problem = arena_strdup(arena, error->message);
	error_free(error);
	return NULL;
}

static bool is_backwards(const struct time_range *range)
{
	return !range->problem && range->until && range->until < range->from;
}

struct error *selection_range_parse(struct selection *selection, const char *from,
				    const char *until)
{
	struct time_range *times = &selection->times, *ticks = &selection->ticks;

	if (from)
		TRY(end_parse(selection, true, from, &times->from, &ticks->from));
	if (until)
		TRY(end_parse(selection, false, until, &times->until, &ticks->until));
	if (is_backwards(times) || is_backwards(ticks))
		return error_usage("--to is before --from");
	if (times->from >= HALF_MICROSECOND)
		times->from -= HALF_MICROSECOND;
	if (times->until)
		times->until += HALF_MICROSECOND - 1;
	return NULL;
}
