#include "ftctl/request/filling.h"

#include "ftctl/base/interrupt.h"

/* A look prints every row. The pause after it is this many times as long, within the limits. */
#define PAUSE_FACTOR 50
#define GROWING_PAUSE_FACTOR 2
#define PAUSE_MAX_NS (2 * NS_PER_SECOND)

/* A quarter is in use; or a sixteenth, and at this rate all will be within the longest pause. */
bool filling_note(struct filling *filling, const struct hist *hist, uint64_t rows)
{
	uint64_t now = clock_now_ns(), elapsed_ns = now - filling->last_look;
	uint64_t size = hist->size, growth = rows - MIN(filling->rows, rows);

	*filling = (struct filling){ rows, now, growth > 0 };
	if (rows > size / 4)
		return true;
	return rows > size / 16 && growth * PAUSE_MAX_NS / MAX(elapsed_ns, 1) > size - rows;
}

uint64_t filling_next_look(uint64_t start, bool any_has_grown)
{
	uint64_t now = clock_now_ns(), factor = any_has_grown ? GROWING_PAUSE_FACTOR : PAUSE_FACTOR;

	return now + MIN(MAX(factor * (now - start), FIRST_LOOK_NS), PAUSE_MAX_NS);
}
