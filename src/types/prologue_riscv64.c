/* The riscv64 instructions that compilers move parameters with, and those that they put between. */
#include "ftctl/base/bits.h"
#include "prologue.h"

#define SP 2
#define A0 10

static const struct word unknown;

static struct word get(const struct prologue *prologue, unsigned int number)
{
	return number ? prologue->registers[number] : word_constant(0);
}

static bool set(struct prologue *prologue, unsigned int number, struct word value)
{
	prologue->registers[number] = value;
	return true;
}

static struct word sum(struct word a, struct word b)
{
	uint64_t first, second;

	if (word_is_constant(&a, &first) && word_is_constant(&b, &second))
		return word_constant(first + second);
	if (word_is_constant(&b, &second))
		return word_add(&a, (int64_t)second);
	return word_is_constant(&a, &first) ? word_add(&b, (int64_t)first) : unknown;
}

/* To the left, or by a negative amount to the right. What that shifts in may repeat a sign. */
static struct word shift(struct word value, unsigned int size, int amount, bool is_signed)
{
	return word_extend(word_shift(&value, size, amount), is_signed ? size + amount / 8 : size,
			   true);
}

/* `code` is that of the operation: add, shift left, and so on up to and. */
static struct word operate(unsigned int code, struct word a, struct word b)
{
	if (code == 6)
		return word_or(&a, &b);
	if (code == 7)
		return word_and(&a, &b);
	return code ? unknown : sum(a, b);
}

/* The registers for floats have the numbers from VECTOR_REGISTER on. */
static bool load(struct prologue *prologue, unsigned int number, unsigned int base, int64_t offset,
		 unsigned int size, bool is_signed)
{
	struct word address = get(prologue, base);

	return set(prologue, number,
		   word_extend(prologue_load(prologue, &address, offset, size), size, is_signed));
}

static bool store(struct prologue *prologue, unsigned int number, unsigned int base, int64_t offset,
		  unsigned int size)
{
	struct word address = get(prologue, base), value = get(prologue, number);

	prologue_store(prologue, &address, offset, &value, size);
	return true;
}

static bool call(struct prologue *prologue)
{
	prologue->registers[A0] = unknown;
	return prologue_call(prologue);
}

static bool float_step(struct prologue *prologue, uint32_t code)
{
	unsigned int result = bits_field(code, 7, 5), source = bits_field(code, 15, 5);
	unsigned int operation = code >> 27, size = 4 << bits_field(code, 25, 1);
	bool is_plain = !bits_field(code, 12, 3);

	if (operation == 0x1c && is_plain) /* fmv.x.d */
		return set(prologue, result,
			   word_extend(get(prologue, VECTOR_REGISTER + source), size, true));
	if (operation == 0x14 || operation == 0x18 || operation == 0x1c) /* to an integer */
		return set(prologue, result, unknown);
	if (operation == 0x1e) /* fmv.d.x */
		return set(prologue, VECTOR_REGISTER + result,
			   word_extend(get(prologue, source), size, true));
	if (operation == 0x04 && is_plain && source == bits_field(code, 20, 5)) /* fmv.d */
		return set(prologue, VECTOR_REGISTER + result,
			   get(prologue, VECTOR_REGISTER + source));
	return set(prologue, VECTOR_REGISTER + result, unknown);
}

static struct word immediate_result(uint32_t code, struct word source)
{
	unsigned int operation = bits_field(code, 12, 3), size = code & 8 ? 4 : 8;
	int amount = (int)bits_field(code, 20, 6);

	if (operation % 4 != 1)
		return word_extend(operate(operation, source,
					   word_constant(number_extend(code >> 20, 12, true))),
				   size, true);
	/* The other bits choose the instructions of extensions. */
	if (code >> 26 & (operation == 1 ? 0x3f : 0x2f) || amount >= (int)size * 8)
		return unknown;
	return shift(source, size, operation == 1 ? amount : -amount, code >> 30);
}

static bool whole_step(struct prologue *prologue, uint32_t code)
{
	unsigned int result = bits_field(code, 7, 5), operation = bits_field(code, 12, 3);
	unsigned int first = bits_field(code, 15, 5), second = bits_field(code, 20, 5);
	unsigned int kind = code & 4 ? VECTOR_REGISTER : 0, size = 1 << operation % 4;

	switch (code & 0x7f) {
	case 0x03:
	case 0x07:
		return (!kind || operation / 2 == 1) &&
		       load(prologue, kind + result, first,
			    (int64_t)number_extend(code >> 20, 12, true), size, operation < 4);
	case 0x23:
	case 0x27:
		return (!kind || operation / 2 == 1) &&
		       store(prologue, kind + second, first,
			     bits_gather(code, 31, "lkjihgf.............edcba", true), size);
	case 0x13:
	case 0x1b:
		return set(prologue, result, immediate_result(code, get(prologue, first)));
	case 0x33:
		return set(prologue, result,
			   code >> 25 ? unknown
				      : operate(operation, get(prologue, first),
						get(prologue, second)));
	case 0x37: /* lui */
		return set(prologue, result,
			   word_constant(number_extend(code & 0xfffff000, 32, true)));
	case 0x17: /* auipc */
	case 0x3b:
		return set(prologue, result, unknown);
	case 0x53:
		return float_step(prologue, code);
	case 0x63:
		return prologue_branch(prologue, (int32_t)code < 0 ? -1 : 1);
	case 0x67:
	case 0x6f:
		return result && call(prologue);
	default:
		return false;
	}
}

/* Loads and stores, by the stack pointer or by one of the eight registers from s0 on. */
static bool short_transfer_step(struct prologue *prologue, uint32_t code)
{
	static const char *const offsets[][2] = { { "fed...cg", "fed...hg" },
						  { "f.....edchg", "f.....edihg" },
						  { "fedchg", "fedihg" } };
	unsigned int kind = bits_field(code, 13, 2), size = kind == 2 ? 4 : 8, form = 0;
	unsigned int number = 8 + bits_field(code, 2, 3), base = 8 + bits_field(code, 7, 3);
	bool is_store = code >> 15;
	int64_t offset;

	if (code & 2) {
		form = 1 + is_store;
		number = bits_field(code, is_store ? 2 : 7, 5);
		base = SP;
	}
	offset = bits_gather(code, 12, offsets[form][size == 8], false);
	number += kind == 1 ? VECTOR_REGISTER : 0;
	return is_store ? store(prologue, number, base, offset, size)
			: load(prologue, number, base, offset, size, true);
}

/* c.srli, c.srai, c.andi, c.or and c.and; and others, whose result is computed. */
static bool short_logic_step(struct prologue *prologue, uint32_t code, int64_t immediate)
{
	unsigned int number = 8 + bits_field(code, 7, 3), kind = bits_field(code, 10, 2);
	struct word value = get(prologue, number);

	if (kind < 2)
		return set(prologue, number, shift(value, 8, -(int)(immediate & 63), kind));
	if (kind == 2)
		return set(prologue, number, operate(7, value, word_constant(immediate)));
	if ((code & 0x1040) != 0x0040)
		return set(prologue, number, unknown);
	return set(prologue, number,
		   operate(4 + bits_field(code, 5, 2), value,
			   get(prologue, 8 + bits_field(code, 2, 3))));
}

static bool short_step(struct prologue *prologue, uint32_t code)
{
	unsigned int number = bits_field(code, 7, 5), other = bits_field(code, 2, 5);
	int64_t immediate = bits_gather(code, 12, "f.....edcba", true);
	struct word value = get(prologue, number), top = get(prologue, SP);

	switch (code & 0xe003) {
	case 0x0000: /* c.addi4spn */
		return code && set(prologue, 8 + other % 8,
				   word_add(&top, bits_gather(code, 12, "fejihgcd", false)));
	case 0x0001: /* c.addi */
		return set(prologue, number, sum(value, word_constant(immediate)));
	case 0x2001: /* c.addiw */
		return set(prologue, number,
			   word_extend(sum(value, word_constant(immediate)), 4, true));
	case 0x4001: /* c.li */
		return set(prologue, number, word_constant(immediate));
	case 0x6001: /* c.lui, c.addi16sp */
		if (number != SP)
			return set(prologue, number, word_constant(immediate * 4096));
		return set(prologue, SP,
			   word_add(&top, bits_gather(code, 12, "j.....egihf", true)));
	case 0x8001:
		return short_logic_step(prologue, code, immediate);
	case 0xc001: /* c.beqz, c.bnez */
	case 0xe001:
		return prologue_branch(prologue, code & 0x1000 ? -1 : 1);
	case 0x0002: /* c.slli */
		return set(prologue, number, shift(value, 8, (int)(immediate & 63), false));
	case 0x8002: /* c.mv, c.add; c.jr, c.jalr */
		if (!other)
			return code & 0x1000 && number && call(prologue);
		return set(prologue, number,
			   code & 0x1000 ? sum(value, get(prologue, other)) : get(prologue, other));
	case 0x8000:
	case 0xa001: /* c.j */
		return false;
	default:
		return short_transfer_step(prologue, code);
	}
}

bool riscv64_step(struct prologue *prologue)
{
	uint32_t code = cursor_number(&prologue->code, 2);

	if ((code & 3) != 3)
		return short_step(prologue, code);
	return whole_step(prologue, code | cursor_number(&prologue->code, 2) << 16);
}
