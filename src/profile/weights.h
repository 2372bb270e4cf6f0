/* A profile's sums. Each different stack is kept once, so they do not grow with time. */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/dict.h"
#include "ftctl/event/event.h"

enum task_state {
	STATE_RUNNING,
	STATE_SLEEPING,
	STATE_RUNNABLE, /* it waits for a CPU */
	STATE_COUNT,
};

/* A task's name, and its two stacks. */
struct position {
	const char *comm; /* NULL for an interrupt */
	struct stack user, kernel;
};

struct weight {
	enum task_state state;
	const struct position *position, *waker; /* the second may be NULL */
	uint64_t count;				 /* of samples or waits */
	uint64_t amount;			 /* in the profile's unit */
};

struct weights {
	struct arena *arena;
	struct dict positions, rows;
	struct buffer key;
	uint64_t amounts[STATE_COUNT];
};

void weights_start(struct arena *arena, struct weights *weights);
/* The lasting position that prints like this one. */
const struct position *position_keep(struct weights *weights, struct position position);
void weight_add(struct weights *weights, enum task_state state, const struct position *position,
		const struct position *waker, uint64_t amount);
/* Every struct weight, the heaviest first. */
pointer_list weights_sorted(const struct weights *weights, struct arena *arena);
