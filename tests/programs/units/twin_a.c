/* This file and twin_b.c mean different types by the same names. twin_c.c defines none of them. */
#include "twins.h"

struct ctx {
	long id;
	long rest;
};

struct item {
	long key;
};

typedef struct {
	int count;
} state_t;

enum mode {
	MODE_OFF,
	MODE_ON
};

struct ctx first = { 1, 2 };
struct item first_item;
struct list first_list;
state_t first_state;
enum mode first_mode;
static volatile short counter;

static PROBED void step(void *opaque)
{
	sink = ((struct ctx *)opaque)->id + counter;
}

int main(int count, char **words)
{
	step(&first);
	step(words);
	start();
	pass(&first, &first_list, (struct secret *)words);
	return first_item.key + first_state.count + first_mode + count - 1;
}
