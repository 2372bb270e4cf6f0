/*
 * Finds the copies of inlined functions. Each is a DIE within the function that has its code, and
 * says where it starts and where its parameters are. Its name is that of the DIE that it points to:
 *
 *   subprogram  file_ppos             no code
 *   subprogram  ksys_read
 *     inlined_subroutine              origin file_ppos, entry_pc ksys_read+70
 *       formal_parameter              origin file, in %rbp
 */
#include "dwarf_inline.h"

#include "ftctl/base/text.h"

struct inline_search {
	struct dwarf_file *dwarf;
	const char *name; /* of the only function to find; or NULL */
	bool types_have_code;
	struct map by_origin;
	inlined_function_list found;
};

bool die_is_from_gcc(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;

	return dwarf_diecu(die, &unit, NULL, NULL) &&
	       text_after(dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute)) ?: "",
			  "GNU ");
}

static bool unit_is_c(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);

	return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

const char *die_file(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;
	size_t count;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &index) != 0 ||
	    !dwarf_cu_die(found.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, &count) != 0)
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

/* Files are compared by name, as after LTO the copy and its function are in different units. */
static bool is_called_from_own_file(Dwarf_Die *copy)
{
	const char *declared = die_file(copy, DW_AT_decl_file),
		   *called = die_file(copy, DW_AT_call_file);

	return !declared || !called ||
	       text_equal(text_last_part(called, '/'), text_last_part(declared, '/'));
}

/* gcc splits a function in two, and may inline the second part again: a call from its own head. */
static bool is_second_part(Dwarf_Die *copy)
{
	static const unsigned int pairs[][2] = { { DW_AT_call_line, DW_AT_decl_line },
						 { DW_AT_call_column, DW_AT_decl_column } };

	for (size_t i = 0; i < ARRAY_COUNT(pairs); i++) {
		uint64_t called = 0, declared = 0;

		if (die_number(copy, pairs[i][1], &declared) &&
		    (!die_number(copy, pairs[i][0], &called) || called != declared))
			return false;
	}
	return dwarf_hasattr_integrate(copy, DW_AT_decl_line) && die_is_from_gcc(copy) &&
	       is_called_from_own_file(copy);
}

/* The last DIE of those that the attribute leads to, one from another. */
static Dwarf_Die link_follow(Dwarf_Die die, unsigned int link)
{
	Dwarf_Attribute attribute;
	Dwarf_Die next;

	for (int depth = 0; depth < DIE_DEPTH_LIMIT && dwarf_attr(&die, link, &attribute) &&
			    dwarf_formref_die(&attribute, &next);
	     depth++)
		die = next;
	return die;
}

/* The child of `scope` that is the DIE at that offset, or has it. Children are in order. */
static bool scope_enter(Dwarf_Die *scope, Dwarf_Off offset)
{
	Dwarf_Die parent = *scope;
	bool found = false;

	die_each_child(child, &parent) {
		if (dwarf_dieoffset(&child) > offset)
			break;
		*scope = child;
		found = true;
	}
	return found;
}

/* gcc names no symbol for a C++ function that other units cannot see. */
static const char *function_name(struct arena *arena, Dwarf_Die *origin)
{
	Dwarf_Die declaration = link_follow(*origin, DW_AT_specification), scope;
	Dwarf_Off offset = dwarf_dieoffset(&declaration);
	Dwarf_Attribute attribute;
	string_list parts = { 0 };
	const char *symbol;

	symbol = dwarf_formstring(
		dwarf_attr_integrate(origin, DW_AT_linkage_name, &attribute)
			?: dwarf_attr_integrate(origin, DW_AT_MIPS_linkage_name, &attribute));
	if (symbol)
		return symbol;
	if (dwarf_hasattr_integrate(origin, DW_AT_external) ||
	    !dwarf_diecu(&declaration, &scope, NULL, NULL) || unit_is_c(&scope) ||
	    !die_is_from_gcc(&scope))
		return die_name(origin);
	while (parts.count < DIE_DEPTH_LIMIT && scope_enter(&scope, offset)) {
		if (*die_name(&scope))
			vector_push(arena, &parts, die_name(&scope));
		else if (dwarf_tag(&scope) == DW_TAG_namespace)
			vector_push(arena, &parts, "(anonymous namespace)");
	}
	return text_join(arena, &parts, "::");
}

static struct inlined_function *function_of(struct inline_search *search, Dwarf_Die *instance)
{
	struct arena *arena = search->dwarf->arena;
	Dwarf_Die origin = link_follow(*instance, DW_AT_abstract_origin);
	struct inlined_function *function =
		map_get_number(&search->by_origin, (uintptr_t)origin.addr);

	if (!function) {
		function =
			arena_init(arena, struct inlined_function, function_name(arena, &origin));
		map_put_number(arena, &search->by_origin, (uintptr_t)origin.addr, function);
	}
	return function;
}

bool copy_entry(struct inlined_copy *copy, uint64_t *address)
{
	Dwarf_Addr base, end;

	if (dwarf_entrypc(&copy->die, address) != 0 &&
	    dwarf_ranges(&copy->die, 0, &base, address, &end) <= 0)
		return false;
	/* A copy with no code, at the very end of a function, would be taken for what follows. */
	return dwarf_haspc(&copy->function, *address) == 1;
}

static void copy_add(struct inline_search *search, struct inlined_copy copy)
{
	struct arena *arena = search->dwarf->arena;
	struct inlined_function *function;
	uint64_t entry;

	if ((search->name && !text_equal(die_name(&copy.die), search->name)) ||
	    is_second_part(&copy.die) || !copy_entry(&copy, &entry))
		return;
	function = function_of(search, &copy.die);
	if (!function->copies.count)
		vector_push(arena, &search->found, function);
	vector_push(arena, &function->copies, arena_copy(arena, &copy, sizeof(copy)));
}

/* `function` has the scope's code; it is NULL outside those that have any. */
static void scope_search(struct inline_search *search, Dwarf_Die *scope, Dwarf_Die *function,
			 int depth)
{
	if (depth > DIE_DEPTH_LIMIT)
		return;
	die_each_child(child, scope) {
		int tag = dwarf_tag(&child);
		uint64_t entry;

		if (function_entry(&child, &entry)) {
			if (!search->name && dwarf_hasattr(&child, DW_AT_abstract_origin))
				vector_push(search->dwarf->arena,
					    &function_of(search, &child)->entries, entry);
			scope_search(search, &child, &child, depth + 1);
		} else if (tag == DW_TAG_inlined_subroutine && function) {
			copy_add(search, (struct inlined_copy){ child, *function });
			scope_search(search, &child, function, depth + 1);
		} else if (tag == DW_TAG_lexical_block) {
			scope_search(search, &child, function, depth + 1);
		} else if (search->types_have_code && tag != DW_TAG_inlined_subroutine) {
			scope_search(search, &child, NULL, depth + 1);
		}
	}
}

static inlined_function_list units_search(struct dwarf_file *dwarf, const char *name)
{
	struct inline_search search = { dwarf, name };

	vector_each(unit, &dwarf->units) {
		search.types_have_code = !unit_is_c(unit);
		scope_search(&search, unit, NULL, 0);
	}
	return search.found;
}

inlined_function_list dwarf_inlined_functions(struct dwarf_file *dwarf)
{
	return units_search(dwarf, NULL);
}

struct code_point copy_point(struct dwarf_file *dwarf, struct inlined_copy *copy, uint64_t address)
{
	die_list parameters = function_parameters(dwarf, &copy->die);
	struct code_point point = { address };

	vector_each(parameter, &parameters) {
		struct place place =
			inlined_parameter_place(dwarf, &copy->function, parameter, address);

		if (*die_name(parameter))
			vector_push(dwarf->arena, &point.variables,
				    (struct variable){ die_name(parameter), place });
	}
	return point;
}

code_point_list dwarf_inlined_points(struct dwarf_file *dwarf, const char *name)
{
	inlined_function_list functions = units_search(dwarf, name);
	code_point_list points = { 0 };
	uint64_t entry;

	vector_each(function, &functions)
		vector_each(copy, &(*function)->copies)
			if (copy_entry(*copy, &entry))
				vector_push(dwarf->arena, &points, copy_point(dwarf, *copy, entry));
	return points;
}
