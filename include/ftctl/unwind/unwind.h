/*
 * Finds the callers on a program's stack, from its registers and a copy of the stack.
 *
 * A file's unwind tables have a row for each instruction. It says how to compute the caller's stack
 * pointer, the CFA, and where the caller's other registers are. With sp at 0x7f00:
 *
 *   pc in   row                                 gives
 *   leaf    CFA = sp+8, pc at CFA-8             sp = 0x7f08, pc = the word at 0x7f00
 *   work    CFA = sp+48, pc at CFA-8, bx at ... sp = 0x7f38, pc = the word at 0x7f30
 *   _start  pc is undefined                     the end: the stack is whole
 *
 * Code without tables is left by its frame pointer. The walk stops where it would have to guess.
 */
#pragma once

#include "ftctl/symbols/elf_file.h"

#define UNWOUND_FRAME_LIMIT 1024

/* Some bytes of a stack. */
struct stack_piece {
	uint64_t address;
	struct cursor bytes;
};

struct stack_copy {
	const struct arch *arch;
	const char *registers; /* a struct pt_regs */
	const struct stack_piece *pieces;
	size_t piece_count;
};

struct unwind_tables;

/* They are read on first need, and last as long as the file. It may have none. */
struct unwind_tables *unwind_tables_new(struct elf_file *elf);

/* An address in a program's code. Code that is in no readable file has neither pointer. */
struct code_place {
	struct elf_file *elf;
	struct unwind_tables *tables;
	uint64_t address; /* at link time */
};

/* The start of the function there, by its tables; or 0. */
uint64_t unwind_function_start(const struct code_place *place, bool follows_call);

struct code_map {
	/* False if no code is known to be mapped there. */
	bool (*find)(struct code_map *self, uint64_t address, struct code_place *place);
};

struct unwound_frame {
	uint64_t address;
	bool follows_call; /* so it may be just past the end of its function */
};

/* The innermost frame comes first. A task that has no program has none, and is not cut. */
struct unwound {
	struct unwound_frame frames[UNWOUND_FRAME_LIMIT];
	size_t count;
	bool is_cut;
};

void stack_unwind(const struct stack_copy *copy, struct code_map *code, struct unwound *result);
