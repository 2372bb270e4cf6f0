/*
 * A uprobe's return goes back to the caller's address, but always as ARM code. So it matters who
 * calls a function. Only its direct calls can be seen, and one that jumps there lends its own.
 */
#include "ftctl/base/number.h"
#include "ftctl/symbols/elf_code.h"
#include "ftctl/symbols/elf_symbols.h"

#define JUMP_CHAIN_LIMIT 3

/* Where a blx of Thumb at that address leads; or 0. */
static uint64_t blx_target(const struct elf_file *elf, uint64_t address)
{
	uint32_t first, second, sign, distance;
	uint64_t offset;

	if (error_drop(elf_code_offset(elf, address, &offset)) || offset + 4 > elf->size)
		return 0;
	first = bytes_number(elf->image + offset, 2);
	second = bytes_number(elf->image + offset + 2, 2);
	if ((first & 0xf800) != 0xf000 || (second & 0xd001) != 0xc000)
		return 0;
	sign = first >> 10 & 1;
	distance = sign << 24 | ((second >> 13 & 1) == sign) << 23 |
		   ((second >> 11 & 1) == sign) << 22 | (first & 0x3ff) << 12 |
		   (second & 0x7fe) << 1;
	return (address + 4) / 4 * 4 + number_extend(distance, 25, true);
}

static bool may_return_to_thumb(struct elf_file *elf, uint64_t address, int depth)
{
	bool is_called = false;

	vector_each(caller, elf_symbols(elf)) {
		if (!symbol_is_code(caller) || caller->address == address)
			continue;
		for (uint64_t done = 0; done < MIN(caller->size, elf->size);
		     done += caller->is_thumb ? 2 : 4) {
			uint64_t at = caller->address + done;
			struct instruction instruction = { 0 };

			if (!caller->is_thumb)
				instruction = elf_instruction_at(elf, at);
			else if (blx_target(elf, at) == address)
				return true;
			if (instruction.kind <= INSTRUCTION_END ||
			    at + instruction.distance != address)
				continue;
			if (instruction.kind != INSTRUCTION_CALL &&
			    (depth == JUMP_CHAIN_LIMIT ||
			     may_return_to_thumb(elf, caller->address, depth + 1)))
				return true;
			is_called = true;
		}
	}
	return !is_called;
}

/* A program that starts in ARM code is of a system that is built without Thumb. */
bool elf_may_run_thumb(struct elf_file *elf)
{
	GElf_Ehdr header;

	return elf->arch->has_thumb && gelf_getehdr(elf->handle, &header) &&
	       (header.e_entry % 2 || !header.e_entry ||
		vector_any(symbol, elf_symbols(elf), symbol->is_thumb));
}

bool elf_may_return_to_thumb(struct elf_file *elf, uint64_t address)
{
	return elf_may_run_thumb(elf) && may_return_to_thumb(elf, address, 0);
}
