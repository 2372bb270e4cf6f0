/*
 * The values of lowering: all that an expression can be, in terms of what the kernel knows as the
 * probe fires. An origin is a linear form, as that is what a fetch and a trigger can work out:
 *
 * 	arg0 + 16			cell arg0, offset 16
 * 	arg0 + (arg1 & 0xf0) * 2	cell arg0, term (4 bits of arg1, from bit 4) * 32
 * 	@saved[tid] + 8			entry @saved[tid], offset 8
 * 	arg0 + @saved[tid] * 8		entry @saved[tid] * 8, term arg0
 * 	arg0 * arg1			none, but an obstacle
 *
 * An obstacle is only an error once the value is used as an address.
 */
#pragma once

#include "script/model/model.h"

#define ORIGIN_LIMIT 48

/* An offset, plus a cell and a term, either of which may be absent. A map's entry may be in the
 * cell's place. */
struct origin {
	struct cell *cell;
	struct term term;
	const struct node *entry;
	uint64_t entry_scale;	    /* what that is multiplied by */
	const struct origins *keys; /* of the entry, one for each */
	size_t part;		    /* if it is an element of the entry's tuple: which, from 1 */
	uint64_t offset;
};

/* All that a value can be. With an obstacle, it can also be anything else. */
struct origins {
	struct origin *items; /* these three are a vector */
	size_t count, capacity;
	const char *obstacle;	     /* why the kernel cannot work it out; or NULL */
	const struct origins *parts; /* of a tuple; or NULL */
	size_t part_count;
};

extern const struct origins origins_computed, origins_looping, origins_zero;

static inline bool origin_is_constant(const struct origin *origin)
{
	return !origin->cell && !origin->term.cell && !origin->entry;
}

/* Whether a fetch can take its offset. */
static inline bool origin_is_near(const struct origin *origin)
{
	return origin->offset == (uint64_t)(int32_t)origin->offset;
}

/* Whether it is a map's entry with at most a constant added. */
static inline bool origin_is_entry(const struct origin *origin)
{
	return origin->entry && origin->entry_scale == 1 && !origin->term.cell;
}

/* The cell of a term that is all of one; or NULL. */
struct cell *term_whole_cell(const struct term *term);
/* If it has a cell and no term, makes the cell its term. */
void origin_term_make(struct origin *origin);

const struct origins *origins_of(struct arena *arena, struct origin origin);
const struct origins *origins_tuple(struct arena *arena, const struct origins *parts, size_t count);
void origins_add(struct arena *arena, struct origins *origins, struct origin origin);
const struct origins *origins_either(struct arena *arena, const struct origins *a,
				     const struct origins *b);
/* The result of the node's operator. */
const struct origins *origins_apply(struct arena *arena, const struct node *node,
				    const struct origins *left, const struct origins *right);
const struct origins *origins_cast(struct arena *arena, const struct origins *origins,
				   unsigned int bits, bool is_signed);
/* An unsigned bitfield of a loaded word. */
const struct origins *origins_bitfield(struct arena *arena, const struct origins *origins,
				       unsigned int shift, unsigned int bits);
/* An element of a tuple. */
const struct origins *origins_part(struct arena *arena, const struct origins *tuple, size_t index);
/* The one origin that it can have; or NULL. */
const struct origin *origins_sole(const struct origins *origins);
/* Whether it can only be one number. */
bool origins_number(const struct origins *origins, uint64_t *number);
/* The cell that a value is, if it is all the bits of one; or NULL. */
struct cell *origins_key(const struct origins *origins);
