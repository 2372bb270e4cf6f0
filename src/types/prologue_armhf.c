/* The ARM instructions that compilers move parameters with, and those that they put between. */
#include "ftctl/base/bits.h"
#include "prologue.h"

#define SP 13
#define PC 15
#define ALWAYS 0xe

static const struct word unknown;

static bool is_set(uint32_t code, unsigned int bit)
{
	return code >> bit & 1;
}

/* The register whose number starts at that bit. */
static struct word get(const struct prologue *prologue, uint32_t code, unsigned int first)
{
	unsigned int number = bits_field(code, first, 4);

	return number == PC ? unknown : prologue->registers[number];
}

/* What an instruction with a condition leaves is not known. */
static bool set(struct prologue *prologue, uint32_t code, unsigned int number, struct word value)
{
	prologue->registers[number] = code >> 28 == ALWAYS ? value : unknown;
	return number != PC;
}

static uint32_t immediate_of(uint32_t code)
{
	unsigned int rotation = bits_field(code, 8, 4) * 2;

	return (code & 0xff) >> rotation | (code & 0xff) << (32 - rotation) % 32;
}

static struct word shifted_operand(const struct prologue *prologue, uint32_t code)
{
	struct word source = get(prologue, code, 0);
	int amount = (int)bits_field(code, 7, 5);

	if (is_set(code, 25))
		return word_constant(immediate_of(code));
	if (!bits_field(code, 4, 8))
		return source;
	if (is_set(code, 4) || is_set(code, 6) || !amount)
		return unknown;
	return word_shift(&source, 4, is_set(code, 5) ? -amount : amount);
}

static bool arithmetic_step(struct prologue *prologue, uint32_t code)
{
	struct word first = get(prologue, code, 16), second = shifted_operand(prologue, code);
	unsigned int operation = bits_field(code, 21, 4), result = bits_field(code, 12, 4);
	uint64_t amount;

	if (operation / 4 == 2) /* cmp and tst; or else one that is no arithmetic */
		return is_set(code, 20);
	if (operation == 0) /* and */
		return set(prologue, code, result, word_and(&first, &second));
	if (operation == 12) /* orr */
		return set(prologue, code, result, word_or(&first, &second));
	if (operation == 13) /* mov, lsl, lsr */
		return set(prologue, code, result, second);
	if (!word_is_constant(&second, &amount))
		return set(prologue, code, result, unknown);
	if (operation == 2 || operation == 4) /* sub, add */
		return set(prologue, code, result,
			   word_add(&first, (int64_t)(operation == 2 ? -amount : amount)));
	second = word_constant(~amount);
	return set(prologue, code, result,
		   operation == 14 ? word_and(&first, &second) : unknown); /* bic */
}

static bool media_step(struct prologue *prologue, uint32_t code)
{
	unsigned int result = bits_field(code, 12, 4), other = bits_field(code, 16, 4);

	if ((code & 0x0faf0ff0) == 0x06af0070) /* uxtb, sxth */
		return set(prologue, code, result,
			   word_extend(get(prologue, code, 0), 1 + is_set(code, 20),
				       !is_set(code, 22)));
	/* Bitfields and packing have their result in the one place, and products in the other. */
	if ((code & 0x0f800000) == 0x07000000 && other != PC)
		prologue->registers[other] = unknown;
	prologue->registers[result] = unknown;
	return (code & 0x0ff000f0) != 0x07f000f0; /* udf */
}

/* ldr and str in all their sizes; with 8 bytes, of two registers. `offset` is NULL for a register.
 */
static bool transfer_step(struct prologue *prologue, uint32_t code, const uint32_t *offset,
			  unsigned int size, bool is_load)
{
	int64_t distance = offset ? *offset : 0;
	struct word base = offset ? get(prologue, code, 16) : unknown;
	unsigned int number = bits_field(code, 12, 4);

	if (!is_load && (!offset || code >> 28 != ALWAYS))
		return false;
	if (!is_set(code, 23))
		distance = -distance;
	if (!is_set(code, 24) || is_set(code, 21))
		set(prologue, code, bits_field(code, 16, 4), word_add(&base, distance));
	if (!is_set(code, 24))
		distance = 0;
	for (unsigned int done = 0; done < size; done += 4, number++) {
		struct word value = prologue->registers[number];

		if (!is_load)
			prologue_store(prologue, &base, distance + done, &value, MIN(size, 4));
		else if (!set(prologue, code, number,
			      prologue_load(prologue, &base, distance + done, MIN(size, 4))))
			return false;
	}
	return true;
}

/* The sizes that came later have a layout of their own. What a load does not fill is unknown. */
static bool later_transfer_step(struct prologue *prologue, uint32_t code)
{
	uint32_t offset = bits_field(code, 8, 4) << 4 | bits_field(code, 0, 4),
		 kind = bits_field(code, 5, 2);
	const uint32_t *given = is_set(code, 22) ? &offset : NULL;

	if (kind == 1 || is_set(code, 20))
		return transfer_step(prologue, code, given, kind == 2 ? 1 : 2, is_set(code, 20));
	return transfer_step(prologue, code, given, 8, kind == 2);
}

/* ldm, stm and push. */
static bool multiple_step(struct prologue *prologue, uint32_t code)
{
	int64_t size = 4L * __builtin_popcount(code & 0xffff), at = is_set(code, 23) ? 0 : -size;
	size_t first_store = prologue->stores.count;
	struct word base = get(prologue, code, 16);

	if (code >> 28 != ALWAYS || is_set(code, PC))
		return false;
	at += is_set(code, 24) == is_set(code, 23) ? 4 : 0;
	for (unsigned int number = 0; number < PC; number++) {
		if (!is_set(code, number))
			continue;
		if (is_set(code, 20))
			prologue->registers[number] = prologue_load(prologue, &base, at, 4);
		else
			prologue_store(prologue, &base, at, &prologue->registers[number], 4);
		at += 4;
	}
	if (!is_set(code, 21))
		return true;
	for (size_t i = first_store; bits_field(code, 16, 4) == SP && i < prologue->stores.count;
	     i++)
		prologue->stores.items[i].is_pushed = true;
	return set(prologue, code, bits_field(code, 16, 4),
		   word_add(&base, is_set(code, 23) ? size : -size));
}

/* The bytes of the float register that those bits name. Two single ones share a double. */
static struct origin *float_bytes(struct prologue *prologue, uint32_t code, unsigned int first,
				  unsigned int extra)
{
	unsigned int number = bits_field(code, first, 4);

	if (is_set(code, 8))
		return prologue->registers[VECTOR_REGISTER + 16 * is_set(code, extra) + number]
			.bytes;
	return prologue->registers[VECTOR_REGISTER + number].bytes + 4L * is_set(code, extra);
}

static bool float_step(struct prologue *prologue, uint32_t code)
{
	struct origin *own = float_bytes(prologue, code, 12, 22);
	int64_t offset = (is_set(code, 23) ? 4L : -4L) * (code & 0xff);
	struct word base = get(prologue, code, 16), value = unknown;
	unsigned int size = is_set(code, 8) ? 8 : 4;

	if (code >> 28 != ALWAYS)
		return false;
	if ((code & 0x0fbf0000) == 0x0d2d0000) /* vpush */
		return set(prologue, code, SP, word_add(&base, offset));
	if ((code & 0x0f300000) == 0x0d000000) { /* vstr */
		memcpy(value.bytes, own, size * sizeof(*own));
		prologue_store(prologue, &base, offset, &value, size);
		return true;
	}
	if ((code & 0x0f300000) == 0x0d100000) /* vldr */
		value = prologue_load(prologue, &base, offset, size);
	else if ((code & 0x0fbf00d0) == 0x0eb00040) /* vmov of one to another */
		memcpy(value.bytes, float_bytes(prologue, code, 0, 5), size * sizeof(*own));
	else
		return false;
	memcpy(own, value.bytes, size * sizeof(*own));
	return true;
}

bool armhf_step(struct prologue *prologue)
{
	uint32_t code = cursor_number(&prologue->code, 4), offset = code & 0xfff;

	if ((code & 0x0f000000) == 0x0b000000 || (code & 0xfe000000) == 0xfa000000 ||
	    (code & 0x0ffffff0) == 0x012fff30) /* bl, blx */
		return prologue_call(prologue);
	if (code >> 28 > ALWAYS)
		return false;
	if ((code & 0x0f000000) == 0x0a000000) /* b */
		return code >> 28 != ALWAYS &&
		       prologue_branch(prologue, (int64_t)number_extend(code, 24, true) + 2);
	if ((code & 0x0c000e00) == 0x0c000a00)
		return (code & 0x0f000000) != 0x0f000000 && float_step(prologue, code);
	if ((code & 0x0e000000) == 0x08000000)
		return multiple_step(prologue, code);
	if ((code & 0x0e000010) == 0x06000010)
		return media_step(prologue, code);
	if ((code & 0x0c000000) == 0x04000000)
		return transfer_step(prologue, code, is_set(code, 25) ? NULL : &offset,
				     is_set(code, 22) ? 1 : 4, is_set(code, 20));
	if ((code & 0x0e000090) == 0x00000090)
		return code & 0x60 && later_transfer_step(prologue, code);
	if ((code & 0x0fb00000) == 0x03000000) /* movw, movt */
		return set(prologue, code, bits_field(code, 12, 4), unknown);
	return code == 0xe320f000 || (!(code & 0x0c000000) && arithmetic_step(prologue, code));
}
