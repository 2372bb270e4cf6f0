/*
 * A fetch has a fixed size, and fails as a whole. So a buffer of varying length is read in pieces,
 * and one that ends before an absent page loses only the pieces that reach into that:
 *
 * 	buf(arg1, arg2)		c2=+0(%si):u8[64] c3=+64(%si):u64[15] c4=+184(%si):u64[15] ...
 *
 * Lowering gives it the first. The buffers of a hook then share, in turn, the room that is left.
 */
#include "lowerer.h"

#define PIECE_BYTES 120
/* Half of a record, whose strings need room too. */
#define BYTES_ROOM 2048

static bool hook_has_room(const struct addresser *addresser)
{
	const struct hook *hook = addresser->hook;
	size_t bytes = 0;

	vector_each(cell, &hook->cells)
		if ((*cell)->load.form == LOAD_BYTES)
			bytes += (*cell)->load.size;
	return bytes <= BYTES_ROOM && hook->cells.count <= CELL_LIMIT && arguments_fit(hook) &&
	       definitions_fit(addresser);
}

/* Returns whether the buffer has grown. */
static bool piece_add(struct addresser *addresser, struct cell *first)
{
	struct arena *arena = addresser->script->program.arena;
	struct hook *hook = addresser->hook;
	struct cell *last = first, piece = *first;
	uint32_t size = first->load.size;

	for (; last->more; last = last->more)
		size += last->more->load.size;
	piece.offset += size;
	if (size >= first->load.most ||
	    address_is_too_long(addresser,
				&(struct origin){ piece.parent, .offset = piece.offset }))
		return false;
	piece.load =
		(struct load){ LOAD_BYTES, MIN(roundup(first->load.most - size, 8), PIECE_BYTES) };
	piece.index = hook->cells.count;
	piece.more = NULL;
	last->more = *vector_push(arena, &hook->cells, arena_copy(arena, &piece, sizeof(piece)));
	if (hook_has_room(addresser))
		return true;
	last->more = NULL;
	hook->cells.count--;
	return false;
}

void buffers_extend(struct addresser *addresser)
{
	size_t count = addresser->hook->cells.count;

	for (bool has_grown = !addresser->error; has_grown;) {
		has_grown = false;
		for (size_t i = 0; i < count; i++)
			if (addresser->hook->cells.items[i]->load.most)
				has_grown |= piece_add(addresser, addresser->hook->cells.items[i]);
	}
}
