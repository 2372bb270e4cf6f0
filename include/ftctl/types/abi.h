/* The C calling convention: where a function's parameters are as it is entered. */
#pragma once

#include "ftctl/symbols/arch.h"
#include "ftctl/types/place.h"

struct abi_slot {
	unsigned int number;	 /* the N of $argN, or 0 */
	const char *unavailable; /* why it has none */
	bool is_indirect;	 /* the argument is the address of the parameter */
	bool is_on_stack;	 /* this can be certain where the number is not */
	unsigned int second;	 /* in registers: the argument with its bytes from 8 on, or 0 */
	bool is_spread;		 /* or else: each further word is the next argument */
	unsigned int integer_offset,
		integer_size; /* or: it has only these bytes, and the rest is a float */
};

/* One slot for each parameter. A slot is given only where it is certain. */
struct abi_slot *abi_slots(struct arena *arena, const struct arch *arch,
			   const struct function *function);

/* Integer argument `number`, from 1, of a function in a user program. */
struct place abi_user_argument(struct arena *arena, const struct arch *arch, unsigned int number);
/* All of a parameter of such a function. There are no pieces if its place is not certain. */
piece_list abi_user_pieces(struct arena *arena, const struct arch *arch,
			   const struct abi_slot *slot, uint64_t size);
/* Integer argument `number` of a function of the kernel. */
struct place abi_kernel_argument(struct arena *arena, const struct arch *arch, unsigned int number);
/* A parameter of such a function. */
struct place abi_kernel_parameter(struct arena *arena, const struct arch *arch,
				  const struct abi_slot *slot, const struct type *type);
/* Where a parameter is, given the argument that its slot names. The place has no type. */
struct place abi_slot_place(struct arena *arena, const struct abi_slot *slot,
			    struct place argument);

/* What $retval holds for a function that returns `type`, which may be NULL for unknown. */
struct place abi_return_value(struct arena *arena, const struct type *type);
