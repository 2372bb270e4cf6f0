#include <elf.h>

#include "ftctl/base/cursor.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"

static const char *const registers[] = {
	"%x0",	"%x1",	"%x2",	"%x3",	"%x4",	"%x5",	"%x6",	"%x7",	"%x8",	"%x9",	"%x10",
	"%x11", "%x12", "%x13", "%x14", "%x15", "%x16", "%x17", "%x18", "%x19", "%x20", "%x21",
	"%x22", "%x23", "%x24", "%x25", "%x26", "%x27", "%x28", "%x29", "%x30", "%sp",
};

static const char unknown_form[] = "ftctl does not know this operand's form";

static struct operand register_parse(const char *name)
{
	struct operand operand = { .kind = OPERAND_REGISTER, .width = *name == 'w' ? 32 : 64 };
	uint64_t number = 31;
	bool numbered = *name && number_parse(name + 1, &number);

	if (numbered && strchr("vqdshb", *name))
		return operand_unavailable("tracefs cannot read floating-point registers");
	if (text_equal(name, "xzr") || text_equal(name, "wzr"))
		return (struct operand){ .kind = OPERAND_CONSTANT };
	if (!text_equal(name, "sp") && !(numbered && strchr("xw", *name) && number < 31))
		return operand_unavailable(unknown_form);
	operand.base = registers[numbered ? number : 31];
	return operand;
}

static struct operand memory_parse(struct arena *arena, const char *text)
{
	string_list parts = text_split(arena, text_before(arena, text, "]") ?: "", ", #");
	struct operand operand;

	if (!parts.count)
		return operand_unavailable(unknown_form);
	operand = register_parse(parts.items[0]);
	if (operand.width != 64)
		return operand_unavailable(unknown_form);
	operand.kind = OPERAND_MEMORY;
	if (parts.count == 1) /* [x0] */
		return operand;
	if (parts.count == 2 && number_parse_signed(parts.items[1], &operand.value)) /* [sp, 12] */
		return operand;
	if (register_parse(parts.items[1]).kind == OPERAND_REGISTER) /* [x0, x1, lsl 2] */
		return operand_unavailable("tracefs cannot add a scaled index to an address");
	return operand_unavailable(unknown_form); /* [x0, #:lo12:stats] */
}

static struct operand operand_parse(struct arena *arena, const char *text)
{
	struct operand operand = { .kind = OPERAND_CONSTANT };

	if (*text == '[')
		return memory_parse(arena, text + 1);
	if (number_parse_signed(text_skip(text, "#"), &operand.value)) /* -1 */
		return operand;
	return register_parse(text_skip(text, "%")); /* x19 */
}

/* bpftrace counts from r0. */
static const char *register_spell(const char *name)
{
	const char *digits = text_after(name, "%r");
	uint64_t number;

	if (digits && number_parse(digits, &number) && number < 31)
		return registers[number];
	return text_equal(name, "%fp") ? "%x29" : name;
}

static bool is_nop(const unsigned char *code, size_t size)
{
	return size >= 4 && memcmp(code, "\x1f\x20\x03\xd5", 4) == 0;
}

static struct instruction instruction_decode(const unsigned char *code, size_t size)
{
	static const struct {
		uint32_t mask, value;
		enum instruction_kind kind;
		unsigned int shift, bits; /* of the distance, which counts instructions */
	} forms[] = {
		{ 0xfc000000, 0x14000000, INSTRUCTION_JUMP, 0, 26 },   /* b */
		{ 0xfc000000, 0x94000000, INSTRUCTION_CALL, 0, 26 },   /* bl */
		{ 0xff000000, 0x54000000, INSTRUCTION_BRANCH, 5, 19 }, /* b.ne */
		{ 0x7e000000, 0x34000000, INSTRUCTION_BRANCH, 5, 19 }, /* cbz, cbnz */
		{ 0x7e000000, 0x36000000, INSTRUCTION_BRANCH, 5, 14 }, /* tbz, tbnz */
	};
	struct instruction instruction = { 4 };
	uint32_t word;

	if (size < 4)
		return (struct instruction){ 0 };
	word = bytes_number(code, 4);
	instruction.refuses_probe = (word & 0x3f800000) == 0x08000000; /* ldxr, stxr */
	if ((word & 0xfe200000) == 0xd6000000)			       /* ret, br */
		instruction.kind = INSTRUCTION_END;
	for (size_t i = 0; i < ARRAY_COUNT(forms); i++) {
		if ((word & forms[i].mask) != forms[i].value)
			continue;
		instruction.kind = forms[i].kind;
		instruction.distance =
			4 * (int64_t)number_extend(word >> forms[i].shift, forms[i].bits, true);
	}
	return instruction;
}

static const char *const preserved_registers[] = { "%x19", "%x20", "%x21" };
static const char *const trap_frames[] = {
	"call_break_hook", "brk_handler", "do_debug_exception", "el1_dbg", "el1h_64_sync_handler",
	"el1h_64_sync",
	/* The way in, as 5.10 names it. */
	"el1_sync_handler", "el1_sync",
	/* Kernels after 6.12 give a breakpoint a way of its own. */
	"call_el1_break_hook", "do_el1_brk64", "el1_brk64", NULL
};
static const char *const interrupt_entries[] = { "el[01][ht]_64_[fi][ir]q", "el[01]_irq*", NULL };

/* bl; or blr, which may authenticate its target. */
static bool ends_in_call(const unsigned char *code)
{
	uint32_t instruction = bytes_number(code + CALL_SIZE_MAX - 4, 4);

	return (instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfefff000) == 0xd63f0000;
}

/* [bti c] adrp x16, PAGE; ldr x17, [x16, OFFSET]; add x16, x16, OFFSET; [autia1716] br x17 */
static struct plt_jump plt_jump_decode(const unsigned char *code, uint64_t address)
{
	unsigned int start = bytes_number(code, 4) == 0xd503245f ? 4 : 0, jump = start + 12;
	uint32_t adrp = bytes_number(code + start, 4), ldr = bytes_number(code + start + 4, 4);
	uint64_t pages = number_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21, true);

	if (bytes_number(code + jump, 4) == 0xd503219f)
		jump += 4;
	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211 ||
	    bytes_number(code + jump, 4) != 0xd61f0220)
		return (struct plt_jump){ 0 };
	return (struct plt_jump){ jump + 4, ((((address + start) >> 12) + pages) << 12) +
						    8 * (uint64_t)(ldr >> 10 & 0xfff) };
}

static const unsigned char saved_registers[] = { 0,  1,	 2,  3,	 4,  5,	 6,  7,	 8,  9,	 10,
						 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
						 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 };

static const struct arch_unwinding unwinding = {
	.saved_words = 34,
	.saved_pc = 32,
	.saved_mode = 33, /* pstate */
	.saved_registers = saved_registers,
	.mode_mask = 0x1f,
	.user_mode = 0,
	.thread_pointer = "thread.uw.tp_value",
	.kernel_stack_size = 16384,
	.kernel_stack_padding = 16,
	.stack_pointer = 31,
	.frame_pointer = 29,
	.link_register = 30,
	.address_mask = (UINT64_C(1) << 48) - 1,
	.signal_return_code = 0xd4000001d2801168, /* mov x8, #139; svc #0 */
	.signal_registers_offset = 312,
	.ends_in_call = ends_in_call,
};

const struct arch arch_arm64 = {
	.name = "arm64",
	.machines = "aarch64 armv8l",
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.library_folders = "/lib/aarch64-linux-gnu:/usr/lib/aarch64-linux-gnu",
	.instruction_size = 4,
	.arguments = { registers, 8 },
	.go_arguments = { registers, 16 },
	.dwarf_registers = { registers, ARRAY_COUNT(registers) },
	.stack_pointer = "%sp",
	.frame_pointer = "%x29",
	.instruction_pointer = "%pc",
	.return_address = "%x30",
	.syscall_prefix = "__arm64_sys_",
	.syscall_offsets = { 0, 8, 16, 24, 32, 40 },
	.syscall_number_offset = 280,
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
