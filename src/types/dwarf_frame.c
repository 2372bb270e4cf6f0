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
#include "dwarf_frame.h"

#include "ftctl/base/text.h"

/* Of a larger value, the rest is taken to follow these bytes, if they lie together in memory. */
#define TRACED_BYTES 128
#define CALL_FRAME_ROW_LIMIT 1000
#define LATER_RANGE_LIMIT 8
/* Damaged types can hold themselves. */
#define NESTING_LIMIT 4
/* The address of a location that is given once. */
#define IN_BODY 0

static const struct origin unknown;

struct parameter_search {
	struct frame *frame;
	const struct type *type;
	const struct abi_slot *slot;
	Dwarf_Attribute attribute;
	bool is_listed;
	uint64_t address; /* from which the location at hand holds, or IN_BODY */
	piece_list pieces;
};

static size_t first_row_find(Dwarf_Lines *rows, size_t count, uint64_t address)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		Dwarf_Addr start = 0;

		dwarf_lineaddr(dwarf_onesrcline(rows, middle), &start);
		if (start < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Where the prologue ends, or 0. LLVM marks the row, and gcc starts its second one there. */
static uint64_t body_find(const struct frame *frame)
{
	Dwarf_Die *unit = unit_at(frame->dwarf, frame->entry);
	Dwarf_Lines *rows;
	size_t count;

	if (!unit || dwarf_getsrclines(unit, &rows, &count) != 0)
		return 0;
	for (size_t i = first_row_find(rows, count, frame->entry); i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		bool is_marked = false;
		Dwarf_Addr address;

		if (dwarf_lineaddr(row, &address) != 0 ||
		    dwarf_haspc(frame->function, address) != 1)
			break;
		dwarf_lineprologueend(row, &is_marked);
		if (is_marked || (frame->compiler == COMPILER_GCC && address > frame->entry))
			return address;
	}
	return 0;
}

/* The run up to an address, or NULL if the code cannot be followed so far. */
static const struct prologue *run_to(struct frame *frame, uint64_t address)
{
	struct prologue **kept = &frame->at_range;

	if (address == IN_BODY && !frame->at_body) {
		frame->body = body_find(frame);
		frame->at_body = prologue_new(frame->scratch, frame->dwarf->elf, frame->entry);
		frame->at_body->is_before_body = !frame->is_optimised;
	}
	if (address == IN_BODY)
		return prologue_run(frame->at_body, frame->body) ? frame->at_body : NULL;
	if (address == frame->entry)
		kept = &frame->at_entry;
	if (!*kept || (*kept)->address > address)
		*kept = prologue_new(frame->scratch, frame->dwarf->elf, frame->entry);
	return prologue_run(*kept, address) ? *kept : NULL;
}

static const struct prologue *frame_whole_run(struct frame *frame)
{
	if (!frame->at_end) {
		frame->at_end = prologue_new(frame->scratch, frame->dwarf->elf, frame->entry);
		prologue_run(frame->at_end, UINT64_MAX);
	}
	return frame->at_end;
}

/* The register's value, where the CFA is that far above it. */
static struct word below_call_frame(const struct frame *frame, uint64_t distance)
{
	return word_address((int64_t)(frame->dwarf->elf->arch->stack_argument_start - distance));
}

/*
 * Optimised code may set its frame up late, on only some paths, and on x86-64 it pushes arguments
 * for its calls. So the stack pointer is known only if the frame stands where the body starts.
 */
static struct word body_register(struct frame *frame, uint64_t reg)
{
	const struct prologue *run = run_to(frame, IN_BODY);
	int64_t initial = frame->dwarf->elf->arch->stack_argument_start, deepest = 0, at_body, last;
	uint64_t stack_pointer = frame->at_body->stack_pointer, address = frame->entry;
	bool has_frame_pointer = false;
	struct based row;

	if (run && !frame->is_optimised)
		return run->registers[reg];
	for (int i = 0; i < CALL_FRAME_ROW_LIMIT && dwarf_haspc(frame->function, address) == 1 &&
			call_frame_find(frame->dwarf, address, &row, &address);
	     i++) {
		if (row.reg == reg && reg != stack_pointer)
			return below_call_frame(frame, row.offset);
		has_frame_pointer |= row.reg != stack_pointer;
		deepest = MAX(deepest, row.offset);
	}
	if (reg != stack_pointer || address == frame->entry)
		return (struct word){ 0 };
	if (!has_frame_pointer && (deepest == initial || !initial))
		return below_call_frame(frame, deepest);
	if (!has_frame_pointer && call_frame_find(frame->dwarf, frame->body, &row, NULL) &&
	    row.offset > initial)
		return below_call_frame(frame, row.offset);
	if (has_frame_pointer && run && word_is_address(&run->registers[reg], &at_body) &&
	    at_body && word_is_address(&frame_whole_run(frame)->registers[reg], &last) &&
	    last == at_body)
		return run->registers[reg];
	return (struct word){ 0 };
}

static bool is_argument_register(const struct arch *arch, uint64_t reg)
{
	for (size_t i = 0; i < arch->arguments.count; i++)
		if (text_equal(arch->arguments.names[i], arch->dwarf_registers.names[reg]))
			return true;
	return false;
}

static struct word register_at(struct frame *frame, uint64_t reg, uint64_t address)
{
	const struct prologue *run;
	struct based row;

	if (reg >= frame->dwarf->elf->arch->dwarf_registers.count)
		return (struct word){ 0 };
	/* Optimised code has one register for all addresses only if the value stays in it. */
	if (address == IN_BODY && frame->is_optimised && frame->tracks_variables &&
	    is_argument_register(frame->dwarf->elf->arch, reg))
		address = frame->entry;
	if (address == IN_BODY)
		return body_register(frame, reg);
	run = run_to(frame, address);
	if (run)
		return run->registers[reg];
	if (call_frame_find(frame->dwarf, address, &row, NULL) && row.reg == reg)
		return below_call_frame(frame, row.offset);
	return (struct word){ 0 };
}

static bool is_list(Dwarf_Attribute *attribute)
{
	return dwarf_formblock(attribute, &(Dwarf_Block){ 0 }) != 0;
}

static struct word frame_base(struct frame *frame)
{
	struct location location;
	Dwarf_Attribute attribute;
	struct word base;
	size_t count;
	Dwarf_Op *ops;

	if (!dwarf_attr(frame->function, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation_addr(&attribute, frame->entry, &ops, &count, 1) != 1 ||
	    !location_parse(ops, count, &location) || location.is_indirect ||
	    location.kind == LOCATION_FRAME)
		return (struct word){ 0 };
	if (location.kind == LOCATION_CALL_FRAME)
		return below_call_frame(frame, 0);
	base = register_at(frame, location.base.reg, is_list(&attribute) ? frame->entry : IN_BODY);
	return word_add(&base, location.base.offset);
}

/* An optimiser also stores what the body computes or loads, and that is no parameter. */
static struct origin moved_byte(const struct frame *frame, const struct origin *byte)
{
	if (!byte || (frame->is_optimised && byte->kind != ORIGIN_REGISTER &&
		      byte->kind != ORIGIN_FLOAT && byte->kind != ORIGIN_STACK))
		return unknown;
	return *byte;
}

/* Go passes in registers what has no longer array, and fits the registers that are left. */
static bool holds_array(const struct type *type, int depth)
{
	if (type->kind == TYPE_ARRAY && type->count > 1)
		return true;
	return depth < NESTING_LIMIT &&
	       vector_any(member, type_members(type), holds_array(member->type, depth + 1));
}

/* ms_abi passes nothing in %si and %di. */
bool frame_may_be_windows(struct frame *frame)
{
	const uint64_t si_and_di = 1 << 4 | 1 << 5;

	return frame->compiler == COMPILER_GCC && frame->dwarf->elf->arch == &arch_x86_64 &&
	       !frame->uses_si_or_di && !(frame_whole_run(frame)->used & si_and_di);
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
		if (search->is_listed || holds_array(search->type, 0))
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
	const struct prologue *run = frame->is_optimised ? NULL : run_to(frame, IN_BODY);
	bool is_callers = offset >= frame->dwarf->elf->arch->stack_argument_start;
	struct word top = word_address(0);
	struct origin byte;

	/* Before its range starts, the slot may have served another variable. */
	if (!is_callers && search->address > frame->entry) {
		run = run_to(frame, search->address);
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
	return prologue_byte(run_to(frame, frame->entry), address, offset);
}

static void memory_trace(struct parameter_search *search, const struct location *location,
			 uint64_t address, struct origin *bytes, size_t count)
{
	int64_t offset = location->base.offset;
	struct word base = below_call_frame(search->frame, 0), pointer = { 0 };

	if (offset != (int32_t)offset)
		return;
	if (location->kind == LOCATION_FRAME)
		base = frame_base(search->frame);
	else if (location->kind == LOCATION_MEMORY)
		base = register_at(search->frame, location->base.reg, address);
	if (location->is_indirect) {
		for (int i = 0; i < 8; i++)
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

/* The first word on some bytes counts: a later one may be of a value that the body has given. */
static void piece_add(struct parameter_search *search, struct piece piece)
{
	const char *root = fetch_root(search->frame->scratch, &piece.fetch);

	if (!holds_data(search->type, 0, &piece, 0) ||
	    vector_any(known, &search->pieces, pieces_overlap(known, &piece)))
		return;
	search->frame->uses_si_or_di |= text_equal(root, "%si") || text_equal(root, "%di");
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
		value = register_at(frame, held.reg, search->address);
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

	if (!dwarf_attr(parameter, DW_AT_location, &search.attribute))
		return search.pieces;
	search.is_listed = is_list(&search.attribute);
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
