/* Finds the variables that are live at an address. */
#include "dwarf_private.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"

bool scopes_collect(struct dwarf_file *dwarf, Dwarf_Die *parent, uint64_t address, int depth,
		    die_list *scopes)
{
	if (depth > DIE_DEPTH_LIMIT)
		return false;
	die_each_child(child, parent) {
		if (dwarf_tag(&child) == DW_TAG_namespace &&
		    scopes_collect(dwarf, &child, address, depth + 1, scopes))
			return true;
		if ((die_is_function(&child) || dwarf_tag(&child) == DW_TAG_lexical_block) &&
		    dwarf_haspc(&child, address) == 1) {
			vector_push(dwarf->arena, scopes, child);
			scopes_collect(dwarf, &child, address, depth + 1, scopes);
			return true;
		}
	}
	return false;
}

static void locals_add(struct dwarf_file *dwarf, Dwarf_Die *function, Dwarf_Die *scope,
		       unsigned int line, struct code_point *point)
{
	die_each_child(child, scope) {
		struct variable variable = { .name = die_name(&child) };
		bool is_parameter = dwarf_tag(&child) == DW_TAG_formal_parameter;
		uint64_t declared = 0;
		bool is_early;

		if ((!is_parameter && dwarf_tag(&child) != DW_TAG_variable) || !*variable.name)
			continue;
		variable.place = variable_place(dwarf, function, &child, point->address);
		die_number(&child, DW_AT_decl_line, &declared);
		is_early = !is_parameter && line && declared >= line;
		if (is_early)
			variable.place = place_unavailable(variable.place.type,
							   "it is not yet set on this line");
		variable.by_name_only = variable.place.unavailable;
		vector_each(outer, &point->variables)
			if (text_equal(outer->name, variable.name) && !is_early)
				*outer = (struct variable){ .name = "", .by_name_only = true };
		vector_push(dwarf->arena, &point->variables, variable);
	}
}

struct code_point point_build(struct dwarf_file *dwarf, const die_list *scopes, size_t first,
			      uint64_t address, unsigned int line)
{
	struct code_point point = { address, .returns = die_type(dwarf, &scopes->items[0]),
				    .types = scope_types(dwarf, scopes, first) };
	uint64_t entry;

	if (!first && function_entry(&scopes->items[0], &entry) && entry == address) {
		entry_parameters_add(dwarf, &scopes->items[0], &point);
		return point;
	}
	for (size_t i = first;
	     i < scopes->count && (i == first || !die_is_function(&scopes->items[i])); i++)
		locals_add(dwarf, &scopes->items[0], &scopes->items[i], line, &point);
	return point;
}

bool dwarf_point_at(struct dwarf_file *dwarf, uint64_t address, struct code_point *point)
{
	Dwarf_Die *unit = unit_at(dwarf, address);
	die_list scopes = { 0 };

	if (!unit || !scopes_collect(dwarf, unit, address, 0, &scopes))
		return false;
	*point = point_build(dwarf, &scopes, 0, address, 0);
	return true;
}

bool dwarf_instruction_starts_at(struct dwarf_file *dwarf, uint64_t address)
{
	Dwarf_Die *unit = unit_at(dwarf, address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
	Dwarf_Addr start;

	return row && dwarf_lineaddr(row, &start) == 0 && start == address;
}

static bool defines_variable(Dwarf_Die *die, const char *name)
{
	return dwarf_tag(die) == DW_TAG_variable && dwarf_hasattr(die, DW_AT_location) &&
	       text_equal(die_name(die), name);
}

/* Such as jiffies, which only the linker defines. */
static bool declares_variable(Dwarf_Die *die, const char *name)
{
	return dwarf_tag(die) == DW_TAG_variable && text_equal(die_name(die), name) &&
	       dwarf_hasattr_integrate(die, DW_AT_external);
}

/* The kernel has millions of DIEs, so its symbol says first whether and where a variable is. */
static bool kernel_global_find(struct dwarf_file *dwarf, const die_list *own, const char *name,
			       uint64_t site, struct place *place)
{
	const die_list *searched[] = { own, &dwarf->units };
	uint64_t address;
	Dwarf_Die *die;

	if (!elf_label_address(dwarf->elf, name, &address) || elf_function_at(dwarf->elf, address))
		return false;
	for (size_t i = 0; i < ARRAY_COUNT(searched); i++) {
		die_each_in_units(die, searched[i])
		{
			if (declares_variable(die, name)) {
				*place = global_place(dwarf, address, site);
				place->type = die_type(dwarf, die);
				return true;
			}
		}
	}
	return false;
}

bool dwarf_global_find(struct dwarf_file *dwarf, uint64_t address, const char *name,
		       struct place *place)
{
	Dwarf_Die *unit = unit_at(dwarf, address), *die;
	die_list own = { unit, unit != NULL }, variables = source_variables(dwarf, address, name);

	/* The probe's own unit comes first, and only its static variables are in scope. */
	if (variables.count) {
		*place = variable_place(dwarf, NULL, variables.items, address);
		if (variables.count > 1)
			*place = place_unavailable(place->type, "several variables have this name");
		return true;
	}
	if (dwarf->kernel_start)
		return kernel_global_find(dwarf, &own, name, address, place);
	die_each_global(die, dwarf) {
		if (defines_variable(die, name) && dwarf_hasattr_integrate(die, DW_AT_external)) {
			*place = variable_place(dwarf, NULL, die, address);
			return true;
		}
	}
	return false;
}
