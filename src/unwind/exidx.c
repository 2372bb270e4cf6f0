/*
 * The unwind tables of 32-bit ARM. .ARM.exidx has two words for each function, in order: where it
 * starts, and a small program, or where that is in .ARM.extab. The program undoes the prologue:
 *
 *   97       sp = r7
 *   01       sp += 8
 *   84 08    pop r7 and lr          so r7 is at r7+8, lr at r7+12, and the CFA is r7+16
 */
#include <dwarf.h>

#include "ftctl/base/number.h"
#include "tables.h"

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define IS_COMPACT 0x80000000
#define SP 13
#define LR 14
#define PC 15
#define FINISH 0xb0

struct program {
	struct cursor words; /* that follow `word` */
	uint32_t word;
	unsigned int bytes_left; /* in all; they are taken from the top of each word */
};

struct undoer {
	struct arena *arena;
	struct unwind_row *row;
	unsigned int base; /* the stack pointer is this register, plus the offset */
	uint64_t offset;
	uint32_t popped;
};

static uint64_t relative_address(uint64_t place, uint32_t word)
{
	return place + number_extend(word, 31, true);
}

static unsigned int byte_take(struct program *program)
{
	if (!program->bytes_left)
		return FINISH;
	if (program->bytes_left-- % 4 == 0)
		program->word = cursor_number(&program->words, 4);
	return program->word >> program->bytes_left % 4 * 8 & 0xff;
}

static expression stack_pointer(const struct undoer *undoer)
{
	expression sum = { 0 };

	vector_push(undoer->arena, &sum,
		    (struct operation){ DW_OP_bregx, { undoer->base, undoer->offset } });
	return sum;
}

static void registers_pop(struct undoer *undoer, uint32_t mask)
{
	for (unsigned int column = 0; column <= PC; column++) {
		expression value;

		if (!(mask >> column & 1))
			continue;
		value = stack_pointer(undoer);
		vector_push(undoer->arena, &value, (struct operation){ DW_OP_deref });
		if (column == SP)
			undoer->row->cfa = value;
		else
			vector_push(undoer->arena, &undoer->row->rules,
				    (struct register_rule){ column, value });
		undoer->offset += 4;
	}
	undoer->popped |= mask;
}

static uint64_t leb128_take(struct program *program)
{
	uint64_t value = 0;

	for (unsigned int shift = 0, byte = 0x80; byte & 0x80 && shift < 35; shift += 7) {
		byte = byte_take(program);
		value |= (uint64_t)(byte & 0x7f) << shift;
	}
	return value;
}

/* False for an instruction that refuses, or that no compiler for armhf writes. */
static bool instruction_run(struct undoer *undoer, struct program *program, unsigned int code)
{
	uint64_t amount = (code & 0x3f) * 4 + 4;
	uint32_t mask;

	if (code < 0x80) {
		undoer->offset += code < 0x40 ? amount : -amount;
	} else if (code < 0x90) {
		mask = (code & 0xf) << 12 | byte_take(program) << 4;
		registers_pop(undoer, mask);
		return mask != 0;
	} else if (code < 0xa0) {
		undoer->base = code & 0xf;
		undoer->offset = 0;
		return !(undoer->popped >> undoer->base & 1);
	} else if (code < 0xb0) {
		registers_pop(undoer, ((2U << (code & 7)) - 1) << 4 | (code >> 3 & 1) << LR);
	} else if (code == 0xb1) {
		registers_pop(undoer, byte_take(program) & 0xf);
	} else if (code == 0xb2) {
		undoer->offset += 0x204 + 4 * leb128_take(program);
	} else if (code == 0xb3 || code == 0xc8 || code == 0xc9) { /* floats */
		undoer->offset += (byte_take(program) & 0xf) * 8 + (code == 0xb3 ? 12 : 8);
	} else if ((code & 0xf8) == 0xb8 || (code & 0xf8) == 0xd0) {
		undoer->offset += (code & 7) * 8 + (code < 0xc0 ? 12 : 8);
	} else {
		return false;
	}
	return true;
}

/* In .ARM.extab, a first word that is not compact names the routine that runs handlers. */
static struct program program_find(const struct elf_file *elf, uint64_t place, uint32_t word)
{
	struct cursor words = { 0 };
	unsigned int more;
	GElf_Shdr header;

	if (!(word & IS_COMPACT) && elf_section(elf, ".ARM.extab", &header)) {
		words = elf_section_bytes(elf, ".ARM.extab");
		cursor_take(&words,
			    MIN(relative_address(place, word) - header.sh_addr, words.left));
		word = cursor_number(&words, 4);
	}
	if (word >> 24 == 0x80)
		return (struct program){ words, word, 3 };
	more = word >> 16 & 0xff;
	if (word & IS_COMPACT)
		return (struct program){ words, word, 2 + 4 * more };
	word = cursor_number(&words, 4);
	return (struct program){ words, word, 3 + 4 * (word >> 24) };
}

/* The last entry that does not start past the address. */
static bool entry_find(const struct elf_file *elf, uint64_t address, struct program *program)
{
	struct cursor table = elf_section_bytes(elf, ".ARM.exidx");
	GElf_Shdr header;
	size_t after;
	uint32_t word;

	if (!elf_section(elf, ".ARM.exidx", &header))
		return false;
	after = bisect(i, table.left / ENTRY_SIZE,
		       relative_address(header.sh_addr + i * ENTRY_SIZE,
					bytes_number(table.at + i * ENTRY_SIZE, 4)) <= address);
	if (!after)
		return false;
	word = bytes_number(table.at + after * ENTRY_SIZE - 4, 4);
	*program = program_find(elf, header.sh_addr + after * ENTRY_SIZE - 4, word);
	return word != CANNOT_UNWIND;
}

const struct unwind_row *exidx_row_make(const struct elf_file *elf, uint64_t address)
{
	struct undoer undoer = { elf->arena, .base = SP };
	struct program program;

	if (elf->arch != &arch_armhf || !entry_find(elf, address, &program))
		return NULL;
	undoer.row = arena_init(elf->arena, struct unwind_row, .holds_only_at_calls = true);
	for (unsigned int code; (code = byte_take(&program)) != FINISH;)
		if (!instruction_run(&undoer, &program, code))
			return NULL;
	if (!undoer.row->cfa.count)
		undoer.row->cfa = stack_pointer(&undoer);
	undoer.row->is_signal_frame = undoer.popped >> PC & 1;
	undoer.row->return_column = undoer.row->is_signal_frame ? PC : LR;
	return program.words.failed ? NULL : undoer.row;
}
