/*
 * Where a value is and which type it has: a C lvalue. Each operator of a path such as
 * p->inner.items[2] leads from one place to the next. Only a pointer costs a read; the rest adds to
 * the offset. With p in %di, `inner` at byte 16, and in it `items`, a pointer to int, at byte 8:
 *
 *   p                    %di
 *   p->inner             +16(%di)
 *   p->inner.items       +24(%di)
 *   p->inner.items[2]    +8(+24(%di))
 */
#pragma once

#include "ftctl/base/fetch.h"
#include "ftctl/types/type.h"

/* Some bytes of a value that does not lie in one place, such as a struct in two registers. */
struct piece {
	uint64_t offset, size; /* within the value */
	struct fetch fetch;
	unsigned int shift;	 /* how many bytes of the fetched register come before them */
	const char *unavailable; /* why they cannot be read, or NULL */
};

typedef VECTOR(struct piece) piece_list;

struct place {
	struct fetch fetch;
	const struct type *type; /* NULL if it is not known */
	/* Some bits only: counted from the fetched address, or within the fetched register. */
	unsigned int bit_offset;
	unsigned int bit_size;
	/* The pointers met from here on lead to user memory, though the probe is the kernel's. */
	bool points_to_user;
	/* Why it cannot be read, or NULL. It keeps its type, so that paths are still checked. */
	const char *unavailable;
	/*
	 * If it has pieces, its members and elements are taken from those, even where the whole is
	 * unavailable. It starts at their bit `bit_offset`.
	 */
	piece_list pieces;
	const struct address_sum *sum; /* what SUM_ROOT stands for, if its fetch starts there */
};

#define SUM_ROOT "$_ftsum"

/* An address that no fetch can work out: base + index * scale. */
struct address_sum {
	struct fetch base;
	bool is_global; /* the base is the address of that fetch's memory, and not its value */
	struct place index;
	uint64_t scale;
};

struct variable {
	const char *name;
	struct place place;
	bool by_name_only; /* a probe with no field list leaves it out */
};

typedef VECTOR(struct variable) variable_list;

struct place place_unavailable(const struct type *type, const char *reason);
/* The pieces are in order, and may leave gaps. One that holds the whole value becomes its place. */
struct place place_of_pieces(struct arena *arena, const struct type *type, piece_list pieces);

/* For a number of 64 bits that is in two pieces, such as a pair of registers: the lower one first.
 */
bool place_halve(struct arena *arena, const struct place *place, struct fetch halves[2]);

/* Reasons that several readers give. They can be told by their address. */
extern const char reason_optimised_out[], reason_float_register[];

/* Each moves the place, or leaves it unspecified on failure. */

/* Both "->" and ".": a pointer is followed first. Anonymous members are searched too. */
struct error *place_member(struct arena *arena, struct place *place, const char *name);
/* "[index]", on an array or a pointer; index 0 is also "*". */
struct error *place_element(struct arena *arena, struct place *place, int64_t index);
/* The same with an index that is only known as the probe fires. */
struct error *place_element_at(struct arena *arena, struct place *place, const struct place *index);
/* The memory at `offset` from the address that the place holds, with no type. */
struct error *place_follow(struct arena *arena, struct place *place, int64_t offset, bool user);
/* Enters a struct that only wraps one value, such as atomic_t; else leaves the place alone. */
void place_unwrap(struct arena *arena, struct place *place);

/* A struct's or union's member, with its offset from the start of that. */
struct error *type_member_find(struct arena *arena, const struct type *type, const char *name,
			       struct member *member);
/* Its members, with those of anonymous parts in their place until `limit` have been visited. */
member_list type_members_flat(struct arena *arena, const struct type *type, size_t limit);
/* The names that place_member() accepts for a struct or union. */
string_list type_member_names(struct arena *arena, const struct type *type);
