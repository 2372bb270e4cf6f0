#include "ftctl/symbols/elf_code.h"

#include "ftctl/base/map.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"

/* The instructions of Go's longest stack check, and of saving all arguments before the call. */
#define GO_CHECK_LIMIT 8
#define GO_SPILL_LIMIT 40

struct instruction elf_instruction_at(const struct elf_file *elf, uint64_t address)
{
	uint64_t offset;

	if (error_drop(elf_code_offset(elf, address, &offset)) || offset >= elf->size ||
	    elf_code_kind((struct elf_file *)elf, address) != CODE_PLAIN)
		return (struct instruction){ 0 };
	return elf->arch->instruction_decode((const unsigned char *)elf->image + offset,
					     elf->size - offset);
}

bool elf_code_jumps_to(const struct elf_file *elf, uint64_t start, uint64_t end, uint64_t target)
{
	for (uint64_t at = start; at < end;) {
		struct instruction instruction = elf_instruction_at(elf, at);

		if (!instruction.size)
			return false;
		if ((instruction.kind == INSTRUCTION_JUMP ||
		     instruction.kind == INSTRUCTION_BRANCH) &&
		    at + instruction.distance == target)
			return true;
		at += instruction.size;
	}
	return false;
}

void elf_successors_add(struct arena *arena, const struct elf_file *elf, uint64_t address,
			address_list *list)
{
	struct instruction instruction = elf_instruction_at(elf, address);

	if (!instruction.size || instruction.kind == INSTRUCTION_END)
		return;
	if (instruction.kind != INSTRUCTION_JUMP)
		vector_push(arena, list, address + instruction.size);
	if (instruction.kind == INSTRUCTION_JUMP || instruction.kind == INSTRUCTION_BRANCH)
		vector_push(arena, list, address + instruction.distance);
}

address_list elf_code_walk(struct arena *arena, const struct elf_file *elf, uint64_t entry,
			   uint64_t end)
{
	address_list pending = { 0 }, order = { 0 };
	struct map seen = { 0 };

	vector_push(arena, &pending, entry);
	for (size_t i = 0; i < pending.count; i++) {
		uint64_t at = pending.items[i];

		if (at < entry || at >= end || map_get_number(&seen, at))
			continue;
		map_put_number(arena, &seen, at, elf);
		vector_push(arena, &order, at);
		elf_successors_add(arena, elf, at, &pending);
	}
	return order;
}

/* Whether the code there runs straight to a call of runtime.morestack. */
static bool grows_stack(struct elf_file *elf, uint64_t at)
{
	for (int i = 0; i < GO_SPILL_LIMIT; i++) {
		struct instruction instruction = elf_instruction_at(elf, at);

		if (instruction.kind != INSTRUCTION_OTHER) {
			const struct elf_symbol *callee =
				elf_function_at(elf, at + instruction.distance);

			return instruction.kind == INSTRUCTION_CALL && callee &&
			       text_after(callee->name, "runtime.morestack");
		}
		at += instruction.size;
	}
	return false;
}

uint64_t elf_go_check_end(struct elf_file *elf, uint64_t entry)
{
	uint64_t at = entry, end = entry;

	for (int i = 0; i < GO_CHECK_LIMIT; i++) {
		struct instruction instruction = elf_instruction_at(elf, at);

		if (instruction.kind == INSTRUCTION_BRANCH &&
		    grows_stack(elf, at + instruction.distance))
			end = at + instruction.size;
		else if (instruction.kind != INSTRUCTION_OTHER)
			break;
		at += instruction.size;
	}
	return end;
}

uint64_t elf_floats_end(const struct elf_file *elf, uint64_t address)
{
	for (struct instruction at; (at = elf_instruction_at(elf, address)).changes_only_floats;)
		address += at.size;
	return address;
}
