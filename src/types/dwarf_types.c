/* Builds the type model from DWARF. */
#include "dwarf_private.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"

/* A type that remembers its DIE, so that its members can be read later. */
struct dwarf_type {
	struct type type;
	Dwarf_Die die;
	bool is_by_name; /* the DIE may be another source file's type of that name */
};

static const struct type *type_build(struct dwarf_file *dwarf, Dwarf_Die *die, int depth);

static const struct type *target_build(struct dwarf_file *dwarf, Dwarf_Die *die, int depth)
{
	Dwarf_Attribute link;
	Dwarf_Die target;

	if (depth > DIE_DEPTH_LIMIT || !dwarf_attr_integrate(die, DW_AT_type, &link) ||
	    !dwarf_formref_die(&link, &target))
		return type_void();
	return type_build(dwarf, &target, depth + 1);
}

const struct type *die_type(struct dwarf_file *dwarf, Dwarf_Die *die)
{
	return target_build(dwarf, die, 0);
}

/* `range` is one dimension; those after it make up the element. */
static const struct type *dimension_build(struct dwarf_file *dwarf, Dwarf_Die *range,
					  const struct type *element, int depth)
{
	uint64_t count = 0;
	Dwarf_Die next;

	if (depth < DIE_DEPTH_LIMIT && dwarf_siblingof(range, &next) == 0)
		element = dimension_build(dwarf, &next, element, depth + 1);
	if (!die_number(range, DW_AT_count, &count) && die_number(range, DW_AT_upper_bound, &count))
		count++;
	return type_array(dwarf->arena, element, count);
}

/* It is laid out and passed as a struct of two floats, unless those are long doubles. */
static void complex_describe(struct arena *arena, struct type *type)
{
	const struct type *half =
		arena_init(arena, struct type, TYPE_FLOAT, "float", type->size / 2);

	type->kind = TYPE_STRUCT;
	type->passing = half->size > 8 ? PASSING_UNKNOWN : PASSING_BY_PARTS;
	vector_push(arena, &type->members, (struct member){ "real", half });
	vector_push(arena, &type->members, (struct member){ "imag", half, half->size * 8 });
}

static void base_describe(struct arena *arena, Dwarf_Die *die, struct type *type)
{
	uint64_t encoding = 0;

	die_number(die, DW_AT_encoding, &encoding);
	type->kind = TYPE_INTEGER;
	if (encoding == DW_ATE_float)
		type->kind = TYPE_FLOAT;
	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	type->is_character = text_equal(type->name, "char");
	if (encoding == DW_ATE_complex_float) {
		complex_describe(arena, type);
	} else if (encoding == DW_ATE_decimal_float || encoding >= DW_ATE_lo_user ||
		   (encoding == DW_ATE_float && type->size < 4)) {
		/* No number of ours has that encoding, so it is shown as its bytes. */
		type->kind = TYPE_STRUCT;
		type->passing = PASSING_UNKNOWN;
	}
}

static void enum_describe(struct dwarf_file *dwarf, Dwarf_Die *die, struct type *type, int depth)
{
	type->kind = TYPE_ENUM;
	type->is_signed = target_build(dwarf, die, depth)->is_signed;
	die_each_child(child, die) {
		Dwarf_Attribute constant;
		uint64_t value;

		if (!die_number(&child, DW_AT_const_value, &value))
			continue;
		vector_push(dwarf->arena, &type->enumerators,
			    (struct enumerator){ die_name(&child), (int64_t)value });
		/* DWARF 2 does not give the type that underlies an enum. */
		if (!dwarf_hasattr(die, DW_AT_type) && (int64_t)value < 0 &&
		    dwarf_whatform(dwarf_attr(&child, DW_AT_const_value, &constant)) ==
			    DW_FORM_sdata)
			type->is_signed = true;
	}
}

static const struct type *alias_build(struct dwarf_file *dwarf, Dwarf_Die *die, int depth)
{
	const struct type *target = target_build(dwarf, die, depth);
	bool is_byte = text_equal(target->name, "unsigned char");
	struct dwarf_type *copy;

	/* "typedef struct { ... } request_t" is known by the typedef's name. */
	if (dwarf_tag(die) == DW_TAG_typedef && type_is_aggregate(target) && !*target->name) {
		copy = arena_copy(dwarf->arena, target, sizeof(*copy));
		copy->type.name = die_name(die);
		return &copy->type;
	}
	if (target->kind == TYPE_INTEGER && typedef_is_big_endian(die_name(die))) {
		copy = arena_init(dwarf->arena, struct dwarf_type, *target, *die);
		copy->type.is_big_endian = true;
		return &copy->type;
	}
	if (!is_byte || (dwarf_tag(die) != DW_TAG_typedef && dwarf_tag(die) != DW_TAG_const_type))
		return target;
	copy = arena_copy(dwarf->arena, target, sizeof(*copy));
	copy->type.is_character = dwarf_tag(die) == DW_TAG_const_type;
	copy->type.name = copy->type.is_character ? target->name : die_name(die);
	return &copy->type;
}

static const struct type *pointer_to(struct dwarf_file *dwarf, const struct type *target)
{
	return type_pointer_of_size(dwarf->arena, target, dwarf->elf->arch->word_size);
}

/*
 * The linker keeps one type unit for each signature, and in C that covers only the name of what a
 * pointer leads to. So `struct list { struct item *head; }` may come with another file's item.
 */
static const struct type *pointer_build(struct dwarf_file *dwarf, Dwarf_Die *die, int depth)
{
	const struct type *target = target_build(dwarf, die, depth);
	struct dwarf_type *named;
	Dwarf_Die unit;

	if (!type_is_aggregate(target) || !*target->name || !dwarf_diecu(die, &unit, NULL, NULL) ||
	    dwarf_tag(&unit) != DW_TAG_type_unit || die_is_cplusplus(dwarf, die))
		return pointer_to(dwarf, target);
	named = arena_copy(dwarf->arena, target, sizeof(*named));
	named->is_by_name = named->type.is_declaration = true;
	named->type.members_read = false;
	named->type.members = (member_list){ 0 };
	return pointer_to(dwarf, &named->type);
}

static const struct type *die_build(struct dwarf_file *dwarf, Dwarf_Die *die, int depth)
{
	struct dwarf_type built = { { .name = die_name(die) }, *die };
	Dwarf_Die range;

	die_number(die, DW_AT_byte_size, &built.type.size);
	switch (dwarf_tag(die)) {
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return pointer_build(dwarf, die, depth);
	case DW_TAG_unspecified_type:
		return pointer_to(dwarf, type_void());
	case DW_TAG_array_type:
		if (dwarf_child(die, &range) != 0)
			return type_array(dwarf->arena, target_build(dwarf, die, depth), 0);
		return dimension_build(dwarf, &range, target_build(dwarf, die, depth), depth);
	case DW_TAG_base_type:
		base_describe(dwarf->arena, die, &built.type);
		break;
	case DW_TAG_enumeration_type:
		enum_describe(dwarf, die, &built.type, depth);
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
	case DW_TAG_ptr_to_member_type:
		built.type.kind = dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
		passing_describe(die, &built.type);
		built.type.is_declaration = dwarf_hasattr(die, DW_AT_declaration);
		built.type.source = &dwarf->source;
		break;
	case DW_TAG_subroutine_type:
		built.type.kind = TYPE_FUNCTION;
		break;
	default:
		return alias_build(dwarf, die, depth);
	}
	return arena_copy(dwarf->arena, &built, sizeof(built));
}

static const struct type *type_build(struct dwarf_file *dwarf, Dwarf_Die *die, int depth)
{
	const struct type *type = map_get_number(&dwarf->types, (uintptr_t)die->addr);

	if (!type) {
		Dwarf_Die defined = *die;

		die_follow_signature(&defined);
		type = die_build(dwarf, &defined, depth);
		map_put_number(dwarf->arena, &dwarf->types, (uintptr_t)die->addr, type);
	}
	return type;
}

const struct type *die_as_type(struct dwarf_file *dwarf, Dwarf_Die *die)
{
	return type_build(dwarf, die, 0);
}

static const struct type *definition_find(struct type_source *self, const struct type *declared)
{
	struct dwarf_file *dwarf = container_of(self, struct dwarf_file, source);
	struct dwarf_type own = *container_of(declared, struct dwarf_type, type);
	enum type_tag tag = declared->kind == TYPE_UNION ? TAG_UNION : TAG_STRUCT;
	const struct type *found;

	if (!own.is_by_name)
		return die_definition_find(dwarf, &own.die);
	found = file_type_find(self, *die_name(&own.die) ? tag : TAG_NONE, declared->name);
	if (found || dwarf_hasattr(&own.die, DW_AT_declaration))
		return found;
	return die_as_type(dwarf, &own.die);
}

/* In DWARF 2 the offset is an expression, which adds it to the struct's address. */
static bool member_offset(Dwarf_Die *die, uint64_t *bytes)
{
	Dwarf_Attribute location;
	Dwarf_Op *steps;
	size_t count;

	if (!dwarf_attr(die, DW_AT_data_member_location, &location) ||
	    dwarf_formudata(&location, bytes) == 0)
		return true;
	if (dwarf_getlocation(&location, &steps, &count) != 0 || count != 1 ||
	    steps->atom != DW_OP_plus_uconst)
		return false;
	*bytes = steps->number;
	return true;
}

/* False for what has no fixed offset: static members and virtual base classes. */
static bool member_describe(struct dwarf_file *dwarf, Dwarf_Die *die, struct member *member)
{
	uint64_t bytes = 0, bits = 0, from_top;

	if (dwarf_hasattr(die, DW_AT_declaration) || !member_offset(die, &bytes))
		return false;
	die_number(die, DW_AT_bit_size, &bits);
	*member = (struct member){ die_name(die), die_type(dwarf, die), bytes * 8, bits };
	die_number(die, DW_AT_data_bit_offset, &member->bit_offset);
	/* The older attribute counts from the most significant bit of the storage unit. */
	if (die_number(die, DW_AT_bit_offset, &from_top)) {
		uint64_t unit = member->type->size;

		die_number(die, DW_AT_byte_size, &unit);
		member->bit_offset += unit * 8 - from_top - bits;
	}
	return true;
}

static void members_read(struct type_source *self, struct type *type)
{
	struct dwarf_file *dwarf = container_of(self, struct dwarf_file, source);
	Dwarf_Die *die = &container_of(type, struct dwarf_type, type)->die;

	die_each_child(child, die) {
		struct member member;

		if ((dwarf_tag(&child) == DW_TAG_member ||
		     dwarf_tag(&child) == DW_TAG_inheritance) &&
		    member_describe(dwarf, &child, &member))
			vector_push(dwarf->arena, &type->members, member);
	}
}

/* Its symbol leads to the one unit to search, of the kernel's thousands. */
static bool kernel_function_find(struct dwarf_file *dwarf, const char *name,
				 struct function *function)
{
	die_list scopes = { 0 };
	uint64_t address;
	Dwarf_Die *unit;

	if (error_drop(elf_symbol_address(dwarf->elf, name, &address)))
		return false;
	unit = unit_at(dwarf, address);
	if (!unit || !scopes_collect(dwarf, unit, address, 0, &scopes) ||
	    !text_equal(die_name(scopes.items), name))
		return false;
	*function = function_describe(dwarf, scopes.items);
	return true;
}

static bool function_find(struct type_source *self, const char *module, const char *name,
			  struct function *function)
{
	struct dwarf_file *dwarf = container_of(self, struct dwarf_file, source);
	uint64_t address;
	Dwarf_Die *die;

	if (dwarf->kernel_start)
		return !module && kernel_function_find(dwarf, name, function);
	if (!dwarf->functions.count)
		die_each_global(die, dwarf)
			if (function_entry(die, &address))
				map_put(dwarf->arena, &dwarf->functions, die_name(die),
					arena_copy(dwarf->arena, die, sizeof(*die)));
	die = module ? NULL : map_get(&dwarf->functions, name);
	if (die)
		*function = function_describe(dwarf, die);
	return die != NULL;
}

static bool function_takes(struct dwarf_file *dwarf, Dwarf_Die *function, const struct type *target)
{
	die_each_child(child, function)
		if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
		    type_points_to(die_type(dwarf, &child), target))
			return true;
	return false;
}

/* The kernel's functions are probed by name, so as in BTF each name counts once, and no clone. */
static bool is_new_name(struct dwarf_file *dwarf, struct map *seen, Dwarf_Die *function,
			uint64_t address)
{
	const struct elf_symbol *symbol = elf_function_at(dwarf->elf, address);

	return symbol && !symbol_is_clone(symbol->name) &&
	       map_add(dwarf->arena, seen, die_name(function));
}

static void functions_taking(struct type_source *self, const struct type *target,
			     function_list *functions)
{
	struct dwarf_file *dwarf = container_of(self, struct dwarf_file, source);
	struct map seen = { 0 };
	uint64_t address;
	Dwarf_Die *die;

	die_each_global(die, dwarf)
		if (function_entry(die, &address) && function_takes(dwarf, die, target) &&
		    (!dwarf->kernel_start || is_new_name(dwarf, &seen, die, address)))
			vector_push(dwarf->arena, functions, function_describe(dwarf, die));
}

static bool enumerator_find(struct type_source *self, const char *name, int64_t *value)
{
	struct dwarf_file *dwarf = container_of(self, struct dwarf_file, source);
	Dwarf_Die *die;

	die_each_global(die, dwarf) {
		if (dwarf_tag(die) != DW_TAG_enumeration_type)
			continue;
		die_each_child(child, die)
			if (text_equal(die_name(&child), name))
				return die_number(&child, DW_AT_const_value, (uint64_t *)value);
	}
	return false;
}

const struct type_source die_type_source = { file_type_find, function_find,   functions_taking,
					     members_read,   enumerator_find, definition_find };
