#include "origins.h"

#include "script/model/operators.h"

/* Every branch joins them anew, so only small and flat tuples keep their pointers. */
#define JOINED_PARTS_MAX 16

const struct origins origins_computed = {
	.obstacle = "it is worked out in a way that the kernel cannot repeat"
};
const struct origins origins_looping = {
	.obstacle = "it changes in a loop that does not itself read through it, or whose rounds "
		    "are not a small, constant number"
};
const struct origins origins_zero = { (struct origin[]){ { 0 } }, 1, 1 };
static const struct origins origins_too_many = { .obstacle = "it can come from too many places" };

/* A load has only the bytes that it reads. Any other cell has been widened already. */
void origin_term_make(struct origin *origin)
{
	struct cell *cell = origin->cell;

	if (!cell || origin->term.cell)
		return;
	origin->term =
		(struct term){ cell, 1,
			       cell->kind == CELL_LOAD ? cell->load.size * 8 : kernel_word_bits() };
	origin->cell = NULL;
}

const struct origins *origins_of(struct arena *arena, struct origin origin)
{
	return arena_init(arena, struct origins, arena_copy(arena, &origin, sizeof(origin)), 1, 1);
}

const struct origins *origins_tuple(struct arena *arena, const struct origins *parts, size_t count)
{
	return arena_init(arena, struct origins, .obstacle = origins_computed.obstacle,
			  .parts = parts, .part_count = count);
}

void origins_add(struct arena *arena, struct origins *origins, struct origin origin)
{
	vector_each(known, origins)
		if (known->cell == origin.cell && terms_equal(&known->term, &origin.term) &&
		    known->keys == origin.keys && known->entry == origin.entry &&
		    known->entry_scale == origin.entry_scale && known->part == origin.part &&
		    known->offset == origin.offset)
			return;
	if (origins->count < ORIGIN_LIMIT)
		vector_push(arena, origins, origin);
	else
		origins->obstacle = origins_too_many.obstacle;
}

static const struct origins *tuples_either(struct arena *arena, const struct origins *a,
					   const struct origins *b)
{
	size_t count = MAX(a->part_count, b->part_count);
	struct origins *parts;

	if (count > JOINED_PARTS_MAX)
		return &origins_computed;
	parts = arena_alloc(arena, count * sizeof(*parts));
	for (size_t i = 0; i < count; i++) {
		const struct origins *left = origins_part(arena, a, i);
		const struct origins *right = origins_part(arena, b, i);

		if (left->parts || right->parts)
			parts[i] = origins_computed;
		else
			parts[i] = *origins_either(arena, left, right);
	}
	return origins_tuple(arena, parts, count);
}

const struct origins *origins_either(struct arena *arena, const struct origins *a,
				     const struct origins *b)
{
	struct origins *both;

	if (a != b && (a->parts || b->parts))
		return tuples_either(arena, a, b);
	if (a == b || a->obstacle || b->obstacle)
		return a->obstacle ? a : b;
	both = arena_copy(arena, a, sizeof(*a));
	/* It is full, so the first push leaves the items of `a` alone. */
	both->capacity = both->count;
	vector_each(origin, b)
		origins_add(arena, both, *origin);
	return both;
}

/* These change their first origin, and return false if the result is none. */
static bool origin_multiply(struct origin *origin, uint64_t factor)
{
	if (factor == 1)
		return true;
	origin_term_make(origin);
	origin->term.scale *= factor;
	origin->entry_scale *= factor;
	origin->offset *= factor;
	return !origin->cell;
}

/* If the other value is read through the sum that this one is, that sum's cell stands for it. */
static void origin_fold(struct origin *origin, const struct origin *other)
{
	const struct cell *value = other->term.cell ?: other->cell;
	struct cell *sum = value ? value->anchor : NULL;

	if (sum && sum->kind == CELL_SUM && !origin->entry && sum->parent == origin->cell &&
	    terms_equal(&sum->index_term, &origin->term))
		*origin = (struct origin){ sum, .offset = origin->offset - sum->offset };
}

static bool origin_sum(struct origin *sum, struct origin other)
{
	origin_fold(sum, &other);
	origin_fold(&other, sum);
	/* Of two cells, the pointer stays one. */
	if (sum->cell && other.cell)
		origin_term_make(sum->cell->load.size < arch_host()->word_size ? sum : &other);
	if (origin_is_constant(&other) || origin_is_constant(sum)) {
		other.offset += sum->offset;
		sum->offset = other.offset;
		if (origin_is_constant(sum))
			*sum = other;
		return true;
	}
	/* So does a saved one. */
	if (other.entry && !sum->entry) {
		struct origin value = *sum;

		*sum = other;
		other = value;
	}
	if (sum->entry)
		origin_term_make(&other);
	if (other.entry || (other.cell && (sum->cell || sum->entry)) ||
	    (sum->term.cell && other.term.cell))
		return false;
	sum->cell = sum->cell ?: other.cell;
	sum->term = sum->term.cell ? sum->term : other.term;
	sum->offset += other.offset;
	return true;
}

/* Keeps some bits, as an unsigned number. A trigger has the thread and the CPU only whole. */
static bool origin_cut(struct origin *origin, unsigned int shift, unsigned int bits)
{
	struct term *term = &origin->term;

	origin_term_make(origin);
	if (origin->cell || origin->entry || origin->offset || term->scale != 1 ||
	    term->cell->kind < CELL_ROOT || shift >= term->bits ||
	    (term->is_signed && shift + bits > term->bits))
		return false;
	*term = (struct term){ term->cell, 1, MIN(bits, term->bits - shift), term->shift + shift };
	return true;
}

/* The mask must be one run of ones. */
static bool origin_mask(struct origin *origin, uint64_t mask)
{
	uint64_t lowest = mask & -mask;

	return mask && !((mask + lowest) & mask) &&
	       origin_cut(origin, __builtin_ctzll(mask), __builtin_popcountll(mask)) &&
	       origin_multiply(origin, lowest);
}

static bool origin_apply(const struct node *node, struct origin *left, struct origin right)
{
	uint64_t factor = left->offset;

	if (origin_is_constant(left) && origin_is_constant(&right)) {
		left->offset = binary_apply(node->op, node->is_signed, left->offset, right.offset);
		return true;
	}
	if (node->op == OP_ADD || node->op == OP_SUBTRACT)
		return origin_multiply(&right, node->op == OP_ADD ? 1 : -1) &&
		       origin_sum(left, right);
	if (node->op == OP_MULTIPLY && origin_is_constant(left)) {
		*left = right;
		return origin_multiply(left, factor);
	}
	if (!origin_is_constant(&right))
		return false;
	if (node->op == OP_BIT_AND)
		return origin_mask(left, right.offset);
	/* A division is unsigned, so by a power of two it only picks bits. */
	if (node->op == OP_REMAINDER && __builtin_popcountll(right.offset) == 1)
		return origin_mask(left, right.offset - 1);
	if (node->op == OP_DIVIDE && __builtin_popcountll(right.offset) == 1)
		return origin_cut(left, __builtin_ctzll(right.offset),
				  64 - __builtin_ctzll(right.offset));
	if (node->op == OP_SHIFT_RIGHT)
		return origin_cut(left, right.offset & 63, 64 - (right.offset & 63));
	return (node->op == OP_MULTIPLY || node->op == OP_SHIFT_LEFT) &&
	       origin_multiply(left, binary_apply(node->op, false, 1, right.offset));
}

const struct origins *origins_apply(struct arena *arena, const struct node *node,
				    const struct origins *left, const struct origins *right)
{
	struct origins all = { 0 };

	/* Of two obstacles, a loop is the one that the user can do something about. */
	if (left->obstacle && right != &origins_looping)
		return left;
	if (right->obstacle)
		return right;
	if (left->count * right->count > (size_t)2 * ORIGIN_LIMIT)
		return &origins_too_many;
	for (size_t i = 0; i < left->count * right->count; i++) {
		struct origin origin = left->items[i / right->count];

		if (!origin_apply(node, &origin, right->items[i % right->count]))
			return &origins_computed;
		origins_add(arena, &all, origin);
	}
	return arena_copy(arena, &all, sizeof(all));
}

static bool origin_cast(struct origin *origin, unsigned int bits, bool is_signed)
{
	struct origin cut = *origin;

	if (origin_is_constant(origin)) {
		origin->offset = number_extend(origin->offset, bits, is_signed);
		return true;
	}
	/* Where the cast does change a saved number, no cell has the address, and the read fails.
	 */
	if (origin_is_entry(origin) && !origin->offset && bits >= 32)
		return true;
	origin_term_make(&cut);
	if (cut.cell || cut.entry || cut.offset || cut.term.scale != 1)
		return false;
	if (bits > cut.term.bits || (bits == cut.term.bits && is_signed == cut.term.is_signed))
		return is_signed || !cut.term.is_signed;
	if (cut.term.cell->kind < CELL_ROOT)
		return bits >= cut.term.cell->load.size * 8;
	*origin = (struct origin){ .term = { cut.term.cell, 1, bits, cut.term.shift, is_signed } };
	return !is_signed || !cut.term.shift;
}

const struct origins *origins_cast(struct arena *arena, const struct origins *origins,
				   unsigned int bits, bool is_signed)
{
	struct origins all = { 0 };

	if (bits == 64 || origins->obstacle)
		return origins;
	for (size_t i = 0; i < origins->count; i++) {
		struct origin origin = origins->items[i];

		if (!origin_cast(&origin, bits, is_signed))
			return &origins_computed;
		origins_add(arena, &all, origin);
	}
	return arena_copy(arena, &all, sizeof(all));
}

const struct origins *origins_bitfield(struct arena *arena, const struct origins *origins,
				       unsigned int shift, unsigned int bits)
{
	struct origins all = { .obstacle = origins->obstacle };

	for (size_t i = 0; i < origins->count; i++) {
		struct origin origin = origins->items[i];

		if (origin.cell && !origin_cut(&origin, shift, bits))
			return &origins_computed;
		origins_add(arena, &all, origin);
	}
	return arena_copy(arena, &all, sizeof(all));
}

const struct origins *origins_part(struct arena *arena, const struct origins *tuple, size_t index)
{
	struct origin origin;

	if (index < tuple->part_count)
		return &tuple->parts[index];
	if (tuple->obstacle || tuple == &origins_zero)
		return tuple;
	if (tuple->count != 1 || !origin_is_entry(tuple->items) || tuple->items->part)
		return &origins_computed;
	origin = *tuple->items;
	origin.part = index + 1;
	return origins_of(arena, origin);
}

const struct origin *origins_sole(const struct origins *origins)
{
	return !origins->obstacle && origins->count == 1 ? origins->items : NULL;
}

bool origins_number(const struct origins *origins, uint64_t *number)
{
	const struct origin *origin = origins_sole(origins);

	*number = origin ? origin->offset : 0;
	return origin && origin_is_constant(origin);
}

struct cell *term_whole_cell(const struct term *term)
{
	return term->cell && term->scale == 1 && !term_is_cut(term) ? term->cell : NULL;
}

struct cell *origins_key(const struct origins *origins)
{
	const struct origin *origin = origins_sole(origins);

	if (!origin || origin->entry || origin->offset)
		return NULL;
	if (!origin->term.cell)
		return origin->cell;
	return origin->cell ? NULL : term_whole_cell(&origin->term);
}
