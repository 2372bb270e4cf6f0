#include "waits.h"

struct wait {
	const struct position *position, *waker;
	uint64_t began, woke; /* the second is 0 while it sleeps */
};

void waits_start(struct waits *waits, struct weights *weights)
{
	*waits = (struct waits){ weights, { sizeof(struct wait) } };
	dict_defer(weights->arena, &waits->open);
}

static struct wait *wait_find(const struct waits *waits, int tid)
{
	return dict_find(&waits->open, &tid, sizeof(tid));
}

void wait_begin(struct waits *waits, int tid, uint64_t ts, const struct position *position,
		bool sleeps)
{
	*(struct wait *)dict_add(&waits->open, &tid, sizeof(tid)) =
		(struct wait){ position, NULL, ts, sleeps ? 0 : ts };
}

bool wait_is_asleep(const struct waits *waits, int tid)
{
	const struct wait *wait = wait_find(waits, tid);

	return wait && !wait->woke;
}

void wait_waker_set(struct waits *waits, int tid, const struct position *waker)
{
	assert(wait_is_asleep(waits, tid));
	wait_find(waits, tid)->waker = waker;
}

void wait_wake(struct waits *waits, int tid, uint64_t ts)
{
	if (wait_is_asleep(waits, tid))
		wait_find(waits, tid)->woke = ts;
}

static void wait_weigh(struct waits *waits, const struct wait *wait, uint64_t ts)
{
	uint64_t woke = MIN(wait->woke ?: ts, ts);

	if (woke > wait->began)
		weight_add(waits->weights, STATE_SLEEPING, wait->position, wait->waker,
			   woke - wait->began);
	if (ts > woke)
		weight_add(waits->weights, STATE_RUNNABLE, wait->position, NULL, ts - woke);
	waits->count++;
	waits->cut_count += wait->position->user.is_cut || wait->position->kernel.is_cut;
}

void wait_end(struct waits *waits, int tid, uint64_t ts)
{
	struct wait *wait = wait_find(waits, tid);

	if (!wait)
		return;
	wait_weigh(waits, wait, ts);
	dict_remove(&waits->open, wait);
}

void waits_end_all(struct waits *waits, uint64_t ts)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list open = dict_values(&waits->open, arena);

	vector_each(wait, &open)
		wait_weigh(waits, *wait, ts);
	dict_clear(&waits->open);
}

uint64_t waits_drop_all(struct waits *waits)
{
	uint64_t count = waits->open.count;

	dict_clear(&waits->open);
	return count;
}
