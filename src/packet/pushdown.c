#include "pushdown.h"

#include <linux/filter.h>

#include "ftctl/base/text.h"

/* Two of these and a trigger must fit one line. */
#define TEXT_LENGTH_MAX 1700
#define VISITS_MAX 20000
#define LOADS_MAX 40
#define TESTS_MAX 96
#define IPV4_PLAIN_START 0x45
#define IPV4_PLAIN_SIZE 20
/* What follows TCP's flags can lie in a fragment of the buffer, where the kernel's fetch is blind.
 */
#define TRANSPORT_TESTED 14

const char pushdown_always[] = "always", pushdown_never[] = "never";

/* What is known of the machine's registers on one way through the program. */
struct registers {
	enum {
		A_UNKNOWN,
		A_CONSTANT,
		A_LOADED
	} a;
	uint32_t constant;
	uint32_t offset, size, mask; /* of a load */
	bool x_is_plain;	     /* it is the size of an IPv4 header with no options */
};

struct walk {
	struct arena *arena;
	const struct packet_filter *filter;
	uint16_t type;
	frame_load_list loads;
	size_t visits;
	bool is_too_large;
};

static const char *join(struct arena *arena, const char *a, const char *b, const char *op,
			const char *decisive, const char *neutral)
{
	if (a == decisive || b == neutral)
		return a;
	if (b == decisive || a == neutral || text_equal(a, b))
		return b;
	return arena_printf(arena, *op == '|' ? "(%s %s %s)" : "%s %s %s", a, op, b);
}

const char *pushdown_and(struct arena *arena, const char *a, const char *b)
{
	return join(arena, a, b, "&&", pushdown_never, pushdown_always);
}

const char *pushdown_or(struct arena *arena, const char *a, const char *b)
{
	return join(arena, a, b, "||", pushdown_always, pushdown_never);
}

static const char *negation(struct arena *arena, const char *test)
{
	if (test == pushdown_always)
		return pushdown_never;
	return test == pushdown_never ? pushdown_always : arena_printf(arena, "!(%s)", test);
}

static const char *load_name(struct walk *walk, uint32_t offset, uint32_t size)
{
	struct frame_load *load =
		vector_find(each, &walk->loads, each->offset == offset && each->size == size);

	if (!load)
		load = vector_push(walk->arena, &walk->loads,
				   (struct frame_load){
					   arena_printf(walk->arena, "%c%u", " bh w"[size], offset),
					   offset, size });
	walk->is_too_large |= walk->loads.count > LOADS_MAX;
	return load->name;
}

static uint32_t size_mask(uint32_t size)
{
	return UINT32_MAX >> (32 - 8 * size);
}

/* The number that a field has if these are its bytes in the network's order. */
static uint32_t as_fetched(uint32_t number, uint32_t size)
{
	if (size == 1)
		return number;
	return size == 2 ? htobe16(number) : htobe32(number);
}

static const char *bits_test(struct walk *walk, const struct registers *state, uint32_t bits)
{
	if (!bits)
		return pushdown_never;
	return arena_printf(walk->arena, "%s & %#x", load_name(walk, state->offset, state->size),
			    as_fetched(bits, state->size));
}

/* The kernel cannot compare a masked field, but it can test each bit. */
static const char *equality_test(struct walk *walk, const struct registers *state, uint32_t k)
{
	struct arena *arena = walk->arena;
	const char *test;

	if (k & ~state->mask)
		return pushdown_never;
	if (state->mask == size_mask(state->size))
		return arena_printf(arena, "%s == %#x", load_name(walk, state->offset, state->size),
				    as_fetched(k, state->size));
	test = negation(arena, bits_test(walk, state, state->mask & ~k));
	for (uint32_t bit = 1; bit; bit <<= 1)
		if (k & bit)
			test = pushdown_and(arena, test, bits_test(walk, state, bit));
	return test;
}

/* Whether the bytes at `offset` are at least `k`. They are compared one by one. */
static const char *order_test(struct walk *walk, uint32_t offset, uint32_t size, uint64_t k)
{
	struct arena *arena = walk->arena;
	unsigned int first = k >> 8 * (size - 1);
	const char *name;

	if (!k || k > size_mask(size))
		return k ? pushdown_never : pushdown_always;
	name = load_name(walk, offset, 1);
	if (size == 1)
		return arena_printf(arena, "%s >= %u", name, first);
	return pushdown_or(
		arena, arena_printf(arena, "%s > %u", name, first),
		pushdown_and(arena, arena_printf(arena, "%s == %u", name, first),
			     order_test(walk, offset + 1, size - 1, k & size_mask(size - 1))));
}

/* NULL if the kernel cannot make it. */
static const char *jump_test(struct walk *walk, const struct registers *state,
			     const struct filter_instruction *jump)
{
	unsigned int op = BPF_OP(jump->code);

	if (BPF_SRC(jump->code) != BPF_K || state->a == A_UNKNOWN)
		return NULL;
	if (state->a == A_CONSTANT && op == BPF_JEQ)
		return state->constant == jump->k ? pushdown_always : pushdown_never;
	if (state->a == A_CONSTANT)
		return NULL;
	if (op == BPF_JEQ)
		return equality_test(walk, state, jump->k);
	if (op == BPF_JSET)
		return bits_test(walk, state, jump->k & state->mask);
	if (state->mask != size_mask(state->size) || state->offset == FRAME_TYPE_OFFSET)
		return NULL;
	return order_test(walk, state->offset, state->size, (uint64_t)jump->k + (op == BPF_JGT));
}

static void load_follow(const struct walk *walk, struct registers *state,
			const struct filter_instruction *load)
{
	uint32_t size = 4, limit = ETH_HLEN + IPV6_HEADER_SIZE + TRANSPORT_TESTED;
	uint64_t offset = load->k;

	state->a = A_UNKNOWN;
	if (BPF_SIZE(load->code) != BPF_W)
		size = BPF_SIZE(load->code) == BPF_H ? 2 : 1;
	if (BPF_MODE(load->code) == BPF_IND && state->x_is_plain) {
		offset += IPV4_PLAIN_SIZE;
		limit = ETH_HLEN + IPV4_PLAIN_SIZE + TRANSPORT_TESTED;
	} else if (BPF_MODE(load->code) != BPF_ABS) {
		return;
	}
	/* The type is not always among the packet's bytes, so it is fetched whole or not at all. */
	if (offset + size > limit || (offset < ETH_HLEN && offset + size > FRAME_TYPE_OFFSET &&
				      (offset != FRAME_TYPE_OFFSET || size != 2)))
		return;
	*state = (struct registers){ A_LOADED, walk->type,	offset,
				     size,     size_mask(size), state->x_is_plain };
	if (offset == FRAME_TYPE_OFFSET && walk->type)
		state->a = A_CONSTANT;
}

static void instruction_follow(const struct walk *walk, struct registers *state,
			       const struct filter_instruction *instruction)
{
	unsigned int class = BPF_CLASS(instruction->code);

	if (class == BPF_LD)
		load_follow(walk, state, instruction);
	else if (instruction->code == (BPF_ALU | BPF_AND | BPF_K) && state->a == A_LOADED)
		state->mask &= instruction->k;
	else if (class == BPF_LDX || instruction->code == (BPF_MISC | BPF_TAX))
		state->x_is_plain = false;
	else if (class != BPF_ST && class != BPF_STX)
		state->a = A_UNKNOWN;
}

static const char *way_render(struct walk *walk, size_t at, struct registers state, int tests);

static const char *jump_render(struct walk *walk, size_t at, struct registers state, int tests)
{
	const struct filter_instruction *jump = &walk->filter->program.items[at];
	const char *test = jump_test(walk, &state, jump);
	const char *yes = pushdown_never, *no = pushdown_never, *other;
	struct arena *arena = walk->arena;

	if (test != pushdown_never)
		yes = way_render(walk, at + 1 + jump->if_true, state, tests - 1);
	if (test != pushdown_always)
		no = way_render(walk, at + 1 + jump->if_false, state, tests - 1);
	if (!test || text_equal(yes, no))
		return pushdown_or(arena, yes, no);
	if (yes == pushdown_always)
		return pushdown_or(arena, test, no);
	if (no == pushdown_always)
		return pushdown_or(arena, negation(arena, test), yes);
	/* Alternatives, as of a source or a destination, often go on in the same way. */
	other = text_before(arena, no, arena_printf(arena, " && %s", yes));
	if (other)
		return pushdown_and(arena, pushdown_or(arena, test, other), yes);
	return pushdown_or(arena, pushdown_and(arena, test, yes),
			   pushdown_and(arena, negation(arena, test), no));
}

static const char *options_render(struct walk *walk, size_t at, struct registers state, int tests)
{
	const char *has_options = arena_printf(walk->arena, "%s != %#x",
					       load_name(walk, ETH_HLEN, 1), IPV4_PLAIN_START);

	state.x_is_plain = true;
	return pushdown_or(walk->arena, has_options, way_render(walk, at + 1, state, tests));
}

/* After `tests` more jumps, every packet passes. */
static const char *way_render(struct walk *walk, size_t at, struct registers state, int tests)
{
	const char *text = NULL;

	for (; !text; at++) {
		const struct filter_instruction *instruction;

		walk->is_too_large |= ++walk->visits > VISITS_MAX;
		if (walk->is_too_large || at >= walk->filter->program.count)
			return pushdown_always;
		instruction = &walk->filter->program.items[at];
		if (instruction->code == (BPF_RET | BPF_K) && instruction->k == FILTER_FAILS)
			return pushdown_never;
		if (BPF_CLASS(instruction->code) == BPF_RET || !tests)
			return pushdown_always;
		/* A jump backwards, as for `protochain`, thus leaves the program. */
		if (instruction->code == (BPF_JMP | BPF_JA))
			at += instruction->k;
		else if (BPF_CLASS(instruction->code) == BPF_JMP)
			text = jump_render(walk, at, state, tests);
		else if (instruction->code == (BPF_LDX | BPF_B | BPF_MSH) &&
			 instruction->k == ETH_HLEN)
			text = options_render(walk, at, state, tests);
		else
			instruction_follow(walk, &state, instruction);
	}
	walk->is_too_large |= strlen(text) > TEXT_LENGTH_MAX;
	return text;
}

const char *pushdown_render(struct arena *arena, const struct packet_filter *filter, uint16_t type,
			    frame_load_list *loads)
{
	for (int tests = TESTS_MAX; tests; tests = tests * 3 / 4) {
		struct walk walk = { arena, filter, type };
		const char *text = way_render(&walk, 0, (struct registers){ 0 }, tests);

		if (walk.is_too_large)
			continue;
		vector_each(load, &walk.loads)
			if (!vector_any(known, loads, text_equal(known->name, load->name)))
				vector_push(arena, loads, *load);
		return text;
	}
	return pushdown_always;
}
