/* What a file's instructions say about a place for a probe. Addresses are those of the link. */
#pragma once

#include "ftctl/symbols/elf_file.h"

typedef VECTOR(uint64_t) address_list;

/* Its size is 0 if there is none, or only one of Thumb. */
struct instruction elf_instruction_at(const struct elf_file *elf, uint64_t address);
/* Adds where the instruction there may lead. A call leads to what follows it. */
void elf_successors_add(struct arena *arena, const struct elf_file *elf, uint64_t address,
			address_list *list);
/* Whether an instruction from `start` to `end` jumps to `target`. A call is no jump. */
bool elf_code_jumps_to(const struct elf_file *elf, uint64_t start, uint64_t end, uint64_t target);
/*
 * The instructions that a function's entry leads to before `end`, nearest first: so one comes after
 * all those that it cannot be reached without. What only a jump table leads to is missing.
 */
address_list elf_code_walk(struct arena *arena, const struct elf_file *elf, uint64_t entry,
			   uint64_t end);
/*
 * A Go function first checks its stack, and starts again if that has to grow. Returns the address
 * after the check, where the arguments and the stack are as at the entry; or else the entry.
 */
uint64_t elf_go_check_end(struct elf_file *elf, uint64_t entry);

/* On armhf uprobes take no instruction of the floating-point unit. Returns the address after those.
 */
uint64_t elf_floats_end(const struct elf_file *elf, uint64_t address);
/* Whether Thumb code may run in a process that has the file. */
bool elf_may_run_thumb(struct elf_file *elf);
/* Whether Thumb code calls the function there, or else none of the file's ARM code does. */
bool elf_may_return_to_thumb(struct elf_file *elf, uint64_t address);
