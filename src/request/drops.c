#include "ftctl/request/drops.h"

#include <sys/param.h>

void drops_record(struct drops *drops, uint64_t count, uint64_t ended)
{
	*drops = (struct drops){ ended, .lost = { count, UINT64_MAX } };
}

void drops_recording_confirm(struct drops *drops, uint64_t ts)
{
	if (!drops->all_recorded_from || ts < drops->all_recorded_from)
		drops->all_recorded_from = ts;
}

void drops_row_note(struct drops *drops, uint64_t ts)
{
	if (drops->all_recorded_from && ts >= drops->all_recorded_from)
		drops->lost.most = MIN(drops->lost.most, drops->lost.least);
}

void drops_count(struct drops *drops, uint64_t count, uint64_t began, uint64_t ended)
{
	uint64_t left = count - MIN(drops->rescued, count);

	drops->counted = (struct bounds){ left, left };
	drops->count_began = began;
	drops->count_ended = ended;
	drops->counts++;
	drops->lost.most = MIN(drops->lost.most, left);
}

void drops_rescue(struct drops *drops, uint64_t ts)
{
	drops->rescued++;
	if (ts <= drops->count_ended && drops->counted.least)
		drops->counted.least--;
	if (ts + TRIGGER_DELAY_NS <= drops->count_began && drops->counted.most) {
		drops->counted.most--;
		drops->lost.most = MIN(drops->lost.most, drops->counted.most);
	}
}

void drops_pass(struct drops *drops, uint64_t ts)
{
	if (!drops->count_ended || ts < drops->count_ended)
		return;
	drops->lost.least = MAX(drops->lost.least, drops->counted.least);
	drops->count_ended = 0;
}

bool drops_are_settled(const struct drops *drops)
{
	return drops->recorded_from && drops->lost.least >= drops->lost.most;
}

/* Those that are lost came first. */
struct bounds drops_lost(const struct drops *drops, uint64_t count)
{
	if (!drops->recorded_from)
		return (struct bounds){ count, count };
	return (struct bounds){ MIN(count, drops->lost.least),
				MIN(count, MAX(drops->lost.least, drops->lost.most)) };
}
