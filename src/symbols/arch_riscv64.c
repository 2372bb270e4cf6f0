#include <elf.h>

#include "ftctl/base/bits.h"
#include "ftctl/base/cursor.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"

#define RA 1

/* The kernel has no name for x0, which is always 0. */
static const char *const registers[] = {
	"\\0", "%ra", "%sp", "%gp", "%tp",  "%t0",  "%t1", "%t2", "%s0", "%s1", "%a0",
	"%a1", "%a2", "%a3", "%a4", "%a5",  "%a6",  "%a7", "%s2", "%s3", "%s4", "%s5",
	"%s6", "%s7", "%s8", "%s9", "%s10", "%s11", "%t3", "%t4", "%t5", "%t6",
};

static const char unknown_form[] = "ftctl does not know this operand's form";

static struct operand register_parse(const char *name)
{
	uint64_t number = 0;

	if (text_equal(name, "zero") || text_equal(name, "x0"))
		return (struct operand){ .kind = OPERAND_CONSTANT };
	if (text_equal(name, "fp"))
		name = "s0";
	if (*name == 'f')
		return operand_unavailable("tracefs cannot read floating-point registers");
	if (*name == 'x')
		number_parse(name + 1, &number);
	for (size_t i = 1; i < ARRAY_COUNT(registers); i++)
		if (number == i || text_equal(name, registers[i] + 1))
			return (struct operand){ OPERAND_REGISTER, registers[i], .width = 64 };
	return operand_unavailable(unknown_form);
}

static struct operand operand_parse(struct arena *arena, const char *text)
{
	struct operand operand = { .kind = OPERAND_CONSTANT };
	int64_t offset = 0;

	if (number_parse_signed(text, &operand.value)) /* -1 */
		return operand;
	if (!strchr(text, '(')) /* a0 */
		return register_parse(text_skip(text, "%"));
	if (*text == '%') /* %lo(stats)(a5) */
		return operand_unavailable("a part of its address is known only to the linker");
	if ((*text != '(' && !number_scan(&text, &offset)) || *text != '(')
		return operand_unavailable(unknown_form);
	operand = register_parse(text_before(arena, text + 1, ")") ?: ""); /* -24(s0) */
	if (operand.kind != OPERAND_REGISTER)
		return operand_unavailable(unknown_form);
	operand.kind = OPERAND_MEMORY;
	operand.value = offset;
	return operand;
}

static const char *register_spell(const char *name)
{
	if (text_equal(name, "%pc"))
		return "%epc";
	return register_parse(text_skip(name, "%")).base ?: name;
}

static bool is_nop(const unsigned char *code, size_t size)
{
	return (size >= 2 && bytes_number(code, 2) == 0x0001) ||
	       (size >= 4 && bytes_number(code, 4) == 0x00000013);
}

static struct instruction compressed_decode(uint32_t word)
{
	if ((word & 0xe003) == 0xa001) /* c.j */
		return (struct instruction){ 2, INSTRUCTION_JUMP,
					     bits_gather(word, 12, "lejikghdcbf", true) };
	if ((word & 0xc003) == 0xc001) /* c.beqz, c.bnez */
		return (struct instruction){ 2, INSTRUCTION_BRANCH,
					     bits_gather(word, 12, "ied...hgcbf", true) };
	if ((word & 0xf07f) == 0x8002 || word == 0x9002) /* c.jr, c.ebreak */
		return (struct instruction){ 2, INSTRUCTION_END, .refuses_probe = word == 0x9002 };
	return (struct instruction){ word ? 2 : 0 };
}

static struct instruction instruction_decode(const unsigned char *code, size_t size)
{
	struct instruction instruction = { 4 };
	uint32_t word, opcode, result;

	if (size >= 2 && (*code & 3) != 3)
		return compressed_decode(bytes_number(code, 2));
	if (size < 4 || (*code & 0x1f) == 0x1f)
		return (struct instruction){ 0 };
	word = bytes_number(code, 4);
	opcode = word & 0x7f;
	result = word >> 7 & 31;
	/* Those of the system, fences, and lr and sc. */
	instruction.refuses_probe =
		opcode == 0x73 || opcode == 0x0f || (word & 0xf000007f) == 0x1000002f;
	if (opcode == 0x67 && !result) { /* jr */
		instruction.kind = INSTRUCTION_END;
	} else if (opcode == 0x6f) { /* jal */
		instruction.kind = result ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
		instruction.distance = bits_gather(word, 31, "ukjihgfedcbltsrqponm", true);
	} else if (opcode == 0x63) {
		instruction.kind = INSTRUCTION_BRANCH;
		instruction.distance = bits_gather(word, 31, "mkjihgf.............edcbl", true);
	}
	return instruction;
}

/* jal or jalr that sets ra; or c.jalr. */
static bool ends_in_call(const unsigned char *code)
{
	uint32_t word = bytes_number(code + CALL_SIZE_MAX - 4, 4);

	return (word & 0xff7) == (RA << 7 | 0x67) || (word >> 16 & 0xf07f) == 0x9002;
}

/* auipc t3, HIGH; ld t3, LOW(t3); jalr t1, t3 */
static struct plt_jump plt_jump_decode(const unsigned char *code, uint64_t address)
{
	uint32_t high = bytes_number(code, 4), load = bytes_number(code + 4, 4);

	if ((high & 0xfff) != 0xe17 || (load & 0xfffff) != 0xe3e03 ||
	    bytes_number(code + 8, 4) != 0x000e0367)
		return (struct plt_jump){ 0 };
	return (struct plt_jump){ 12, address + number_extend(high & 0xfffff000, 32, true) +
					      number_extend(load >> 20, 12, true) };
}

static const char *const go_arguments[] = {
	"%a0", "%a1", "%a2", "%a3", "%a4", "%a5", "%a6", "%a7",
	"%s0", "%s1", "%s2", "%s3", "%s4", "%s5", "%s6", "%s7"
};
static const char *const preserved_registers[] = { "%s1", "%s2", "%s3" };
static const char *const trap_frames[] = { "handle_break", "do_trap_break", "handle_exception",
					   "ret_from_exception", NULL };
static const char *const interrupt_entries[] = { "do_irq", NULL };
static const unsigned char saved_registers[] = { 0,  1,	 2,  3,	 4,  5,	 6,  7,	 8,  9,	 10,
						 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
						 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 };

static const struct arch_unwinding unwinding = {
	.saved_words = 36,
	.saved_pc = 0,
	.saved_mode = 32, /* status: it came from user mode, which has 64 bits */
	.saved_registers = saved_registers,
	.mode_mask = 0x300000100,
	.user_mode = 0x200000000,
	.kernel_stack_size = 16384,
	.stack_pointer = 2,
	.frame_pointer = 8,
	.frame_record_offset = -16,
	.link_register = RA,
	.address_mask = UINT64_MAX,
	.signal_return_code = 0x0000007308b00893, /* li a7, 139; ecall */
	.signal_registers_offset = 304,
	.ends_in_call = ends_in_call,
};

const struct arch arch_riscv64 = {
	.name = "riscv64",
	.machines = "riscv*",
	.elf_machine = EM_RISCV,
	.word_size = 8,
	.float_abi_mask = EF_RISCV_FLOAT_ABI,
	.float_abi = EF_RISCV_FLOAT_ABI_DOUBLE,
	.library_folders = "/lib/riscv64-linux-gnu:/usr/lib/riscv64-linux-gnu",
	.arguments = { registers + 10, 8 },
	.go_arguments = { go_arguments, ARRAY_COUNT(go_arguments) },
	.dwarf_registers = { registers, ARRAY_COUNT(registers) },
	.stack_pointer = "%sp",
	.frame_pointer = "%s0",
	.instruction_pointer = "%epc",
	.return_address = "%ra",
	.kprobes_are_nmis = true,
	.syscall_prefix = "__riscv_sys_",
	.syscall_offsets = { 280, 88, 96, 104, 112, 120 },
	.syscall_number_offset = 136,
	.preserved_registers = { preserved_registers, ARRAY_COUNT(preserved_registers) },
	.trap_frames = trap_frames,
	.interrupt_entries = interrupt_entries,
	.unwinding = &unwinding,
	.register_spell = register_spell,
	.is_nop = is_nop,
	.instruction_decode = instruction_decode,
	.plt_jump_decode = plt_jump_decode,
	.operand_parse = operand_parse,
};
