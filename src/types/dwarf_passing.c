/*
 * Finds what a struct's size and members do not tell about how it is passed. C++ passes the address
 * of a class that cannot be copied byte for byte. clang says so in DWARF. With gcc, it shows in the
 * member functions: a virtual one, a destructor, or a constructor that copies or moves.
 */
#include "dwarf_private.h"
#include "ftctl/base/text.h"

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute link;

	if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &link), type))
		return false;
	die_follow_signature(type);
	return true;
}

static bool is_overaligned(Dwarf_Die *die)
{
	uint8_t word_size;
	uint64_t alignment;
	Dwarf_Die unit;

	return die_number(die, DW_AT_alignment, &alignment) &&
	       dwarf_diecu(die, &unit, &word_size, NULL) && alignment > word_size;
}

/* The type model takes a vector for an array, and has no alignments. */
static void member_consider(Dwarf_Die *member, struct type *whole)
{
	Dwarf_Die die = *member;

	for (int depth = 0; depth < DIE_DEPTH_LIMIT; depth++) {
		whole->is_overaligned |= is_overaligned(&die);
		if (dwarf_hasattr(&die, DW_AT_GNU_vector) || dwarf_tag(&die) == DW_TAG_atomic_type)
			whole->passing = PASSING_UNKNOWN;
		if (dwarf_tag(&die) == DW_TAG_pointer_type || !type_of(&die, &die))
			break;
	}
}

static bool refers_to(Dwarf_Die *parameter, const char *name)
{
	Dwarf_Die type;

	return type_of(parameter, &type) && dwarf_peel_type(&type, &type) == 0 &&
	       (dwarf_tag(&type) == DW_TAG_reference_type ||
		dwarf_tag(&type) == DW_TAG_rvalue_reference_type) &&
	       type_of(&type, &type) && dwarf_peel_type(&type, &type) == 0 &&
	       text_equal(die_name(&type), name);
}

static enum passing method_passing(Dwarf_Die *method, const char *class)
{
	const char *name = die_name(method), *rest = text_after(class, name);
	uint64_t defaulted = DW_DEFAULTED_no;
	size_t parameters = 0;
	bool copies = false;

	die_number(method, DW_AT_defaulted, &defaulted);
	if (dwarf_hasattr(method, DW_AT_artificial) || defaulted == DW_DEFAULTED_in_class)
		return PASSING_BY_PARTS;
	if (*name == '~')
		return PASSING_BY_ADDRESS;
	die_each_child(child, method)
		if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
		    !dwarf_hasattr(&child, DW_AT_artificial) && !parameters++)
			copies = refers_to(&child, class);
	/* To declare a move assignment deletes the constructor that copies. */
	if (copies && text_equal(name, "operator="))
		return PASSING_UNKNOWN;
	if (!copies || !rest || (*rest && *rest != '<'))
		return PASSING_BY_PARTS;
	if (parameters > 1 || dwarf_hasattr(method, DW_AT_deleted) || strchr(name, '<'))
		return PASSING_UNKNOWN;
	return PASSING_BY_ADDRESS;
}

void passing_describe(Dwarf_Die *aggregate, struct type *type)
{
	uint64_t stated = 0;
	bool is_by_address;
	Dwarf_Die unit;

	if (dwarf_hasattr(aggregate, DW_AT_declaration) ||
	    (dwarf_diecu(aggregate, &unit, NULL, NULL) && dwarf_srclang(&unit) == DW_LANG_Rust)) {
		type->passing = PASSING_UNKNOWN;
		return;
	}
	die_number(aggregate, DW_AT_calling_convention, &stated);
	is_by_address = stated == DW_CC_pass_by_reference;
	type->is_overaligned = is_overaligned(aggregate);
	die_each_child(child, aggregate) {
		enum passing passing = PASSING_BY_PARTS;

		if (dwarf_tag(&child) == DW_TAG_member)
			member_consider(&child, type);
		if (dwarf_tag(&child) == DW_TAG_subprogram && !stated)
			passing = method_passing(&child, die_name(aggregate));
		is_by_address |=
			passing == PASSING_BY_ADDRESS || dwarf_hasattr(&child, DW_AT_virtuality);
		type->passing = passing ?: type->passing;
	}
	if (is_by_address)
		type->passing = PASSING_BY_ADDRESS;
}
