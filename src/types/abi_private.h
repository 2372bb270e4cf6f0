/* What the calling conventions share. Those of x86-64 and arm64 are in abi_slots.c. */
#pragma once

#include "ftctl/types/abi.h"

#define FLOAT_REGISTER_COUNT 8

extern const char reason_uncertain[];

/* What the scalars within a value come to. */
struct parts {
	enum passing passing;
	size_t visited, scalars;
	uint64_t integer_bytes, float_bytes; /* a bit for each of its first bytes */
	uint64_t float_size, widest;	     /* of the widest float, and of the widest scalar */
	bool has_integers, floats_differ, is_misaligned, is_overaligned;
	bool has_bitfield, has_pointer, has_union, has_empty;
};

struct parts parts_of(const struct type *type);
/* Whether it has only floats of one size, and no more than four. There may be gaps. */
bool parts_are_alike_floats(const struct type *type, const struct parts *parts);
uint64_t bytes_mask(uint64_t first, uint64_t count);

/* What the parameters so far have taken. */
struct allocator {
	const struct arch *arch;
	bool may_move_floats; /* as in struct function */
	unsigned int integers;
	unsigned int floats; /* on armhf, a bit for each register of 4 bytes */
	uint64_t stack_words;
	bool integers_unknown, floats_unknown, stack_unknown;
};

struct convention {
	/* Returns whether the result comes in the registers of integers. */
	bool (*result_assign)(struct allocator *state, const struct type *type);
	struct abi_slot (*slot_assign)(struct allocator *state, const struct type *type);
};

extern const struct convention convention_armhf, convention_riscv64;

bool abi_returns_integers(const struct arch *arch, const struct type *type);

/* Gives this parameter no place, and so none to those after it. */
struct abi_slot uncertain_assign(struct allocator *state);
/* The next words of the stack, from one whose number is a multiple of `alignment`. */
struct abi_slot aligned_stack_assign(struct allocator *state, uint64_t size,
				     unsigned int alignment);
/* The next registers for integers, of which one must be left; and for the rest, the stack. */
struct abi_slot spread_assign(struct allocator *state, uint64_t size);
