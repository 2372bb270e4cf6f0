/* 32-bit ARM. Instructions are decoded only as ARM code: uprobes cannot probe Thumb. */
#include <elf.h>

#include "ftctl/base/cursor.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"

#define ALWAYS 0xe

static const char *const registers[] = { "%r0", "%r1", "%r2",  "%r3", "%r4", "%r5", "%r6", "%r7",
					 "%r8", "%r9", "%r10", "%fp", "%ip", "%sp", "%lr", "%pc" };

static const char unknown_form[] = "ftctl does not know this operand's form";

static struct operand register_parse(const char *name)
{
	struct operand operand = { .kind = OPERAND_REGISTER, .width = 32 };
	uint64_t number = ARRAY_COUNT(registers);
	bool numbered = *name && number_parse(name + 1, &number);

	if (numbered && strchr("sdq", *name))
		return operand_unavailable("tracefs cannot read floating-point registers");
	if (text_equal(name, "sb") || text_equal(name, "sl"))
		operand.base = registers[name[1] == 'b' ? 9 : 10];
	for (size_t i = 0; i < ARRAY_COUNT(registers); i++)
		if ((*name == 'r' && number == i) || text_equal(name, registers[i] + 1))
			operand.base = registers[i];
	return operand.base ? operand : operand_unavailable(unknown_form);
}

static struct operand memory_parse(struct arena *arena, const char *text)
{
	string_list parts = text_split(arena, text_before(arena, text, "]") ?: "", ", #");
	struct operand operand;

	if (!parts.count)
		return operand_unavailable(unknown_form);
	operand = register_parse(parts.items[0]);
	if (operand.kind != OPERAND_REGISTER || text_equal(operand.base, "%pc"))
		return operand_unavailable(unknown_form);
	operand.kind = OPERAND_MEMORY;
	if (parts.count == 1) /* [r0] */
		return operand;
	if (parts.count == 2 && number_parse_signed(parts.items[1], &operand.value)) /* [fp, #-8] */
		return operand;
	if (register_parse(parts.items[1]).kind == OPERAND_REGISTER) /* [r0, r1, lsl #2] */
		return operand_unavailable("tracefs cannot add a scaled index to an address");
	return operand_unavailable(unknown_form);
}

static struct operand operand_parse(struct arena *arena, const char *text)
{
	struct operand operand = { .kind = OPERAND_CONSTANT };

	if (*text == '[')
		return memory_parse(arena, text + 1);
	if (number_parse_signed(text_skip(text, "#"), &operand.value)) /* #-1 */
		return operand;
	if (text_after(text_skip(text, "#"), ".L")) /* .L4+8 */
		return operand_unavailable("it is at a label that only the assembler knew");
	return register_parse(text_skip(text, "%")); /* r3, ip */
}

static const char *register_spell(const char *name)
{
	return register_parse(text_skip(name, "%")).base ?: name;
}

/* nop; or before ARMv6K, mov r0, r0. */
static bool is_nop(const unsigned char *code, size_t size)
{
	return size >= 4 &&
	       (bytes_number(code, 4) == 0xe320f000 || bytes_number(code, 4) == 0xe1a00000);
}

/* bx; ldm or ldr that loads pc; mov pc, REGISTER. */
static bool sets_pc(uint32_t word)
{
	return (word & 0x0ffffff0) == 0x012fff10 || (word & 0x0e108000) == 0x08108000 ||
	       (word & 0x0c10f000) == 0x0410f000 || (word & 0x0ffffff0) == 0x01a0f000;
}

static struct instruction instruction_decode(const unsigned char *code, size_t size)
{
	struct instruction instruction = { 4 };
	uint32_t word, condition;

	if (size < 4)
		return (struct instruction){ 0 };
	word = bytes_number(code, 4);
	condition = word >> 28;
	/* Those of coprocessors, floats among them; svc; NEON and barriers; ldrex and strex. */
	instruction.refuses_probe =
		(word & 0x0c000000) == 0x0c000000 || (word & 0xfe000000) == 0xf2000000 ||
		(word & 0xff100000) == 0xf4000000 || (word & 0xffffff00) == 0xf57ff000 ||
		(word & 0x0f8000f0) == 0x01800090;
	/* Arithmetic, vldr, and vmov to a float. */
	instruction.changes_only_floats =
		condition <= ALWAYS &&
		((word & 0x0f000e10) == 0x0e000a00 || (word & 0x0f300e00) == 0x0d100a00 ||
		 (word & 0x0f100e10) == 0x0e000a10 || (word & 0x0ff00ed0) == 0x0c400a10);
	if (condition == ALWAYS && sets_pc(word))
		instruction.kind = INSTRUCTION_END;
	if ((word & 0x0e000000) != 0x0a000000)
		return instruction;
	instruction.distance = 8 + 4 * (int64_t)number_extend(word, 24, true);
	if (condition > ALWAYS) /* blx, into Thumb */
		instruction.distance += word >> 23 & 2;
	if (condition > ALWAYS || word & 0x01000000)
		instruction.kind = INSTRUCTION_CALL;
	else
		instruction.kind = condition == ALWAYS ? INSTRUCTION_JUMP : INSTRUCTION_BRANCH;
	return instruction;
}

/* bl or blx, in either instruction set. */
static bool ends_in_call(const unsigned char *code)
{
	uint32_t word = bytes_number(code + CALL_SIZE_MAX - 4, 4);

	return (word & 0x0f000000) == 0x0b000000 || (word & 0xfe000000) == 0xfa000000 ||
	       (word & 0x0ffffff0) == 0x012fff30 || (word & 0xc000f800) == 0xc000f000 ||
	       (word & 0xff870000) == 0x47800000;
}

/* Eight bits, rotated. */
static uint32_t immediate_of(uint32_t word)
{
	unsigned int rotation = (word >> 8 & 0xf) * 2;

	return (word & 0xff) >> rotation | (word & 0xff) << (32 - rotation) % 32;
}

/* add ip, pc, #HIGH; add ip, ip, #MIDDLE; ldr pc, [ip, #LOW]! */
static struct plt_jump plt_jump_decode(const unsigned char *code, uint64_t address)
{
	uint32_t high = bytes_number(code, 4), middle = bytes_number(code + 4, 4);
	uint32_t load = bytes_number(code + 8, 4);

	if ((high & 0xfffff000) != 0xe28fc000 || (middle & 0xfffff000) != 0xe28cc000 ||
	    (load & 0xfffff000) != 0xe5bcf000)
		return (struct plt_jump){ 0 };
	return (struct plt_jump){ 12, (uint32_t)(address + 8 + immediate_of(high) +
						 immediate_of(middle) + (load & 0xfff)) };
}

static const char *const lost_at_return[] = { "$stack", "%sp", "%ip", "%lr", "%pc" };
static const char *const trap_frames[] = { "call_undef_hook", "do_undefinstr",	  "__und_svc",
					   "__und_svc_fault", "__und_svc_finish", NULL };
static const char *const interrupt_entries[] = { "__irq_svc", "__irq_usr", NULL };
static const unsigned char saved_registers[] = { 0, 1, 2,  3,  4,  5,  6,  7,
						 8, 9, 10, 11, 12, 13, 14, 15 };

static const struct arch_unwinding unwinding = {
	.saved_words = 18,
	.saved_pc = 15,
	.saved_mode = 16, /* cpsr */
	.saved_registers = saved_registers,
	.mode_mask = 0x1f,
	.user_mode = 0x10,
	.kernel_stack_size = 8192,
	.kernel_stack_padding = 8,
	.saves_only_those_words = true,
	.stack_pointer = 13,
	.frame_pointer = 11,
	.lacks_frame_records = true, /* gcc and clang, and ARM and Thumb, each have their own */
	.link_register = 14,
	.address_mask = 0xfffffffe, /* the last bit says Thumb */
	.ends_in_call = ends_in_call,
};

const struct arch arch_armhf = {
	.name = "armhf",
	.machines = "armv[4-7]*l",
	.elf_machine = EM_ARM,
	.word_size = 4,
	.float_abi_mask = EF_ARM_ABI_FLOAT_HARD,
	.float_abi = EF_ARM_ABI_FLOAT_HARD,
	.has_thumb = true,
	.library_folders = "/lib/arm-linux-gnueabihf:/usr/lib/arm-linux-gnueabihf",
	.instruction_size = 4,
	.arguments = { registers, 4 },
	.dwarf_registers = { registers, ARRAY_COUNT(registers) },
	.stack_pointer = "%sp",
	.frame_pointer = "%fp",
	.instruction_pointer = "%pc",
	.return_address = "%lr",
	.kernel_lacks_numbered_arguments = true,
	.lost_at_return = { lost_at_return, ARRAY_COUNT(lost_at_return) },
	.syscall_prefix = "sys_",
	.syscalls_lack_wrappers = true,
	.syscall_offsets = { 68, 4, 8, 12, 16, 20 },
	.syscall_number_offset = 28,
	.preserved_registers = { registers + 4, 3 },
	.trap_frames = trap_frames,
	.interrupt_entries = interrupt_entries,
	.unwinding = &unwinding,
	.register_spell = register_spell,
	.is_nop = is_nop,
	.instruction_decode = instruction_decode,
	.plt_jump_decode = plt_jump_decode,
	.operand_parse = operand_parse,
};
