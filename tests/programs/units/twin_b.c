#include "twins.h"

struct ctx {
	long flags;
	long id;
};

struct item {
	long tag;
	long key;
};

typedef struct {
	long spare;
	int count;
} state_t;

enum mode {
	MODE_BACK = -1,
	MODE_FAST = 1
};

struct secret {
	long salt[2];
	long code;
};

volatile long sink;
struct item second_item;
struct list second_list;
struct secret secret;
state_t second_state;
enum mode second_mode;
static volatile long counter;

PROBED void visit(void *opaque)
{
	sink = ((struct ctx *)opaque)->id + counter;
}

PROBED void take(struct ctx *p, struct list *list, int n)
{
	sink = p->id + list->length + n;
}

static PROBED void step(void *opaque)
{
	sink = ((struct ctx *)opaque)->id + 1;
}

PROBED void shadow(void *opaque)
{
	struct ctx {
		long spare[3];
		long id;
	} *volatile local = opaque;

	sink = local->id;
}

void start(void)
{
	static struct ctx contexts[2] = { { 0, 22 } };

	visit(contexts);
	take(contexts, &second_list, 7);
	step(contexts);
	step(&secret);
	shadow(contexts);
	sink = second_item.key + second_state.count + second_mode;
}
