/* The registers and the stack of a prologue's run, whatever the processor. */
#include "prologue.h"

#include "ftctl/symbols/elf_symbols.h"

#define STEP_LIMIT 1000
#define OFFSET_LIMIT (1 << 30)
/* A stack that was aligned lies an unknown distance lower. Here it is lower than any frame. */
#define ALIGNMENT_GAP (1 << 26)

static bool offset_fits(int64_t offset)
{
	return offset > -OFFSET_LIMIT && offset < OFFSET_LIMIT;
}

struct word word_constant(uint64_t value)
{
	struct word word = { 0 };

	for (int i = 0; i < 8; i++, value >>= 8)
		word.bytes[i] = (struct origin){ ORIGIN_CONSTANT, .offset = (uint8_t)value };
	return word;
}

struct word word_address(int64_t offset)
{
	struct word word = { 0 };

	for (int i = 0; i < 8 && offset_fits(offset); i++)
		word.bytes[i] =
			(struct origin){ ORIGIN_ADDRESS, .slot = i, .offset = (int32_t)offset };
	return word;
}

bool word_is_constant(const struct word *word, uint64_t *value)
{
	*value = 0;
	for (int i = 7; i >= 0; i--) {
		if (word->bytes[i].kind != ORIGIN_CONSTANT)
			return false;
		*value = *value << 8 | word->bytes[i].offset;
	}
	return true;
}

bool word_is_address(const struct word *word, int64_t *offset)
{
	*offset = word->bytes->offset;
	for (int i = 0; i < 8; i++)
		if (word->bytes[i].kind != ORIGIN_ADDRESS || word->bytes[i].slot != i ||
		    word->bytes[i].offset != *offset)
			return false;
	return true;
}

/* Whether its bytes lay side by side, in a register or on the stack. */
static bool word_is_whole(const struct word *word, int size, enum origin_kind kind)
{
	const struct origin *first = word->bytes;

	for (int i = 0; i < size; i++)
		if (first[i].kind != kind || first[i].reg != first->reg ||
		    first[i].offset != first->offset + i)
			return false;
	return true;
}

struct word word_extend(struct word word, unsigned int size, bool is_signed)
{
	for (unsigned int i = size; i < WORD_BYTES; i++)
		word.bytes[i] = (struct origin){ is_signed ? ORIGIN_UNKNOWN : ORIGIN_CONSTANT };
	return word;
}

struct word word_shift(const struct word *word, unsigned int size, int bits)
{
	struct word result = word_constant(0);

	if (bits % 8)
		return (struct word){ 0 };
	for (int to = 0; to < (int)size; to++) {
		int from = to - bits / 8;

		if (from >= 0 && from < (int)size)
			result.bytes[to] = word->bytes[from];
	}
	return result;
}

struct word word_add(const struct word *word, int64_t amount)
{
	int64_t offset;

	if (!amount)
		return *word;
	if (offset_fits(amount) && word_is_address(word, &offset))
		return word_address(offset + amount);
	return (struct word){ 0 };
}

static bool byte_is(struct origin byte, int value)
{
	return byte.kind == ORIGIN_CONSTANT && byte.offset == value;
}

/* clang masks a bool with 1, which leaves it as it was. */
static bool mask_keeps(const struct word *mask, int index)
{
	return byte_is(mask->bytes[index], 0xff) || (!index && byte_is(mask->bytes[0], 1));
}

struct word word_and(const struct word *a, const struct word *b)
{
	struct word result = { 0 };
	int64_t offset;
	uint64_t mask;

	if (word_is_address(a, &offset) && word_is_constant(b, &mask) && (int64_t)mask < 0)
		return word_address((int64_t)((offset - ALIGNMENT_GAP) & mask));
	for (int i = 0; i < 8; i++) {
		if (a->bytes[i].kind == ORIGIN_CONSTANT && b->bytes[i].kind == ORIGIN_CONSTANT)
			result.bytes[i] =
				(struct origin){ ORIGIN_CONSTANT, .offset = a->bytes[i].offset &
									    b->bytes[i].offset };
		else if (byte_is(a->bytes[i], 0) || byte_is(b->bytes[i], 0))
			result.bytes[i].kind = ORIGIN_CONSTANT;
		else if (mask_keeps(b, i))
			result.bytes[i] = a->bytes[i];
		else if (mask_keeps(a, i))
			result.bytes[i] = b->bytes[i];
	}
	return result;
}

struct word word_or(const struct word *a, const struct word *b)
{
	struct word result = { 0 };

	for (int i = 0; i < 8; i++) {
		if (byte_is(b->bytes[i], 0))
			result.bytes[i] = a->bytes[i];
		else if (byte_is(a->bytes[i], 0))
			result.bytes[i] = b->bytes[i];
	}
	return result;
}

static struct origin stack_byte(const struct prologue *prologue, int64_t offset)
{
	for (size_t i = prologue->stores.count; i--;)
		if (prologue->stores.items[i].offset == offset)
			return prologue->stores.items[i].origin;
	if (offset < prologue->arch->stack_argument_start || !offset_fits(offset))
		return (struct origin){ ORIGIN_UNKNOWN };
	return (struct origin){ ORIGIN_STACK, .offset = (int32_t)offset };
}

struct origin prologue_byte(const struct prologue *prologue, const struct word *address,
			    int64_t offset)
{
	const struct origin *first = address->bytes;
	int size = (int)prologue->arch->word_size;
	int64_t base;

	if (!offset_fits(offset))
		return (struct origin){ ORIGIN_UNKNOWN };
	if (word_is_address(address, &base))
		return stack_byte(prologue, base + offset);
	if (word_is_whole(address, size, ORIGIN_REGISTER))
		return (struct origin){ ORIGIN_POINTED, first->reg, .offset = (int32_t)offset };
	if (word_is_whole(address, size, ORIGIN_STACK))
		return (struct origin){ ORIGIN_INDIRECT, 0, first->offset, (int32_t)offset };
	return (struct origin){ ORIGIN_UNKNOWN };
}

const struct origin *prologue_first_store(const struct prologue *prologue, int64_t offset)
{
	vector_each(store, &prologue->stores)
		if (store->offset == offset && !store->is_pushed)
			return &store->origin;
	return NULL;
}

struct word prologue_load(const struct prologue *prologue, const struct word *address,
			  int64_t offset, unsigned int size)
{
	struct word word = { 0 };

	for (unsigned int i = 0; i < size; i++)
		word.bytes[i] = prologue_byte(prologue, address, offset + i);
	return word;
}

void prologue_store(struct prologue *prologue, const struct word *address, int64_t offset,
		    const struct word *value, unsigned int size)
{
	int64_t base;

	if (!word_is_address(address, &base) || !offset_fits(base + offset))
		return;
	for (unsigned int i = 0; i < size; i++)
		vector_push(prologue->arena, &prologue->stores,
			    (struct stored_byte){ (int32_t)(base + offset + i), value->bytes[i] });
}

/* A prologue may call mcount() or memcpy(). The compiler then reads only registers that survive. */
bool prologue_call(struct prologue *prologue)
{
	prologue->has_called = true;
	prologue->registers[0] = (struct word){ 0 };
	return prologue->is_before_body;
}

/* The only loop of a prologue is one that grows a large frame page by page. */
bool prologue_branch(struct prologue *prologue, int64_t distance)
{
	struct word *top = &prologue->registers[prologue->stack_pointer];

	if (distance >= 0)
		return true;
	if (prologue->is_before_body)
		*top = word_add(top, -ALIGNMENT_GAP);
	return prologue->is_before_body;
}

struct prologue *prologue_new(struct arena *arena, const struct elf_file *elf, uint64_t entry)
{
	struct prologue *prologue = arena_init(arena, struct prologue, arena, elf->arch, entry);
	uint64_t offset;

	if (!error_drop(elf_code_offset(elf, entry, &offset)) && offset < elf->size)
		prologue->code = cursor_over((const char *)elf->image + offset, elf->size - offset);
	for (int reg = 0; reg < REGISTER_COUNT; reg++)
		for (int i = 0;
		     i < (reg < VECTOR_REGISTER ? (int)elf->arch->word_size : WORD_BYTES); i++)
			prologue->registers[reg].bytes[i] = (struct origin){
				reg < VECTOR_REGISTER ? ORIGIN_REGISTER : ORIGIN_FLOAT, reg, 0, i
			};
	prologue->stack_pointer = elf->arch->unwinding->stack_pointer;
	prologue->has_ended = elf_code_kind((struct elf_file *)elf, entry) != CODE_PLAIN;
	prologue->registers[prologue->stack_pointer] = word_address(0);
	return prologue;
}

static bool step(struct prologue *prologue)
{
	if (prologue->arch == &arch_arm64)
		return arm64_step(prologue);
	if (prologue->arch == &arch_armhf)
		return armhf_step(prologue);
	return prologue->arch == &arch_riscv64 ? riscv64_step(prologue) : x86_64_step(prologue);
}

bool prologue_run(struct prologue *prologue, uint64_t until)
{

	while (!prologue->has_ended && prologue->address < until) {
		size_t left = prologue->code.left;

		if (prologue->steps++ == STEP_LIMIT || !step(prologue) || prologue->code.failed)
			prologue->has_ended = true;
		else
			prologue->address += left - prologue->code.left;
	}
	return prologue->address == until;
}
