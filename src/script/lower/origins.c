#include "origins.h"

#include "script/model/operators.h"

const struct origins origins_computed = {
	.obstacle = "it is worked out in a way that the kernel cannot repeat"
};
const struct origins origins_looping = {
	.obstacle = "it changes in a loop that does not itself read through it, or whose rounds "
		    "are not a small, constant number"
};
const struct origins origins_zero = { .count = 1 };

/* A load has only the bytes that it reads. Any other cell has been widened already. */
void origin_term_make(struct origin *origin)
{
	struct cell *cell = origin->cell;

	if (!cell || origin->term.cell)
		return;
	origin->term = (struct term){ cell, 1, cell->kind == CELL_LOAD ? cell->load.size * 8 : 64 };
	origin->cell = NULL;
}

const struct origins *origins_of(struct arena *arena, struct origin origin)
{
	return arena_init(arena, struct origins, { origin }, 1);
}

void origins_add(struct origins *origins, struct origin origin)
{
	for (const struct origin *known = origins->items; known < origins->items + origins->count;
	     known++)
		if (known->cell == origin.cell && terms_equal(&known->term, &origin.term) &&
		    known->keys == origin.keys && known->entry == origin.entry &&
		    known->part == origin.part && known->offset == origin.offset)
			return;
	if (origins->count < ORIGIN_LIMIT)
		origins->items[origins->count++] = origin;
	else
		origins->obstacle = "it can come from too many places";
}

const struct origins *origins_either(struct arena *arena, const struct origins *a,
				     const struct origins *b)
{
	struct origins *both;

	if (a != b && (a->parts || b->parts))
		return &origins_computed;
	if (a == b || a->obstacle || b->obstacle)
		return a->obstacle ? a : b;
	both = arena_copy(arena, a, sizeof(*a));
	for (size_t i = 0; i < b->count; i++)
		origins_add(both, b->items[i]);
	return both;
}

/* These change their first origin, and return false if the result is none. */
static bool origin_multiply(struct origin *origin, uint64_t factor)
{
	if (factor == 1)
		return true;
	origin_term_make(origin);
	origin->term.scale *= factor;
	origin->offset *= factor;
	return !origin->cell && !origin->entry;
}

static bool origin_sum(struct origin *sum, struct origin other)
{
	/* Of two cells, the pointer stays one. */
	if (sum->cell && other.cell)
		origin_term_make(sum->cell->load.size < 8 ? sum : &other);
	if (origin_is_constant(&other) || origin_is_constant(sum)) {
		other.offset += sum->offset;
		sum->offset = other.offset;
		if (origin_is_constant(sum))
			*sum = other;
		return true;
	}
	if (sum->entry || other.entry || (sum->cell && other.cell) ||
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
	if (origin->cell || origin->offset || term->scale != 1 || term->cell->kind < CELL_ROOT ||
	    shift >= term->bits || (term->is_signed && shift + bits > term->bits))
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
	for (size_t i = 0; i < left->count * right->count; i++) {
		struct origin origin = left->items[i / right->count];

		if (!origin_apply(node, &origin, right->items[i % right->count]))
			return &origins_computed;
		origins_add(&all, origin);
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
		origins_add(&all, origin);
	}
	return arena_copy(arena, &all, sizeof(all));
}

const struct origins *origins_bitfield(struct arena *arena, const struct origins *origins,
				       unsigned int shift, unsigned int bits)
{
	struct origins all = *origins;

	for (struct origin *origin = all.items; origin < all.items + all.count; origin++)
		if (origin->cell && !origin_cut(origin, shift, bits))
			return &origins_computed;
	return arena_copy(arena, &all, sizeof(all));
}

const struct origins *origins_part(struct arena *arena, const struct origins *tuple, size_t index)
{
	struct origin origin = *tuple->items;

	if (tuple->obstacle)
		return tuple->parts ? &tuple->parts[index] : tuple;
	if (tuple->count != 1 || !origin.entry || origin.part)
		return &origins_computed;
	origin.part = index + 1;
	return origins_of(arena, origin);
}

bool origins_number(const struct origins *origins, uint64_t *number)
{
	*number = origins->items->offset;
	return !origins->obstacle && origins->count == 1 && origin_is_constant(origins->items);
}

struct cell *origins_key(const struct origins *origins)
{
	const struct origin *origin = origins->items;
	const struct term *term = &origin->term;

	if (origins->obstacle || origins->count != 1 || origin->offset)
		return NULL;
	if (!term->cell)
		return origin->cell;
	if (origin->cell || term->scale != 1 || term->shift)
		return NULL;
	return term->bits >= term->cell->load.size * 8 ? term->cell : NULL;
}
