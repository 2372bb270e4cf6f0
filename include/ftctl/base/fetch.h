/*
 * The part of a kernel fetch argument that says where a value is, built one step at a time:
 *
 *   fetch_direct("%di")               %di
 *   fetch_memory(that, 16, false)     +16(%di)
 *   fetch_moved(that, 4)              +20(%di)
 *   fetch_memory(that, 0, true)       +u0(+20(%di))
 */
#pragma once

#include "ftctl/base/arena.h"

struct fetch {
	const char *text;    /* "%di", "\5", "+8(+0($arg1))" */
	const char *pointer; /* if the last step reads memory: the fetch of its base */
	const char *anchor;  /* or, for a global, a symbol's name or "" for the probed file */
	int64_t offset;	     /* the distance from that base or anchor */
	bool user;	     /* that read is of user memory, from a kernel probe */
	bool cannot_fail;    /* it reads a place that always exists, such as a stack slot */
	bool base_is_sure;   /* only its last step can fail */
	unsigned int depth;  /* how many steps read memory */
};

/* A value that needs no read: a register, an argument, a constant. */
struct fetch fetch_direct(const char *text);
struct fetch fetch_constant(struct arena *arena, int64_t value);
/* The memory at `offset` from the address that `pointer` gives. */
struct fetch fetch_memory(struct arena *arena, struct fetch pointer, int64_t offset, bool user);
struct fetch fetch_global(struct arena *arena, const char *anchor, int64_t offset);

static inline bool fetch_is_memory(const struct fetch *fetch)
{
	return fetch->pointer || fetch->anchor;
}

/* The memory `distance` bytes after that which another fetch reads. */
struct fetch fetch_moved(struct arena *arena, struct fetch memory, int64_t distance);

/* The fetch of the pointer that `memory` is read through. */
struct fetch fetch_pointer(struct arena *arena, const struct fetch *memory);

/* What the fetch starts from: "$name" for +8(+0($name)). */
const char *fetch_root(struct arena *arena, const struct fetch *fetch);
/* The same steps from another start. They can fail no more than before. */
struct fetch fetch_rebased(struct arena *arena, struct fetch fetch, struct fetch root);
