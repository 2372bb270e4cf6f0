/* The arm64 instructions that compilers move parameters with, and those that they put between. */
#include "ftctl/base/bits.h"
#include "prologue.h"

#define SP 31

static const struct word unknown;

static int64_t signed_field(uint32_t code, unsigned int first, unsigned int width)
{
	return (int64_t)number_extend(bits_field(code, first, width), width, true);
}

/* In most instructions, number 31 is not the stack pointer but 0. */
static struct word get(const struct prologue *prologue, unsigned int number)
{
	return number == SP ? word_constant(0) : prologue->registers[number];
}

static unsigned int operand_size(uint32_t code)
{
	return code >> 31 ? 8 : 4;
}

static bool result_set(struct prologue *prologue, uint32_t code, bool may_be_sp, struct word value)
{
	if (bits_field(code, 0, 5) != SP || may_be_sp)
		prologue->registers[bits_field(code, 0, 5)] =
			word_extend(value, operand_size(code), false);
	return true;
}

/* A run of ones, rotated and repeated. */
static uint64_t mask_decode(uint32_t code)
{
	uint32_t ones = bits_field(code, 10, 6),
		 sizes = bits_field(code, 22, 1) << 6 | (~ones & 0x3f);
	unsigned int size = 1U << (31 - __builtin_clz(sizes | 1));
	uint64_t mask = 0;

	for (unsigned int bit = 0; bit < 64; bit++)
		if ((bit + bits_field(code, 16, 6)) % size <= ones % size)
			mask |= UINT64_C(1) << bit;
	return mask;
}

static struct word logic(uint32_t code, struct word a, struct word b)
{
	if (bits_field(code, 29, 2) == 1)
		return word_or(&a, &b);
	return bits_field(code, 29, 2) == 2 ? unknown : word_and(&a, &b);
}

/* Shifts, extensions, bfi and ubfx are all forms of these three. */
static struct word bitfield_move(const struct prologue *prologue, uint32_t code)
{
	unsigned int size = operand_size(code), kind = bits_field(code, 29, 2);
	unsigned int rotation = bits_field(code, 16, 6), bits = bits_field(code, 10, 6) + 1;
	struct word source = get(prologue, bits_field(code, 5, 5)), result = word_constant(0);

	if (rotation % 8 || bits % 8 || bits > size * 8 || rotation >= size * 8)
		return unknown;
	if (kind != 2)
		result = kind ? get(prologue, bits_field(code, 0, 5)) : unknown;
	for (unsigned int from = bits > rotation ? rotation / 8 : 0; from < bits / 8; from++)
		result.bytes[(from + size - rotation / 8) % size] = source.bytes[from];
	return result;
}

static struct word wide_move(const struct prologue *prologue, uint32_t code)
{
	uint64_t value = (uint64_t)bits_field(code, 5, 16) << bits_field(code, 21, 2) * 16;
	struct word result = word_constant(bits_field(code, 29, 2) ? value : ~value);
	struct word old = get(prologue, bits_field(code, 0, 5));

	for (unsigned int i = 0; i < 8 && bits_field(code, 29, 2) == 3; i++) /* movk */
		if (i / 2 != bits_field(code, 21, 2))
			result.bytes[i] = old.bytes[i];
	return result;
}

static bool immediate_step(struct prologue *prologue, uint32_t code)
{
	int64_t amount = (int64_t)bits_field(code, 10, 12) << (bits_field(code, 22, 1) ? 12 : 0);
	unsigned int source = bits_field(code, 5, 5);

	switch (bits_field(code, 23, 3)) {
	case 2: /* add, sub */
		return result_set(prologue, code, !bits_field(code, 29, 1),
				  word_add(&prologue->registers[source],
					   bits_field(code, 30, 1) ? -amount : amount));
	case 3: /* with tags */
		return false;
	case 4:
		return result_set(
			prologue, code, bits_field(code, 29, 2) != 3,
			logic(code, get(prologue, source), word_constant(mask_decode(code))));
	case 5:
		return result_set(prologue, code, false, wide_move(prologue, code));
	case 6:
		return result_set(prologue, code, false, bitfield_move(prologue, code));
	default:
		return result_set(prologue, code, false, unknown);
	}
}

static bool register_step(struct prologue *prologue, uint32_t code)
{
	struct word first = get(prologue, bits_field(code, 5, 5));
	struct word second = get(prologue, bits_field(code, 16, 5)), result = unknown;
	uint64_t amount;

	if ((code & 0x1fe00000) == 0x0a000000) { /* and, orr, mov; perhaps with lsl */
		second = word_shift(&second, operand_size(code), (int)bits_field(code, 10, 6));
		return result_set(prologue, code, false, logic(code, first, second));
	}
	if ((code & 0x1fe00000) == 0x0b200000) { /* sub sp, sp, x12 */
		if (bits_field(code, 10, 6) == 0x18 && word_is_constant(&second, &amount))
			result = word_add(&prologue->registers[bits_field(code, 5, 5)],
					  (int64_t)(bits_field(code, 30, 1) ? -amount : amount));
		return result_set(prologue, code, !bits_field(code, 29, 1), result);
	}
	if ((code & 0x1fe00000) == 0x1a400000) /* ccmp */
		return true;
	return result_set(prologue, code, false, unknown);
}

static bool vector_step(struct prologue *prologue, uint32_t code)
{
	struct word *result = &prologue->registers[VECTOR_REGISTER + bits_field(code, 0, 5)];
	struct word source = prologue->registers[VECTOR_REGISTER + bits_field(code, 5, 5)];
	bool is_conversion = (code & 0x5f200000) == 0x1e000000 || (code & 0x5f20fc00) == 0x1e200000;
	bool is_copy = (code & 0x9fe08400) == 0x0e000400;

	if ((code & 0x7fbffc00) == 0x1e260000) /* fmov x0, d0 */
		return result_set(prologue, code, false, source);
	if ((code & 0x7fbffc00) == 0x1e270000) { /* fmov d0, x0 */
		*result = word_extend(get(prologue, bits_field(code, 5, 5)), operand_size(code),
				      false);
		return true;
	}
	if ((code & 0x5f203c00) == 0x1e202000 || (code & 0x5f200c00) == 0x1e200400) /* fcmp */
		return true;
	/* These go to or come from a general register. */
	if (is_conversion || is_copy)
		result_set(prologue, code, false, unknown);
	for (int i = 0; i < WORD_BYTES; i++)
		result->bytes[i] =
			(struct origin){ source.bytes->kind == ORIGIN_FLOAT ? ORIGIN_FLOAT
									    : ORIGIN_UNKNOWN };
	return true;
}

/* A load or a store. */
struct transfer {
	bool is_vector, is_load, is_signed;
	unsigned int size;
	struct word address;
	int64_t offset;
};

static void register_transfer(struct prologue *prologue, struct transfer *transfer,
			      unsigned int number)
{
	struct word value;

	number += transfer->is_vector ? VECTOR_REGISTER : 0;
	if (!transfer->is_load) {
		value = get(prologue, number);
		prologue_store(prologue, &transfer->address, transfer->offset, &value,
			       transfer->size);
	} else if (number != SP) {
		value = prologue_load(prologue, &transfer->address, transfer->offset,
				      transfer->size);
		prologue->registers[number] =
			word_extend(value, transfer->size, transfer->is_signed);
	}
	transfer->offset += transfer->size;
}

/* `mode` is 1 for "[sp], 16", 3 for "[sp, 16]!", and even if the base stays as it is. */
static void base_update(struct word *base, struct transfer *transfer, unsigned int mode)
{
	if (mode & 1)
		*base = word_add(base, transfer->offset);
	if (mode == 1)
		transfer->offset = 0;
}

static bool memory_step(struct prologue *prologue, uint32_t code)
{
	struct word *base = &prologue->registers[bits_field(code, 5, 5)];
	struct transfer transfer = { bits_field(code, 26, 1), bits_field(code, 22, 1),
				     .address = *base };
	unsigned int scale = bits_field(code, 30, 2);

	if (bits_field(code, 28, 2) == 2) { /* ldp, stp */
		if (scale == 3 || (!transfer.is_vector && scale == 1))
			return false;
		transfer.size = 4 << (transfer.is_vector ? scale : scale / 2);
		transfer.offset = signed_field(code, 15, 7) * transfer.size;
		base_update(base, &transfer, bits_field(code, 23, 2));
		register_transfer(prologue, &transfer, bits_field(code, 0, 5));
		register_transfer(prologue, &transfer, bits_field(code, 10, 5));
		return true;
	}
	/* Not atomics, indexed addresses or prefetches. */
	if (bits_field(code, 28, 2) != 3 || (!bits_field(code, 24, 1) && bits_field(code, 21, 1)) ||
	    (scale == 3 && bits_field(code, 23, 1)))
		return false;
	transfer.size = 1 << scale;
	if (bits_field(code, 23, 1) && transfer.is_vector)
		transfer.size = 16;
	else if (bits_field(code, 23, 1))
		transfer.is_load = transfer.is_signed = true;
	transfer.offset = (int64_t)bits_field(code, 10, 12) * transfer.size;
	if (!bits_field(code, 24, 1)) {
		transfer.offset = signed_field(code, 12, 9);
		base_update(base, &transfer, bits_field(code, 10, 2));
	}
	register_transfer(prologue, &transfer, bits_field(code, 0, 5));
	return true;
}

bool arm64_step(struct prologue *prologue)
{
	uint32_t code = cursor_number(&prologue->code, 4);

	if ((code & 0x1c000000) == 0x10000000)
		return immediate_step(prologue, code);
	if ((code & 0x0e000000) == 0x0a000000)
		return register_step(prologue, code);
	if ((code & 0x0e000000) == 0x0e000000)
		return vector_step(prologue, code);
	if ((code & 0x0a000000) == 0x08000000)
		return memory_step(prologue, code);
	if ((code & 0xfc000000) == 0x94000000) /* bl */
		return prologue_call(prologue);
	if ((code & 0xff000000) == 0x54000000 || (code & 0x7e000000) == 0x34000000) /* b.eq, cbz */
		return prologue_branch(prologue, signed_field(code, 5, 19));
	if ((code & 0x7e000000) == 0x36000000) /* tbz */
		return prologue_branch(prologue, signed_field(code, 5, 14));
	return (code & 0xfffff01f) == 0xd503201f; /* nop, bti, paciasp */
}
