/*
 * Traces the DWARF location of a parameter back to its function's entry. Few locations hold there
 * as they are written:
 *
 *   a list with a range at the entry   holds, unless it names a slot of the function's own frame
 *   a list that starts later           holds once the code up to there has run
 *   one location for all addresses     holds after the prologue, and so may its frame base
 *
 * So each is worked out in a run of the code (prologue.h), which gives the origin of its bytes.
 * The caller has filled the slots in its own frame, except for home slots: those that Go and
 * ms_abi set aside there for parameters that come in registers.
 */
#include "dwarf_prologue.h"

#include "ftctl/base/text.h"

/* Of a larger value, the rest is taken to follow these bytes, if they lie together in memory. */
#define TRACED_BYTES 128
#define LATER_RANGE_LIMIT 8
/* Damaged types can hold themselves. */
#define NESTING_LIMIT 4

static const struct origin unknown;

struct parameter_search {
	struct frame *frame;
	const struct type *type;
	const struct abi_slot *slot;
	Dwarf_Attribute attribute;
	size_t go_registers_left; /* at most, as it is assigned */
	bool is_listed;
	uint64_t address; /* from which the location at hand holds, or IN_BODY */
	piece_list pieces;
};

/* An optimiser also stores what the body computes or loads, and that is no parameter. */
static struct origin moved_byte(const struct frame *frame, const struct origin *byte)
{
	if (!byte || (frame->is_optimised && byte->kind != ORIGIN_REGISTER &&
		      byte->kind != ORIGIN_FLOAT && byte->kind != ORIGIN_STACK))
		return unknown;
	/* Where clang joins loads into an ldm, it names their registers before they are loaded. */
	if (frame->dwarf->elf->arch == &arch_armhf && byte->kind == ORIGIN_REGISTER &&
	    byte->reg >= arch_armhf.arguments.count)
		return unknown;
	return *byte;
}

/* Its home slots are the first four. */
static bool is_windows_home(const struct origin *stored, int64_t offset)
{
	static const uint8_t registers[] = { 2, 1, 8, 9 }; /* %cx, %dx, %r8, %r9 */

	return stored &&
	       (stored->kind == ORIGIN_FLOAT ||
		(stored->kind == ORIGIN_REGISTER && stored->reg == registers[offset / 8 - 1]));
}

static struct origin caller_slot_byte(struct parameter_search *search, int64_t offset)
{
	struct origin passed = { ORIGIN_STACK, .offset = (int32_t)offset };
	const struct abi_slot *slot = search->slot;
	struct frame *frame = search->frame;
	const struct origin *stored;

	if (frame->compiler == COMPILER_GO) {
		if (search->is_listed ||
		    go_needs_stack(frame->scratch, search->type, search->go_registers_left))
			return passed;
		return moved_byte(frame, prologue_first_store(frame_whole_run(frame), offset));
	}
	if (offset >= 40 || !frame_may_be_windows(frame))
		return passed;
	stored = prologue_first_store(frame_whole_run(frame), offset);
	if (is_windows_home(stored, offset))
		return slot->is_on_stack ? unknown : *stored;
	if (slot->is_on_stack || (!slot->number && slot->unavailable != reason_float_register))
		return passed;
	frame->has_home_slots = true;
	return unknown;
}

/* What a byte of the stack holds once the parameter that lives there is in place. */
static struct origin slot_byte(struct parameter_search *search, int64_t offset)
{
	struct frame *frame = search->frame;
	const struct prologue *run = frame->is_optimised ? NULL : frame_run_to(frame, IN_BODY);
	bool is_callers = offset >= frame->dwarf->elf->arch->stack_argument_start;
	struct word top = word_address(0);
	struct origin byte;

	/* Before its range starts, the slot may have served another variable. */
	if (!is_callers && search->address > frame->entry) {
		run = frame_run_to(frame, search->address);
		if (!run)
			return unknown;
		byte = prologue_byte(run, &top, offset);
		if (prologue_first_store(run, offset))
			return moved_byte(frame, &byte);
	}
	if (run && (is_callers || run->has_called || prologue_first_store(run, offset)))
		return prologue_byte(run, &top, offset);
	if (is_callers)
		return caller_slot_byte(search, offset);
	return moved_byte(frame, prologue_first_store(frame_whole_run(frame), offset));
}

static struct origin memory_byte(struct parameter_search *search, const struct word *address,
				 int64_t offset)
{
	struct frame *frame = search->frame;
	int64_t base;

	if (offset != (int32_t)offset)
		return unknown;
	if (word_is_address(address, &base))
		return slot_byte(search, base + offset);
	return prologue_byte(frame_run_to(frame, frame->entry), address, offset);
}

static void memory_trace(struct parameter_search *search, const struct location *location,
			 uint64_t address, struct origin *bytes, size_t count)
{
	int64_t offset = location->base.offset;
	struct word base = frame_below_cfa(search->frame, 0), pointer = { 0 };

	if (offset != (int32_t)offset)
		return;
	if (location->kind == LOCATION_FRAME)
		base = frame_base(search->frame);
	else if (location->kind == LOCATION_MEMORY)
		base = frame_register(search->frame, location->base.reg, address);
	if (location->is_indirect) {
		for (unsigned int i = 0; i < search->frame->dwarf->elf->arch->word_size; i++)
			pointer.bytes[i] = memory_byte(search, &base, offset + i);
		base = pointer;
		offset = 0;
	}
	for (size_t i = 0; i < count; i++)
		bytes[i] = memory_byte(search, &base, offset + (int64_t)i);
}

static bool origin_follows(const struct origin *first, size_t distance)
{
	const struct origin *next = first + distance;

	return next->kind == first->kind &&
	       (first->kind == ORIGIN_FLOAT ||
		(next->reg == first->reg && next->slot == first->slot &&
		 next->offset == first->offset + (int32_t)distance));
}

/* False for an origin that is no place of a parameter. */
static bool origin_fetch(const struct frame *frame, const struct origin *origin,
			 struct piece *piece)
{
	const struct arch *arch = frame->dwarf->elf->arch;
	struct arena *arena = frame->dwarf->arena;
	struct fetch base = fetch_direct(arch->stack_pointer);

	switch (origin->kind) {
	case ORIGIN_FLOAT:
		piece->unavailable = reason_float_register;
		return true;
	case ORIGIN_REGISTER:
		piece->fetch = fetch_direct(arch->dwarf_registers.names[origin->reg]);
		piece->shift = origin->offset;
		return true;
	case ORIGIN_POINTED:
		base = fetch_direct(arch->dwarf_registers.names[origin->reg]);
		break;
	case ORIGIN_INDIRECT:
		base = fetch_memory(arena, base, origin->slot, false);
		base.cannot_fail = true;
		break;
	case ORIGIN_STACK:
		break;
	default:
		return false;
	}
	piece->fetch = fetch_memory(arena, base, origin->offset, false);
	piece->fetch.cannot_fail = origin->kind == ORIGIN_STACK;
	return true;
}

/* Whether any of the piece is more than padding, where compilers leave whatever is at hand. */
static bool holds_data(const struct type *type, uint64_t start, const struct piece *piece,
		       int depth)
{
	if (!pieces_overlap(&(struct piece){ start, type->size }, piece))
		return false;
	if (!type_members(type)->count || depth == NESTING_LIMIT)
		return true;
	return vector_any(
		member, type_members(type),
		holds_data(member->type, start + member->bit_offset / 8, piece, depth + 1));
}

static void register_note(struct frame *frame, const char *name)
{
	const struct register_list *go = &frame->dwarf->elf->arch->go_arguments;

	frame->uses_si_or_di |= text_equal(name, "%si") || text_equal(name, "%di");
	for (size_t i = frame->go_registers; i < go->count; i++)
		if (text_equal(name, go->names[i]))
			frame->go_registers = i + 1;
}

/* The first word on some bytes counts: a later one may be of a value that the body has given. */
static void piece_add(struct parameter_search *search, struct piece piece)
{
	if (!holds_data(search->type, 0, &piece, 0) ||
	    vector_any(known, &search->pieces, pieces_overlap(known, &piece)))
		return;
	register_note(search->frame, fetch_root(search->frame->scratch, &piece.fetch));
	vector_push(search->frame->dwarf->arena, &search->pieces, piece);
}

static void origins_add(struct parameter_search *search, const struct expression *part,
			const struct origin *bytes, size_t count)
{
	for (size_t first = 0, size; first < count; first += size) {
		struct piece piece = { part->offset + first };

		for (size = 1; first + size < count && origin_follows(bytes + first, size);)
			size++;
		piece.size = size == TRACED_BYTES ? part->size : size;
		if (origin_fetch(search->frame, bytes + first, &piece))
			piece_add(search, piece);
	}
}

/* A constant, a global, or what the compiler computes. */
static void value_add(struct parameter_search *search, const struct expression *part)
{
	struct frame *frame = search->frame;
	struct piece piece = expression_piece(frame->dwarf, frame->function, &search->attribute,
					      part, frame->entry);

	/* clang calls those bytes of a union 0 that the function does not read. */
	if (frame->compiler == COMPILER_GCC || part->size == search->type->size)
		piece_add(search, piece);
}

static void part_add(struct parameter_search *search, const struct expression *part)
{
	struct frame *frame = search->frame;
	const struct arch *arch = frame->dwarf->elf->arch;
	struct origin bytes[TRACED_BYTES] = { 0 };
	size_t count = MIN(part->size, TRACED_BYTES);
	struct register_bytes held;
	struct location location;
	struct word value;

	if (register_bytes_parse(&search->attribute, part, &held)) {
		value = frame_register(frame, held.reg, search->address);
		for (size_t i = 0; i < MIN(count, held.count); i++)
			bytes[i] = moved_byte(frame, &value.bytes[held.first + i]);
		if (held.reg >= arch->dwarf_registers.count && search->address <= frame->entry)
			for (size_t i = 0; i < count; i++)
				bytes[i].kind = ORIGIN_FLOAT;
	} else if (location_parse(part->ops, part->count, &location)) {
		memory_trace(search, &location, search->address, bytes, count);
	} else if (part->count && search->address <= frame->entry) {
		value_add(search, part);
	}
	origins_add(search, part, bytes, count);
}

static void location_add(struct parameter_search *search, const Dwarf_Op *ops, size_t count,
			 uint64_t address)
{
	expression_list parts =
		expression_split(search->frame->scratch, ops, count, search->type->size);

	if (search->frame->compiler == COMPILER_GO)
		go_parts_align(search->frame->scratch, search->type, &parts);
	search->address = address;
	vector_each(part, &parts)
		part_add(search, part);
}

static bool is_whole(const struct parameter_search *search)
{
	uint64_t size = 0;

	vector_each(piece, &search->pieces)
		size += piece->size;
	return size == search->type->size;
}

/* A range of no length counts too: gcc gives one to a value that the first statement changes. */
piece_list frame_parameter_pieces(struct frame *frame, Dwarf_Die *parameter,
				  const struct abi_slot *slot)
{
	struct parameter_search search = { frame, die_type(frame->dwarf, parameter), slot };
	Dwarf_Addr base, start, end;
	size_t count, later = 0;
	ptrdiff_t next = 0;
	Dwarf_Op *ops;

	if (!location_attribute(parameter, DW_AT_location, &search.attribute))
		return search.pieces;
	search.go_registers_left =
		frame->dwarf->elf->arch->go_arguments.count - frame->go_registers;
	search.is_listed = location_is_list(&search.attribute);
	while ((next = dwarf_getlocations(&search.attribute, next, &base, &start, &end, &ops,
					  &count)) > 0) {
		if (!search.is_listed)
			location_add(&search, ops, count, IN_BODY);
		else if (start == frame->entry || (start < frame->entry && frame->entry < end))
			location_add(&search, ops, count, frame->entry);
		else if (start > frame->entry && later++ < LATER_RANGE_LIMIT && !is_whole(&search))
			location_add(&search, ops, count, start);
	}
	return search.pieces;
}
