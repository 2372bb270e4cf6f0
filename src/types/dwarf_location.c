/*
 * Turns the DWARF location of a variable into a fetch. A location is a program for a stack machine,
 * and may differ from one address to the next. A fetch can only name a register, a constant, or
 * memory at a fixed distance from a register or within the file. So only those forms are taken,
 * and any other makes the variable unavailable, with a reason. For a local on x86-64:
 *
 *   the variable                  DW_OP_fbreg -20
 *   its function's frame base     DW_OP_call_frame_cfa
 *   the CFA at this address       register 6 + 16, by .eh_frame or .debug_frame
 *   the fetch                     -4(%bp)
 *
 * DW_OP_piece joins several such programs, each for some bytes of the value.
 */

#include "dwarf_location.h"

#include "ftctl/symbols/vmlinux.h"

static const char too_complex[] = "the compiler computes it here in a way that tracefs cannot";

struct locator {
	struct dwarf_file *dwarf;
	Dwarf_Die *function;
	uint64_t address;
};

static bool register_op(const Dwarf_Op *op, uint64_t *reg)
{
	*reg = op->atom == DW_OP_regx ? op->number : (uint64_t)(op->atom - DW_OP_reg0);
	return op->atom == DW_OP_regx || (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31);
}

static bool based_op(const Dwarf_Op *op, struct based *sum)
{
	if (op->atom == DW_OP_bregx)
		*sum = (struct based){ op->number, (int64_t)op->number2 };
	else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		*sum = (struct based){ op->atom - DW_OP_breg0, (int64_t)op->number };
	else
		return false;
	return true;
}

/* Go writes an expression as a block, which libdw refuses from DWARF 4 on. Short ones are alike. */
bool location_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attribute)
{
	Dwarf_Block block;

	if (!dwarf_attr_integrate(die, name, attribute))
		return false;
	if (attribute->form == DW_FORM_block1 && dwarf_formblock(attribute, &block) == 0 &&
	    block.length < 128)
		attribute->form = DW_FORM_exprloc;
	return true;
}

bool location_is_list(Dwarf_Attribute *attribute)
{
	return dwarf_formblock(attribute, &(Dwarf_Block){ 0 }) != 0;
}

bool location_parse(const Dwarf_Op *ops, size_t count, struct location *location)
{
	*location = (struct location){ LOCATION_MEMORY };
	if (count == 2 && ops[1].atom == DW_OP_deref)
		location->is_indirect = true;
	else if (count != 1)
		return false;
	if (ops->atom == DW_OP_fbreg) {
		location->kind = LOCATION_FRAME;
		location->base.offset = (int64_t)ops->number;
	} else if (ops->atom == DW_OP_call_frame_cfa) {
		location->kind = LOCATION_CALL_FRAME;
	} else if (count == 1 && register_op(ops, &location->base.reg)) {
		location->kind = LOCATION_REGISTER;
	} else {
		return based_op(ops, &location->base);
	}
	return true;
}

static bool constant_op(const Dwarf_Op *op, uint64_t *value)
{
	bool is_literal = op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31;

	*value = is_literal ? (uint64_t)(op->atom - DW_OP_lit0) : op->number;
	return is_literal || (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts);
}

/* Returns how many operations it has taken. A bool has a mask of 1, or a type of no bytes. */
static size_t narrowing_take(Dwarf_Attribute *attribute, const Dwarf_Op *op,
			     struct register_bytes *bytes)
{
	uint64_t number;
	Dwarf_Die type;

	if (op->atom == DW_OP_convert && dwarf_getlocation_die(attribute, op, &type) == 0 &&
	    die_number(&type, DW_AT_byte_size, &number)) {
		bytes->count = MIN(bytes->count, MAX(number, 1));
		return 1;
	}
	if (!constant_op(op, &number))
		return 0;
	if (op[1].atom == DW_OP_shr && number % 8 == 0 && number / 8 < bytes->count) {
		bytes->first += number / 8;
		bytes->count -= number / 8;
		return 2;
	}
	if (op[1].atom != DW_OP_and || !number || (number & (number + 1)))
		return 0;
	bytes->count = MIN(bytes->count, number == 1 ? 1U : __builtin_popcountll(number) / 8U);
	return 2;
}

bool register_bytes_parse(Dwarf_Attribute *attribute, const struct expression *part,
			  struct register_bytes *bytes)
{
	struct based sum;

	*bytes = (struct register_bytes){ .count = 8 };
	if (part->count == 1)
		return register_op(part->ops, &bytes->reg);
	if (!part->count || !based_op(part->ops, &sum) || sum.offset ||
	    part->ops[part->count - 1].atom != DW_OP_stack_value)
		return false;
	bytes->reg = sum.reg;
	for (size_t i = 1, taken; i < part->count - 1; i += taken) {
		taken = narrowing_take(attribute, &part->ops[i], bytes);
		if (!taken)
			return false;
	}
	return true;
}

expression_list expression_split(struct arena *arena, const Dwarf_Op *ops, size_t count,
				 uint64_t size)
{
	expression_list parts = { 0 };
	uint64_t offset = 0, length;
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		/* After a piece that is no whole number of bytes, the offsets would be wrong. */
		if (ops[i].atom == DW_OP_bit_piece)
			return parts;
		if (ops[i].atom != DW_OP_piece)
			continue;
		length = MIN(ops[i].number, size - offset);

		vector_push(arena, &parts,
			    (struct expression){ ops + first, i - first, offset, length });
		offset += length;
		first = i + 1;
	}
	if (!first)
		vector_push(arena, &parts, (struct expression){ ops, count, 0, size });
	return parts;
}

bool call_frame_find(struct dwarf_file *dwarf, uint64_t address, struct based *sum, uint64_t *end)
{
	Dwarf_CFI *tables[] = { dwarf->frames, dwarf_getcfi(dwarf->handle) };

	for (size_t i = 0; i < ARRAY_COUNT(tables); i++) {
		auto_free Dwarf_Frame *frame = NULL;
		size_t count;
		Dwarf_Op *ops;

		if (tables[i] && dwarf_cfi_addrframe(tables[i], address, &frame) == 0)
			return dwarf_frame_info(frame, NULL, end, NULL) >= 0 &&
			       dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 &&
			       based_op(ops, sum);
	}
	return false;
}

static bool frame_base_find(const struct locator *locator, struct based *sum)
{
	Dwarf_Attribute attribute;
	size_t count;
	Dwarf_Op *ops;

	if (!locator->function ||
	    !location_attribute(locator->function, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation_addr(&attribute, locator->address, &ops, &count, 1) != 1 ||
	    count != 1)
		return false;
	if (ops->atom == DW_OP_call_frame_cfa)
		return call_frame_find(locator->dwarf, locator->address, sum, NULL);
	sum->offset = 0;
	return register_op(ops, &sum->reg) || based_op(ops, sum);
}

static const char *register_fetch(const struct locator *locator, uint64_t reg, struct fetch *fetch)
{
	const struct register_list *names = &locator->dwarf->elf->arch->dwarf_registers;

	if (reg >= names->count)
		return reason_float_register;
	*fetch = fetch_direct(names->names[reg]);
	return NULL;
}

static const char *global_fetch(const struct locator *locator, uint64_t address,
				struct fetch *fetch)
{
	struct elf_file *elf = locator->dwarf->elf;
	uint64_t start = locator->dwarf->kernel_start, offset;

	if (start) {
		*fetch = fetch_global(elf->arena, KERNEL_START, (int64_t)(address - start));
		return vmlinux_absence(elf, address);
	}
	if (!elf_segment_at(elf, address) ||
	    error_drop(elf_code_offset(elf, locator->address, &offset)))
		return reason_optimised_out;
	*fetch = fetch_global(elf->arena, "", (int64_t)(address - locator->address + offset));
	return NULL;
}

/* An expression that ends in DW_OP_stack_value gives the value itself, not its address. */
static const char *value_fetch(const struct locator *locator, const Dwarf_Op *op,
			       struct fetch *fetch)
{
	uint64_t constant;
	struct based sum;

	if (constant_op(op, &constant))
		*fetch = fetch_constant(locator->dwarf->arena, (int64_t)constant);
	else if (based_op(op, &sum) && !sum.offset)
		return register_fetch(locator, sum.reg, fetch);
	else if (op->atom == DW_OP_entry_value || op->atom == DW_OP_GNU_entry_value ||
		 op->atom == DW_OP_GNU_parameter_ref)
		return reason_optimised_out;
	else
		return too_complex;
	return NULL;
}

static const char *location_fetch(const struct locator *locator, const struct location *location,
				  struct fetch *fetch)
{
	struct arena *arena = locator->dwarf->arena;
	struct based sum = location->base;
	const char *reason;

	if (location->kind == LOCATION_FRAME) {
		if (!frame_base_find(locator, &sum))
			return too_complex;
		sum.offset = (int64_t)((uint64_t)sum.offset + location->base.offset);
	}
	if (location->kind == LOCATION_CALL_FRAME &&
	    !call_frame_find(locator->dwarf, locator->address, &sum, NULL))
		return too_complex;
	reason = register_fetch(locator, sum.reg, fetch);
	if (reason || location->kind == LOCATION_REGISTER)
		return reason;
	*fetch = fetch_memory(arena, *fetch, sum.offset, false);
	fetch->cannot_fail = location->kind != LOCATION_MEMORY;
	if (location->is_indirect)
		*fetch = fetch_memory(arena, *fetch, 0, false);
	return NULL;
}

/* Returns the reason if the expression cannot be fetched. */
static const char *expression_fetch(const struct locator *locator, Dwarf_Attribute *attribute,
				    const Dwarf_Op *ops, size_t count, struct fetch *fetch)
{
	struct location location;
	Dwarf_Attribute indexed;
	uint64_t address;

	if (count == 2 && ops[1].atom == DW_OP_stack_value)
		return value_fetch(locator, ops, fetch);
	if (location_parse(ops, count, &location))
		return location_fetch(locator, &location, fetch);
	if (count != 1)
		return count ? too_complex : reason_optimised_out;
	if (ops->atom == DW_OP_addr)
		return global_fetch(locator, ops->number, fetch);
	if ((ops->atom == DW_OP_addrx || ops->atom == DW_OP_GNU_addr_index) &&
	    dwarf_getlocation_attr(attribute, ops, &indexed) == 0 &&
	    dwarf_formaddr(&indexed, &address) == 0)
		return global_fetch(locator, address, fetch);
	return too_complex;
}

struct piece expression_piece(struct dwarf_file *dwarf, Dwarf_Die *function,
			      Dwarf_Attribute *attribute, const struct expression *part,
			      uint64_t address)
{
	struct piece piece = { part->offset, part->size };
	uint64_t most = dwarf->elf->arch->word_size;

	piece.unavailable = expression_fetch(&(struct locator){ dwarf, function, address },
					     attribute, part->ops, part->count, &piece.fetch);
	if (!piece.unavailable && *piece.fetch.text == '\\')
		most = sizeof(uint64_t);
	if (!piece.unavailable && !fetch_is_memory(&piece.fetch) && piece.size > most)
		piece.unavailable = too_complex;
	return piece;
}

static struct place expression_place(const struct locator *locator, Dwarf_Attribute *attribute,
				     const Dwarf_Op *ops, size_t count, const struct type *type)
{
	struct dwarf_file *dwarf = locator->dwarf;
	expression_list parts = expression_split(dwarf->arena, ops, count, type->size);
	piece_list pieces = { 0 };

	if (locator->function && die_language(dwarf, locator->function) == DW_LANG_Go)
		go_parts_align(dwarf->arena, type, &parts);
	vector_each(part, &parts)
		vector_push(dwarf->arena, &pieces,
			    expression_piece(dwarf, locator->function, attribute, part,
					     locator->address));
	return place_of_pieces(dwarf->arena, type, pieces);
}

struct place variable_place(struct dwarf_file *dwarf, Dwarf_Die *function, Dwarf_Die *variable,
			    uint64_t address)
{
	const struct locator locator = { dwarf, function, address };
	const struct type *type = die_type(dwarf, variable);
	Dwarf_Attribute attribute;
	uint64_t constant;
	size_t count;
	Dwarf_Op *ops;

	if (type->size <= 8 && die_number(variable, DW_AT_const_value, &constant))
		return (struct place){ fetch_constant(dwarf->arena, (int64_t)constant), type };
	if (location_attribute(variable, DW_AT_location, &attribute) &&
	    dwarf_getlocation_addr(&attribute, address, &ops, &count, 1) == 1)
		return expression_place(&locator, &attribute, ops, count, type);
	return place_unavailable(type, reason_optimised_out);
}

/*
 * A value that needs no instruction before it dies or changes has a range of no length. That
 * holds no address, but is true at its start.
 */
struct place inlined_parameter_place(struct dwarf_file *dwarf, Dwarf_Die *function,
				     Dwarf_Die *parameter, uint64_t address)
{
	const struct locator locator = { dwarf, function, address };
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;
	ptrdiff_t next = 0;
	size_t count;
	Dwarf_Op *ops;

	while (location_attribute(parameter, DW_AT_location, &attribute) &&
	       (next = dwarf_getlocations(&attribute, next, &base, &start, &end, &ops, &count)) > 0)
		if (start == address && end == address)
			return expression_place(&locator, &attribute, ops, count,
						die_type(dwarf, parameter));
	return variable_place(dwarf, function, parameter, address);
}

struct place global_place(struct dwarf_file *dwarf, uint64_t address, uint64_t site)
{
	struct place place = { 0 };
	const char *reason =
		global_fetch(&(struct locator){ dwarf, NULL, site }, address, &place.fetch);

	return reason ? place_unavailable(NULL, reason) : place;
}
