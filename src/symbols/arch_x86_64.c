#include <ctype.h>
#include <elf.h>

#include "arch_x86_64_decode.h"
#include "ftctl/base/cursor.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"

/* The kernel's name for a register, then the assembler's for 64, 32, 16, 8 and high 8 bits. */
static const char *const registers[][6] = {
	{ "%ax", "rax", "eax", "ax", "al", "ah" }, { "%bx", "rbx", "ebx", "bx", "bl", "bh" },
	{ "%cx", "rcx", "ecx", "cx", "cl", "ch" }, { "%dx", "rdx", "edx", "dx", "dl", "dh" },
	{ "%si", "rsi", "esi", "si", "sil" },	   { "%di", "rdi", "edi", "di", "dil" },
	{ "%bp", "rbp", "ebp", "bp", "bpl" },	   { "%sp", "rsp", "esp", "sp", "spl" },
	{ "%r8", "r8", "r8d", "r8w", "r8b" },	   { "%r9", "r9", "r9d", "r9w", "r9b" },
	{ "%r10", "r10", "r10d", "r10w", "r10b" }, { "%r11", "r11", "r11d", "r11w", "r11b" },
	{ "%r12", "r12", "r12d", "r12w", "r12b" }, { "%r13", "r13", "r13d", "r13w", "r13b" },
	{ "%r14", "r14", "r14d", "r14w", "r14b" }, { "%r15", "r15", "r15d", "r15w", "r15b" },
};

static const char unknown_form[] = "ftctl does not know this operand's form";

static struct operand register_parse(const char *name)
{
	static const unsigned int widths[] = { 0, 64, 32, 16, 8, 8 };

	for (size_t i = 0; i < ARRAY_COUNT(registers); i++)
		for (size_t j = 1; j < ARRAY_COUNT(widths) && registers[i][j]; j++)
			if (*name && name[0] == registers[i][j][0] &&
			    name[1] == registers[i][j][1] && text_equal(name, registers[i][j]))
				return (struct operand){ .kind = OPERAND_REGISTER,
							 .base = registers[i][0],
							 .width = widths[j],
							 .shift = j == 5 ? 8 : 0 };
	if (text_after(name, "xmm") || text_after(name, "st"))
		return operand_unavailable("tracefs cannot read floating-point registers");
	return operand_unavailable(unknown_form);
}

/* Adds up numbers and at most one symbol: "-36", "40+stats", "stats+8". */
static bool sum_parse(struct arena *arena, const char *text, struct operand *operand)
{
	while (*text) {
		const char *term = text_skip(text, "+");
		size_t length = strcspn(term, "+-");
		int64_t number;

		if (number_scan(&text, &number)) {
			operand->value = (int64_t)((uint64_t)operand->value + (uint64_t)number);
			if (*text && *text != '+' && *text != '-')
				return false;
			continue;
		}
		if (!length || operand->symbol || isdigit((unsigned char)*term))
			return false;
		operand->symbol = arena_strndup(arena, term, length);
		text = term + length;
	}
	return true;
}

static struct operand memory_parse(struct arena *arena, const char *text)
{
	struct operand operand = { .kind = OPERAND_MEMORY }, base;
	const char *open = strchrnul(text, '(');
	const char *inside = *open ? text_before(arena, open + 1, ")") : NULL;

	if (!sum_parse(arena, arena_strndup(arena, text, open - text), &operand))
		return operand_unavailable(unknown_form);
	if (inside && strchr(inside, ',')) /* 12(%rdi,%rsi,4) */
		return operand_unavailable("tracefs cannot add a scaled index to an address");
	if (!*open || (inside && text_equal(inside, "%rip"))) /* stats, 40+stats(%rip) */
		return operand.symbol ? operand : operand_unavailable(unknown_form);
	if (!inside || *inside != '%')
		return operand_unavailable(unknown_form);
	base = register_parse(inside + 1); /* -36(%rbp) */
	if (base.width != 64)
		return operand_unavailable(unknown_form);
	operand.base = base.base;
	return operand;
}

static struct operand operand_parse(struct arena *arena, const char *text)
{
	struct operand operand = { .kind = OPERAND_CONSTANT };

	if (text_after(text, "%fs:") || text_after(text, "%gs:")) /* %fs:depth@tpoff */
		return operand_unavailable("tracefs cannot read thread-local variables");
	if (strchr(text, '@')) /* stats@GOTPCREL(%rip) */
		return operand_unavailable("it is read through a slot that only the linker knows");
	if (strchr(text, '[') ||
	    (isalpha((unsigned char)*text) &&
	     register_parse(text).kind == OPERAND_REGISTER)) /* DWORD PTR [rdi] */
		return operand_unavailable("it is in Intel syntax: build without -masm=intel");
	if (*text == '%') /* %eax */
		return register_parse(text + 1);
	if (*text != '$')
		return memory_parse(arena, text);
	if (!text[1] || !sum_parse(arena, text + 1, &operand)) /* $-1, $stats */
		return operand_unavailable(unknown_form);
	return operand;
}

static const char *register_spell(const char *name)
{
	return text_equal(name, "%rip") || text_equal(name, "%pc") ? "%ip" : name;
}

/* 90; or 0f 1f with an operand, which in the longest forms has the prefixes 66 and 2e. */
static bool is_nop(const unsigned char *code, size_t size)
{
	size_t prefixes = 0;

	if (size >= 1 && code[0] == 0x90)
		return true;
	while (prefixes < MIN(size, 2) && (code[prefixes] == 0x66 || code[prefixes] == 0x2e))
		prefixes++;
	return size >= prefixes + 5 && code[prefixes] == 0x0f && code[prefixes + 1] == 0x1f;
}

static const char *const arguments[] = { "%di", "%si", "%dx", "%cx", "%r8", "%r9" };
static const char *const preserved_registers[] = { "%bx", "%bp", "%r12" };
static const char *const go_arguments[] = { "%ax", "%bx", "%cx",  "%di", "%si",
					    "%r8", "%r9", "%r10", "%r11" };
static const char *const dwarf_registers[] = { "%ax",  "%dx",  "%cx",  "%bx", "%si",  "%di",
					       "%bp",  "%sp",  "%r8",  "%r9", "%r10", "%r11",
					       "%r12", "%r13", "%r14", "%r15" };
static const char *const trap_frames[] = { "do_int3", "exc_int3", "asm_exc_int3", NULL };
static const char *const interrupt_entries[] = { "asm_sysvec_*", "asm_common_interrupt",
						 "*asm_exc_xen_hypervisor_callback", NULL };

/* e8 and a distance; or ff, a byte with 2 in its middle bits, and 0, 1, 2, 4 or 5 bytes more. */
static bool ends_in_call(const unsigned char *code)
{
	static const int lengths[] = { 2, 3, 4, 6, 7 };
	const unsigned char *end = code + CALL_SIZE_MAX;

	for (size_t i = 0; i < ARRAY_COUNT(lengths); i++)
		if (end[-lengths[i]] == 0xff && (end[1 - lengths[i]] & 0x38) == 0x10)
			return true;
	return end[-5] == 0xe8;
}

/* [endbr64] [bnd] jmp *DISTANCE(%rip), at a multiple of 8. */
static struct plt_jump plt_jump_decode(const unsigned char *code, uint64_t address)
{
	unsigned int at = bytes_number(code, 4) == 0xfa1e0ff3 ? 4 : 0;

	at += code[at] == 0xf2;
	if (address % 8 || code[at] != 0xff || code[at + 1] != 0x25)
		return (struct plt_jump){ 0 };
	return (struct plt_jump){
		at + 6, address + at + 6 + number_extend(bytes_number(code + at + 2, 4), 32, true)
	};
}

static const unsigned char saved_registers[] = { 10, 12, 11, 5, 13, 14, 4, 19,
						 9,  8,	 7,  6, 3,  2,	1, 0 };

static const struct arch_unwinding unwinding = {
	.saved_words = 21,
	.saved_pc = 16,
	.saved_mode = 17, /* cs */
	.saved_registers = saved_registers,
	.mode_mask = 0xffff,
	.user_mode = 0x33,
	.thread_pointer = "thread.fsbase",
	.kernel_stack_size = 16384,
	.kernel_stack_padding = 16,
	.stack_pointer = 7,
	.frame_pointer = 6,
	.address_mask = UINT64_MAX,
	.ends_in_call = ends_in_call,
};

const struct arch arch_x86_64 = {
	.name = "x86-64",
	.machines = "x86_64 i?86",
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.library_folders = "/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu",
	.arguments = { arguments, ARRAY_COUNT(arguments) },
	.go_arguments = { go_arguments, ARRAY_COUNT(go_arguments) },
	.dwarf_registers = { dwarf_registers, ARRAY_COUNT(dwarf_registers) },
	.stack_pointer = "%sp",
	.frame_pointer = "%bp",
	.instruction_pointer = "%ip",
	.return_address = "$stack0",
	.stack_argument_start = 8,
	.large_structs_on_stack = true,
	.kernel_reads_stack_arguments = true,
	.syscall_prefix = "__x64_sys_",
	.syscall_offsets = { 112, 104, 96, 56, 72, 64 },
	.syscall_number_offset = 120,
	.preserved_registers = { preserved_registers, ARRAY_COUNT(preserved_registers) },
	.trap_frames = trap_frames,
	.interrupt_entries = interrupt_entries,
	.unwinding = &unwinding,
	.register_spell = register_spell,
	.is_nop = is_nop,
	.instruction_decode = x86_64_decode,
	.plt_jump_decode = plt_jump_decode,
	.operand_parse = operand_parse,
};
