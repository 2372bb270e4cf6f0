/* A value's whereabouts and type, and the C operators that lead from one value to another. */
#pragma once

#include "ftctl/base/fetch.h"
#include "ftctl/types/type.h"

struct place {
	struct fetch fetch;
	const struct type *type; /* NULL if it is not known */
	/* Some bits only: counted from the fetched address, or within the fetched register. */
	unsigned int bit_offset;
	unsigned int bit_size;
	/* The pointers met from here on lead to user memory, though the probe is the kernel's. */
	bool points_to_user;
	/* Why it cannot be read, or NULL. Such a place keeps its type, so paths are still checked.
	 */
	const char *unavailable;
};

struct variable {
	const char *name;
	struct place place;
	bool by_name_only; /* a probe with no field list leaves it out */
};

typedef VECTOR(struct variable) variable_list;

struct place place_unavailable(const struct type *type, const char *reason);

/* Each moves the place, or leaves it unspecified on failure. */

/* Both "->" and ".": a pointer is followed first. Anonymous members are searched too. */
struct error *place_member(struct arena *arena, struct place *place, const char *name);
/* "[index]", on an array or a pointer; index 0 is also "*". */
struct error *place_element(struct arena *arena, struct place *place, int64_t index);
/* The memory at `offset` from the address that the place holds, with no type. */
struct error *place_follow(struct arena *arena, struct place *place, int64_t offset, bool user);
/* Enters a struct that only wraps one value, such as atomic_t; else leaves the place alone. */
void place_unwrap(struct arena *arena, struct place *place);

/* A struct's or union's member, with its offset from the start of that. */
struct error *type_member_find(struct arena *arena, const struct type *type, const char *name,
			       struct member *member);
/* The names that place_member() accepts for a struct or union. */
string_list type_member_names(struct arena *arena, const struct type *type);
