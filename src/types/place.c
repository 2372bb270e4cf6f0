#include "ftctl/types/place.h"

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"

/* Bounds the search of damaged type information, where a struct can hold itself. */
#define NESTING_LIMIT 16

const char reason_optimised_out[] = "it is optimised out here";
const char reason_float_register[] = "tracefs cannot read floating-point registers";

struct place place_unavailable(const struct type *type, const char *reason)
{
	return (struct place){ .fetch = fetch_direct("\\0"), .type = type, .unavailable = reason };
}

/* `start` counts bits from the start of the value that the piece is of. */
static struct place piece_place(struct arena *arena, const struct piece *piece,
				const struct member *part, uint64_t start)
{
	struct place place = { piece->fetch, part->type, .bit_size = part->bit_size };
	uint64_t skipped = start - piece->offset * 8;

	if (piece->unavailable)
		return place_unavailable(part->type, piece->unavailable);
	if (fetch_is_memory(&piece->fetch)) {
		place.fetch = fetch_moved(arena, piece->fetch, (int64_t)(skipped / 8));
		place.bit_offset = skipped % 8;
		return place;
	}
	place.bit_offset = skipped + (uint64_t)piece->shift * 8;
	if (place.bit_offset && !place.bit_size)
		place.bit_size = part->type->size * 8;
	return place;
}

static struct place part_of_pieces(struct arena *arena, piece_list pieces,
				   const struct member *part, uint64_t start)
{
	uint64_t end = start + (part->bit_size ?: part->type->size * 8);
	struct place place = place_unavailable(part->type, reason_optimised_out);
	bool has_parts = type_is_aggregate(part->type) || part->type->kind == TYPE_ARRAY;

	vector_each(piece, &pieces) {
		uint64_t first = piece->offset * 8, last = first + piece->size * 8;

		if (first <= start && end <= last)
			return piece_place(arena, piece, part, start);
		if (last <= start || end <= first)
			continue;
		if (!piece->unavailable && has_parts)
			place.unavailable = "it lies in several places: name a part of it";
		else if (!piece->unavailable)
			place.unavailable = "it lies in several places, which tracefs cannot join";
		else if (place.unavailable == reason_optimised_out)
			place.unavailable = piece->unavailable;
	}
	place.pieces = pieces;
	place.bit_offset = start;
	place.bit_size = part->bit_size;
	return place;
}

struct place place_of_pieces(struct arena *arena, const struct type *type, piece_list pieces)
{
	struct place place = part_of_pieces(arena, pieces, &(struct member){ "", type }, 0);
	const struct piece *first = pieces.items;

	/* As with a struct in memory, a type such as :u64 reads the first word. */
	if (place.pieces.count && type_is_aggregate(type) && !first->offset &&
	    first->size == arch_host()->word_size && !first->unavailable &&
	    !fetch_is_memory(&first->fetch)) {
		place.fetch = first->fetch;
		place.unavailable = NULL;
	}
	return place;
}

/* Moves to a part of the struct or array that the place is. */
static void part_enter(struct arena *arena, struct place *place, const struct member *part)
{
	int64_t bits = (int64_t)part->bit_offset;

	if (place->pieces.count) {
		*place = part_of_pieces(arena, place->pieces, part,
					place->bit_offset + part->bit_offset);
		return;
	}
	place->type = part->type;
	if (!fetch_is_memory(&place->fetch)) {
		place->bit_offset += part->bit_offset;
		place->bit_size = part->bit_size ?: (unsigned int)part->type->size * 8;
		if (place->bit_offset + place->bit_size > kernel_word_bits() && !place->unavailable)
			place->unavailable =
				"it lies in a struct that is spread over several registers";
		if (!place->bit_offset && !part->bit_size)
			place->bit_size = 0;
		return;
	}
	place->fetch = fetch_moved(arena, place->fetch, bits / 8);
	place->bit_offset = (unsigned int)(bits % 8);
	place->bit_size = part->bit_size;
}

bool place_halve(struct arena *arena, const struct place *place, struct fetch halves[2])
{
	struct member half = { "", type_integer(arena, 4, false) };

	if (!place->pieces.count || place->bit_size || !place->type || place->type->size != 8 ||
	    type_is_aggregate(place->type) || place->type->kind == TYPE_ARRAY)
		return false;
	for (size_t i = 0; i < 2; i++) {
		struct place part =
			part_of_pieces(arena, place->pieces, &half, place->bit_offset + 32 * i);

		if (part.unavailable || part.bit_offset || !part.fetch.cannot_fail)
			return false;
		halves[i] = part.fetch;
	}
	return true;
}

static bool can_be_address(const struct type *type)
{
	return type->kind == TYPE_POINTER ||
	       (type->kind != TYPE_FLOAT &&
		(type->size == 8 || type->size == arch_host()->word_size));
}

struct error *place_follow(struct arena *arena, struct place *place, int64_t offset, bool user)
{
	const struct type *type = place->type;

	if (type && (type->kind == TYPE_ARRAY || type_is_aggregate(type)) &&
	    fetch_is_memory(&place->fetch))
		place->fetch = fetch_moved(arena, place->fetch, offset);
	else if (place->bit_size || (type && !can_be_address(type)))
		return error_new("a value of type %s is no address",
				 type_spelling(arena, type ?: type_void()));
	else
		place->fetch =
			fetch_memory(arena, place->fetch, offset, user || place->points_to_user);
	place->type = NULL;
	place->pieces = (piece_list){ 0 };
	if (place->fetch.pointer && place->fetch.offset != (int32_t)place->fetch.offset)
		return error_new("the offset %" PRId64 " is too large for tracefs",
				 place->fetch.offset);
	return NULL;
}

struct error *place_element(struct arena *arena, struct place *place, int64_t index)
{
	const struct type *type = place->type, *element = type ? type->target : NULL;

	if (!type || (element && element->kind == TYPE_VOID))
		return error_hint(error_new("the type that this points to is not known"),
				  "cast it, as in ((struct name *)arg1)->member, or give an "
				  "offset and a type, as in +8(arg1):u32");
	if (!element)
		return error_new("a value of type %s is no pointer and no array",
				 type_spelling(arena, type));
	if (index && element->is_declaration && !type_members(element)->count)
		return error_new("the size of %s is not known: %s", type_spelling(arena, element),
				 element->problem ?: "it is only declared");
	if (index != (int32_t)index || element->size > INT32_MAX ||
	    (type->count && (index < 0 || (uint64_t)index >= type->count)))
		return error_new("index %" PRId64 " is outside %s", index,
				 type_spelling(arena, type));
	if (type->kind == TYPE_ARRAY && !fetch_is_memory(&place->fetch)) {
		part_enter(arena, place,
			   &(struct member){ "", element, (uint64_t)index * element->size * 8, 0 });
		return NULL;
	}
	TRY(place_follow(arena, place, index * (int64_t)element->size, false));
	place->type = element;
	return NULL;
}

static struct error *index_check(struct arena *arena, const struct place *index)
{
	const struct type *type = index->type;

	/* Where a function's types are not known, an argument is a pointer to void. */
	if (!type || type->kind == TYPE_INTEGER || type->kind == TYPE_ENUM ||
	    (type->kind == TYPE_POINTER && type->target->kind == TYPE_VOID))
		return NULL;
	return error_new("a value of type %s is no index", type_spelling(arena, type));
}

struct error *place_element_at(struct arena *arena, struct place *place, const struct place *index)
{
	struct address_sum sum = { .index = *index };
	struct fetch first;

	if (place->sum || index->sum)
		return error_hint(error_new("a path can have only one index that is no constant"),
				  "a script can follow more: see `ftctl run --help`");
	place_unwrap(arena, &sum.index);
	TRY(index_check(arena, &sum.index));
	TRY(place_element(arena, place, 0));
	first = place->fetch;
	place->unavailable = place->unavailable ?: sum.index.unavailable;
	if (place->unavailable)
		return NULL;
	if (!fetch_is_memory(&first))
		return error_new("the array is in registers, so its index must be a constant");
	if (place->type->is_declaration)
		type_members(place->type);
	sum.scale = place->type->size;
	if (!sum.scale)
		return error_new("the size of %s is not known", type_spelling(arena, place->type));
	sum.is_global = !first.pointer;
	sum.base = sum.is_global ? first : fetch_pointer(arena, &first);
	place->fetch = fetch_memory(arena, fetch_direct(SUM_ROOT), sum.is_global ? 0 : first.offset,
				    first.user);
	place->sum = arena_copy(arena, &sum, sizeof(sum));
	return NULL;
}

/* Bounds one search. Anonymous members can reach one struct by very many ways. */
struct walk {
	const char *name;
	size_t visited, limit;
};

static bool member_find(struct walk *walk, const struct type *type, int depth, struct member *found)
{
	const member_list *members = type_members(type);

	walk->visited += members->count;
	vector_each(member, members) {
		if (text_equal(member->name, walk->name)) {
			*found = *member;
			return true;
		}
	}
	vector_each(member, members) {
		if (!*member->name && depth < NESTING_LIMIT && walk->visited < TYPE_WALK_LIMIT &&
		    member_find(walk, member->type, depth + 1, found)) {
			found->bit_offset += member->bit_offset;
			return true;
		}
	}
	return false;
}

static void members_collect(struct arena *arena, struct walk *walk, const struct member *whole,
			    int depth, member_list *all)
{
	walk->visited += type_members(whole->type)->count;
	vector_each(member, type_members(whole->type)) {
		struct member part = *member;

		part.bit_offset += whole->bit_offset;
		if (*part.name)
			vector_push(arena, all, part);
		else if (depth < NESTING_LIMIT && walk->visited < walk->limit)
			members_collect(arena, walk, &part, depth + 1, all);
	}
}

member_list type_members_flat(struct arena *arena, const struct type *type, size_t limit)
{
	member_list all = { 0 };

	members_collect(arena, &(struct walk){ .limit = limit }, &(struct member){ "", type }, 0,
			&all);
	return all;
}

string_list type_member_names(struct arena *arena, const struct type *type)
{
	member_list members = type_members_flat(arena, type, TYPE_WALK_LIMIT);
	string_list names = { 0 };

	vector_each(member, &members)
		vector_push(arena, &names, member->name);
	return names;
}

/* People often leave out a level, as in bio->bi_size. */
static const char *nested_holder(const struct type *type, const char *name)
{
	struct walk walk = { name };
	struct member inner;

	vector_each(member, type_members(type))
		if (*member->name && walk.visited < TYPE_WALK_LIMIT &&
		    member_find(&walk, member->type, 0, &inner))
			return member->name;
	return NULL;
}

static struct error *member_error(const struct type *type, const char *name)
{
	auto_arena struct arena *arena = arena_new();
	const char *spelling = type_spelling(arena, type), *holder = nested_holder(type, name);
	string_list names = type_member_names(arena, type);
	struct error *error;

	if (type->problem)
		return error_new("%s", type->problem);
	if (!names.count)
		return error_new("the members of %s are not known: it is only declared", spelling);
	error = error_new("%s has no member %s", spelling, name);
	if (holder)
		return error_hint(error, "did you mean %s.%s?", holder, name);
	return suggest_among(error, name, &names, "members");
}

struct error *type_member_find(struct arena *arena, const struct type *type, const char *name,
			       struct member *member)
{
	struct walk walk = { name };

	if (member_find(&walk, type, 0, member))
		return NULL;
	if (walk.visited >= TYPE_WALK_LIMIT)
		return error_new("%s has over %d members, with those of its anonymous parts",
				 type_spelling(arena, type), TYPE_WALK_LIMIT);
	return member_error(type, name);
}

struct error *place_member(struct arena *arena, struct place *place, const char *name)
{
	struct member member = { .type = type_void() };

	if (!place->type || place->type->target)
		TRY(place_element(arena, place, 0));
	if (!type_is_aggregate(place->type))
		return error_new("a value of type %s has no members",
				 type_spelling(arena, place->type));
	TRY(type_member_find(arena, place->type, name, &member));
	part_enter(arena, place, &member);
	return NULL;
}

void place_unwrap(struct arena *arena, struct place *place)
{
	struct place inner = *place;

	for (int depth = 0; depth < NESTING_LIMIT && inner.type; depth++) {
		const member_list *members = type_members(inner.type);

		if (!type_is_aggregate(inner.type))
			*place = inner;
		if (members->count != 1)
			return;
		part_enter(arena, &inner, &members->items[0]);
	}
}
