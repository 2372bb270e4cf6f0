/*
 * Follows a function's first instructions, to learn where each byte that they move has come from.
 *
 * A probe at the entry fires before the prologue, but DWARF often knows a parameter only by the
 * frame slot that the prologue is yet to fill. The code says what will go there, in any language
 * and under any calling convention. For a parameter at DW_OP_fbreg -20, which is 12 bytes below
 * the stack pointer at the entry:
 *
 *   push %rbp                 %rsp is the entry's, less 8
 *   mov  %rsp,%rbp            and so is %rbp
 *   mov  %ecx,%eax            %eax holds bytes 0 to 3 of the entry's %rcx
 *   mov  %eax,-4(%rbp)        and so does the slot: the parameter is in %cx
 *
 * The run ends at a call, a jump, or an instruction that is not known. A conditional branch is not
 * taken. Whatever is computed, and not just moved, is unknown.
 */
#pragma once

#include "ftctl/symbols/elf_file.h"

#define WORD_BYTES 32
/* General registers have DWARF's numbers, and the vector registers follow. */
#define VECTOR_REGISTER 32
#define REGISTER_COUNT 64

enum origin_kind {
	ORIGIN_UNKNOWN,
	ORIGIN_CONSTANT, /* `offset` is the byte */
	ORIGIN_REGISTER, /* byte `offset` of `reg` */
	ORIGIN_FLOAT,	 /* it was in a vector register */
	ORIGIN_STACK,	 /* at `offset` from the stack pointer */
	ORIGIN_POINTED,	 /* at `offset` from the address in `reg` */
	ORIGIN_INDIRECT, /* at `offset` from the address that the stack has at `slot` */
	ORIGIN_ADDRESS,	 /* byte `slot` of the stack pointer plus `offset` */
};

/* Where one byte was as the function was entered. */
struct origin {
	uint8_t kind, reg;
	int32_t slot, offset;
};

/* What a register holds. */
struct word {
	struct origin bytes[WORD_BYTES];
};

struct stored_byte {
	int32_t offset; /* from the stack pointer at the entry */
	struct origin origin;
	bool is_pushed; /* a push saves a register or makes room, and fills no variable */
};

struct prologue {
	struct arena *arena;
	const struct arch *arch;
	uint64_t address; /* of the next instruction */
	struct cursor code;
	unsigned int steps;
	bool has_ended;
	/* Set by the caller, in code that is known to be a prologue: see prologue_call(). */
	bool is_before_body;
	bool has_called;
	uint64_t used; /* a bit for each x86-64 register whose value at the entry was worked on */
	unsigned int stack_pointer; /* its number */
	struct word registers[REGISTER_COUNT];
	VECTOR(struct stored_byte) stores; /* to the stack, in order */
};

/* Stands at the entry of the function with that address. */
struct prologue *prologue_new(struct arena *arena, const struct elf_file *elf, uint64_t entry);
/* Runs up to an address. False if the run ends before it, or has passed it. */
bool prologue_run(struct prologue *prologue, uint64_t until);

/* The byte at `offset` from an address, as it is now. */
struct origin prologue_byte(const struct prologue *prologue, const struct word *address,
			    int64_t offset);
/* What was first stored at an offset from the entry's stack pointer; NULL if nothing was. */
const struct origin *prologue_first_store(const struct prologue *prologue, int64_t offset);

/* Whether the code, taken for a ModRM byte, is memory at a distance from %rsp or %rbp: `base`. */
bool x86_64_displacement(struct cursor code, uint64_t base, int64_t *displacement);

/* For the decoders. Each takes one instruction from `code`, or returns false to end the run. */
bool x86_64_step(struct prologue *prologue);
bool arm64_step(struct prologue *prologue);
bool armhf_step(struct prologue *prologue);
bool riscv64_step(struct prologue *prologue);

/* Each says whether the run goes on after such an instruction. */
bool prologue_call(struct prologue *prologue);
bool prologue_branch(struct prologue *prologue, int64_t distance);

struct word prologue_load(const struct prologue *prologue, const struct word *address,
			  int64_t offset, unsigned int size);
void prologue_store(struct prologue *prologue, const struct word *address, int64_t offset,
		    const struct word *value, unsigned int size);

struct word word_constant(uint64_t value);
/* The entry's stack pointer plus an offset. */
struct word word_address(int64_t offset);
bool word_is_constant(const struct word *word, uint64_t *value);
bool word_is_address(const struct word *word, int64_t *offset);
/* Keeps `size` bytes. Those after them are 0, or unknown if they repeat a sign. */
struct word word_extend(struct word word, unsigned int size, bool is_signed);
/* Of the low `size` bytes: to the left by that many bits, or to the right if they are negative. */
struct word word_shift(const struct word *word, unsigned int size, int bits);
struct word word_add(const struct word *word, int64_t amount);
struct word word_and(const struct word *a, const struct word *b);
struct word word_or(const struct word *a, const struct word *b);
