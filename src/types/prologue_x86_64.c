/* The x86-64 instructions that compilers move parameters with, and those that they put between. */
#include "ftctl/base/number.h"
#include "prologue.h"

enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP
};
enum {
	REX_B = 1,
	REX_X = 2,
	REX_R = 4,
	REX_W = 8
};
enum {
	ADD,
	OR,
	ADC,
	SBB,
	AND,
	SUB,
	XOR,
	CMP
};

/* What a ModRM byte names. */
struct operand_x86 {
	bool is_memory;
	unsigned int number; /* of a register, as instructions count them */
	struct word address;
	int64_t offset;
};

struct decoder {
	struct prologue *prologue;
	unsigned int opcode; /* 0x0f10 for two bytes */
	unsigned int prefix; /* 0x66, 0xf2, 0xf3 or 0 */
	unsigned int rex;
	bool has_segment, is_vex;
	unsigned int size, vector_size; /* of its operands */
	struct operand_x86 reg, rm;
};

static const struct word unknown;

static int64_t immediate(struct decoder *in, unsigned int size)
{
	return (int64_t)number_extend(cursor_number(&in->prologue->code, size), size * 8, true);
}

static struct word *general(const struct decoder *in, unsigned int number)
{
	static const uint8_t dwarf_numbers[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI };

	return &in->prologue->registers[number < 8 ? dwarf_numbers[number] : number];
}

static struct word general_use(const struct decoder *in, unsigned int number)
{
	const struct word *word = general(in, number);

	if (word->bytes->kind == ORIGIN_REGISTER)
		in->prologue->used |= UINT64_C(1) << word->bytes->reg;
	return *word;
}

static unsigned int extended(const struct decoder *in, unsigned int bits, unsigned int flag)
{
	return (bits & 7) | (in->rex & flag ? 8 : 0);
}

/* False for an indexed address on the stack, which could be that of any slot. */
static bool operands_read(struct decoder *in)
{
	unsigned int byte = cursor_number(&in->prologue->code, 1), mode = byte >> 6, base = byte;
	bool is_indexed = false;

	in->reg.number = extended(in, byte >> 3, REX_R);
	in->rm.number = extended(in, byte, REX_B);
	in->rm.is_memory = mode != 3;
	if (mode == 3)
		return true;
	if ((byte & 7) == 4) {
		base = cursor_number(&in->prologue->code, 1);
		is_indexed = extended(in, base >> 3, REX_X) != 4;
	}
	if (!mode && (base & 7) == 5) { /* a global */
		immediate(in, 4);
		return true;
	}
	if (mode)
		in->rm.offset = immediate(in, mode == 1 ? 1 : 4);
	if (is_indexed || in->has_segment)
		return !word_is_address(general(in, extended(in, base, REX_B)), &(int64_t){ 0 });
	in->rm.address = general_use(in, extended(in, base, REX_B));
	return true;
}

bool x86_64_displacement(struct cursor code, uint64_t base, int64_t *displacement)
{
	unsigned int byte = cursor_number(&code, 1), mode = byte >> 6, size = mode == 1 ? 1 : 4;

	if ((byte & 7) == 4)
		byte = cursor_number(&code, 1);
	*displacement = (int64_t)number_extend(cursor_number(&code, size), size * 8, true);
	return (mode == 1 || mode == 2) && (byte & 7) == (base == RSP ? 4 : 5);
}

/* %ah, %ch, %dh and %bh. */
static bool is_high_byte(const struct decoder *in, unsigned int number, unsigned int size)
{
	return size == 1 && !in->rex && number >= 4;
}

static struct word get(const struct decoder *in, const struct operand_x86 *from, unsigned int size)
{
	if (from->is_memory)
		return prologue_load(in->prologue, &from->address, from->offset, size);
	if (is_high_byte(in, from->number, size))
		return word_shift(general(in, from->number - 4), 2, -8);
	return general_use(in, from->number);
}

static bool set(const struct decoder *in, const struct operand_x86 *to, unsigned int size,
		struct word value)
{
	if (to->is_memory)
		prologue_store(in->prologue, &to->address, to->offset, &value, size);
	else if (is_high_byte(in, to->number, size))
		general(in, to->number - 4)->bytes[1] = value.bytes[0];
	else if (size >= 4)
		*general(in, to->number) = word_extend(value, size, false);
	else
		memcpy(general(in, to->number), &value, size * sizeof(*value.bytes));
	return true;
}

static bool push(struct decoder *in, struct word value)
{
	struct prologue *prologue = in->prologue;
	struct word *top = &prologue->registers[RSP];
	size_t first = prologue->stores.count;

	*top = word_add(top, -8);
	prologue_store(prologue, top, 0, &value, 8);
	while (first < prologue->stores.count)
		prologue->stores.items[first++].is_pushed = true;
	return !in->prefix;
}

static bool compute(struct decoder *in, unsigned int operation, const struct operand_x86 *to,
		    struct word source)
{
	struct word old = get(in, to, in->size), result = unknown;
	uint64_t amount;

	if (operation == CMP)
		return true;
	if (operation == AND)
		result = word_and(&old, &source);
	else if (operation == OR)
		result = word_or(&old, &source);
	else if ((operation == ADD || operation == SUB) && word_is_constant(&source, &amount))
		result = word_add(&old, (int64_t)(operation == ADD ? amount : -amount));
	return set(in, to, in->size, result);
}

static struct word constant_read(struct decoder *in)
{
	return word_constant(immediate(in, MIN(in->size, 4)));
}

/* The opcodes below 0x40. */
static bool arithmetic_step(struct decoder *in)
{
	unsigned int operation = in->opcode >> 3, form = in->opcode & 6;

	if (form == 4)
		return compute(in, operation, &(struct operand_x86){ 0 }, constant_read(in));
	if (form == 6 || !operands_read(in))
		return false;
	if (operation == XOR && !in->rm.is_memory && in->rm.number == in->reg.number)
		return set(in, &in->reg, in->size, word_constant(0));
	if (form == 2)
		return compute(in, operation, &in->reg, get(in, &in->rm, in->size));
	return compute(in, operation, &in->rm, get(in, &in->reg, in->size));
}

static bool shift(struct decoder *in, int bits)
{
	struct word value = get(in, &in->rm, in->size);
	unsigned int operation = in->reg.number & 7;

	if (operation == 4 || operation == 5)
		return set(in, &in->rm, in->size,
			   word_shift(&value, in->size, operation == 4 ? bits : -bits));
	if (operation != 7 || bits >= (int)in->size * 8)
		return set(in, &in->rm, in->size, unknown);
	return set(in, &in->rm, in->size,
		   word_extend(word_shift(&value, in->size, -bits), in->size - bits / 8, true));
}

static bool widen(struct decoder *in, unsigned int size, bool is_signed)
{
	return set(in, &in->reg, in->size, word_extend(get(in, &in->rm, size), size, is_signed));
}

/* Loads of the x87 change no register of ours. Of its stores, only those of floats are known. */
static bool x87_step(struct decoder *in)
{
	unsigned int operation = in->reg.number & 7;

	if (!in->rm.is_memory)
		return in->opcode != 0xdf;
	if (in->opcode == 0xdb && operation == 7)
		return set(in, &in->rm, 10, unknown);
	if ((in->opcode == 0xd9 || in->opcode == 0xdd) && (operation == 2 || operation == 3))
		return set(in, &in->rm, in->opcode == 0xd9 ? 4 : 8, unknown);
	return !operation || (in->opcode == 0xdb && operation == 5);
}

static struct word *vector_of(const struct decoder *in, const struct operand_x86 *operand)
{
	return &in->prologue->registers[VECTOR_REGISTER + operand->number];
}

/* Moves `size` bytes between memory or a register and the other register, from its byte `first`. */
static bool vector_move(struct decoder *in, bool is_store, unsigned int first, unsigned int size)
{
	struct word *reg = vector_of(in, &in->reg), *rm = vector_of(in, &in->rm), value = unknown;

	if (!is_store) {
		value = in->rm.is_memory ? get(in, &in->rm, size) : *rm;
		if (!first || in->is_vex)
			*reg = unknown;
		memcpy(reg->bytes + first, value.bytes, size * sizeof(*value.bytes));
		return true;
	}
	memcpy(value.bytes, reg->bytes + first, size * sizeof(*value.bytes));
	if (in->rm.is_memory)
		return set(in, &in->rm, size, value);
	*rm = value;
	return true;
}

/* What is computed from floats alone, such as an old-style float from a double, was in none other.
 */
static bool vector_compute(struct decoder *in)
{
	struct word *result = vector_of(in, &in->reg);
	bool is_float = !in->rm.is_memory && in->opcode != 0x0f2a &&
			vector_of(in, &in->rm)->bytes->kind == ORIGIN_FLOAT;

	for (int i = 0; i < WORD_BYTES; i++)
		result->bytes[i] = (struct origin){ is_float ? ORIGIN_FLOAT : ORIGIN_UNKNOWN };
	return true;
}

static bool vector_step(struct decoder *in)
{
	unsigned int size = in->vector_size, general_size = in->rex & REX_W ? 8 : 4;

	switch (in->opcode & 0xff) {
	case 0x10 ... 0x11: /* movups, movss, movsd */
		if (in->prefix >= 0xf2)
			size = in->prefix == 0xf2 ? 8 : 4;
		return vector_move(in, in->opcode & 1, 0, size);
	case 0x12 ... 0x13: /* movlps */
	case 0x16 ... 0x17: /* movhps */
		if (!in->rm.is_memory || in->prefix >= 0xf2)
			return vector_compute(in);
		return vector_move(in, in->opcode & 1, in->opcode & 4 ? 8 : 0, 8);
	case 0x28 ... 0x29: /* movaps */
		return vector_move(in, in->opcode & 1, 0, size);
	case 0x6f: /* movdqa, movdqu */
	case 0x7f:
		return in->prefix && vector_move(in, in->opcode & 0x10, 0, size);
	case 0x6e: /* movd, movq */
		if (in->prefix)
			*vector_of(in, &in->reg) =
				word_extend(get(in, &in->rm, general_size), general_size, false);
		return in->prefix;
	case 0x7e:
		if (in->prefix == 0xf3)
			return vector_move(in, false, 0, 8);
		return in->prefix && set(in, &in->rm, general_size, *vector_of(in, &in->reg));
	case 0xd6:
		return in->prefix == 0x66 && vector_move(in, true, 0, 8);
	case 0x2c ... 0x2d: /* cvttsd2si */
		return set(in, &in->reg, 8, unknown);
	case 0x2e ... 0x2f: /* ucomisd */
		return true;
	case 0x70: /* pshufd, shufps */
	case 0xc6:
		immediate(in, 1);
		return vector_compute(in);
	case 0x14 ... 0x15:
	case 0x2a:
	case 0x51 ... 0x6d:
	case 0xef:
		return vector_compute(in);
	default:
		return false;
	}
}

/* Those with a ModRM byte. */
static bool operands_step(struct decoder *in)
{
	unsigned int operation = in->reg.number & 7;
	struct word value;

	switch (in->opcode) {
	case 0x63: /* movslq */
		return widen(in, 4, true);
	case 0x69: /* imul */
	case 0x6b:
		immediate(in, in->opcode == 0x6b ? 1 : MIN(in->size, 4));
		return set(in, &in->reg, in->size, unknown);
	case 0x80 ... 0x81:
		return compute(in, operation, &in->rm, constant_read(in));
	case 0x83:
		return compute(in, operation, &in->rm, word_constant(immediate(in, 1)));
	case 0x84 ... 0x85:	/* test */
	case 0x0f1e ... 0x0f1f: /* endbr64, nop */
		return true;
	case 0x86 ... 0x87: /* xchg */
		value = get(in, &in->rm, in->size);
		set(in, &in->rm, in->size, get(in, &in->reg, in->size));
		return set(in, &in->reg, in->size, value);
	case 0x88 ... 0x89: /* mov */
		return set(in, &in->rm, in->size, get(in, &in->reg, in->size));
	case 0x8a ... 0x8b:
		return set(in, &in->reg, in->size, get(in, &in->rm, in->size));
	case 0x8d: /* lea */
		return set(in, &in->reg, in->size, word_add(&in->rm.address, in->rm.offset));
	case 0xc0 ... 0xc1:
		return shift(in, (int)immediate(in, 1) & (in->size == 8 ? 63 : 31));
	case 0xc6 ... 0xc7: /* mov */
		return !operation && set(in, &in->rm, in->size, constant_read(in));
	case 0xd0 ... 0xd3: /* other shifts */
		return set(in, &in->rm, in->size, unknown);
	case 0xd8 ... 0xdf:
		return x87_step(in);
	case 0xff:
		if (operation == 2)
			return prologue_call(in->prologue);
		return operation == 6 && push(in, get(in, &in->rm, 8));
	case 0x0f40 ... 0x0f4f: /* cmov */
	case 0x0faf:		/* imul */
		return set(in, &in->reg, in->size, unknown);
	case 0x0f90 ... 0x0f9f: /* setcc */
		return set(in, &in->rm, 1, unknown);
	case 0x0fb6 ... 0x0fb7: /* movzx */
	case 0x0fbe ... 0x0fbf: /* movsx */
		return widen(in, in->opcode & 1 ? 2 : 1, in->opcode & 8);
	default:
		return in->opcode > 0xff && vector_step(in);
	}
}

/* Returns the opcode, or 0x0f0b, which is ud2, for one of the maps that hold no plain moves. */
static unsigned int vex_read(struct decoder *in, bool is_long)
{
	static const uint8_t prefixes[] = { 0, 0x66, 0xf3, 0xf2 };
	struct cursor *code = &in->prologue->code;
	unsigned int first = cursor_number(code, 1),
		     last = is_long ? cursor_number(code, 1) : first;
	unsigned int opcode = 0x0f00 | cursor_number(code, 1);

	in->is_vex = true;
	in->rex = 0x40 | (~first >> 5 & (is_long ? 7 : REX_R));
	if (is_long && last & 0x80)
		in->rex |= REX_W;
	in->prefix = prefixes[last & 3];
	in->vector_size = last & 4 ? 32 : 16;
	return is_long && (first & 0x1f) != 1 ? 0x0f0b : opcode;
}

static void opcode_read(struct decoder *in)
{
	struct cursor *code = &in->prologue->code;
	unsigned int byte = cursor_number(code, 1);

	for (; byte == 0x66 || byte == 0xf2 || byte == 0xf3 || byte == 0x64 || byte == 0x2e;
	     byte = cursor_number(code, 1)) {
		if (byte == 0x64 || byte == 0x2e)
			in->has_segment = true;
		else
			in->prefix = byte;
	}
	if ((byte & 0xf0) == 0x40) {
		in->rex = byte;
		byte = cursor_number(code, 1);
	}
	if (byte == 0xc4 || byte == 0xc5)
		byte = vex_read(in, byte == 0xc4);
	else if (byte == 0x0f)
		byte = 0x0f00 | cursor_number(code, 1);
	in->opcode = byte;
	if (in->rex & REX_W)
		in->size = 8;
	else if (in->prefix == 0x66)
		in->size = 2;
	/* The even opcode of most pairs works on bytes. */
	if (byte <= 0xff && !(byte & 1) && (byte < 0xb0 || byte > 0xbf))
		in->size = 1;
}

bool x86_64_step(struct prologue *prologue)
{
	struct decoder in = { prologue, .size = 4, .vector_size = 16 };
	struct operand_x86 named;

	opcode_read(&in);
	named = (struct operand_x86){ .number = extended(&in, in.opcode, REX_B) };
	if (in.is_vex)
		return operands_read(&in) && vector_step(&in);
	switch (in.opcode) {
	case 0x00 ... 0x3f:
		return arithmetic_step(&in);
	case 0x50 ... 0x57:
		return push(&in, named.number ? *general(&in, named.number) : unknown);
	case 0x70 ... 0x7f: /* jcc */
		return prologue_branch(prologue, immediate(&in, 1));
	case 0x0f80 ... 0x0f8f:
		return prologue_branch(prologue, immediate(&in, 4));
	case 0x90: /* nop */
		return !named.number;
	case 0xb0 ... 0xb7: /* mov */
		return set(&in, &named, 1, word_constant(immediate(&in, 1)));
	case 0xb8 ... 0xbf:
		return set(&in, &named, in.size, word_constant(immediate(&in, in.size)));
	case 0xe8:
		/* "mov $SIZE,%eax; call PROBE; sub %rax,%rsp" touches a large frame's pages. */
		immediate(&in, 4);
		if (prologue->code.left >= 3 && memcmp(prologue->code.at, "\x48\x29\xc4", 3) == 0)
			return true;
		return prologue_call(prologue);
	default:
		return operands_read(&in) && operands_step(&in);
	}
}
