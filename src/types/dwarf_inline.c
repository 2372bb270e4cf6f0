/*
 * Finds the copies of an inlined function. Each is a DIE within the function that has its code, and
 * says where it starts and where its parameters are. Its name is that of the DIE that it points to:
 *
 *   subprogram  file_ppos             no code
 *   subprogram  ksys_read
 *     inlined_subroutine              origin file_ppos, entry_pc ksys_read+70
 *       formal_parameter              origin file, in %rbp
 */
#include "dwarf_private.h"
#include "ftctl/base/text.h"

struct inline_search {
	struct dwarf_file *dwarf;
	const char *name;
	Dwarf_Die *function; /* that has the code */
	code_point_list *points;
};

/* gcc splits a function in two, and may inline the second part again: a call from its own head. */
static bool is_second_part(Dwarf_Die *copy)
{
	static const unsigned int pairs[][2] = { { DW_AT_call_file, DW_AT_decl_file },
						 { DW_AT_call_line, DW_AT_decl_line },
						 { DW_AT_call_column, DW_AT_decl_column } };

	for (size_t i = 0; i < ARRAY_COUNT(pairs); i++) {
		uint64_t called = 0, declared = 0;

		if (die_number(copy, pairs[i][1], &declared) &&
		    (!die_number(copy, pairs[i][0], &called) || called != declared))
			return false;
	}
	return dwarf_hasattr_integrate(copy, DW_AT_decl_line);
}

static void copy_add(const struct inline_search *search, Dwarf_Die *copy)
{
	struct dwarf_file *dwarf = search->dwarf;
	die_list parameters = function_parameters(dwarf, copy);
	struct code_point point = { 0 };
	Dwarf_Addr base, end;

	if (dwarf_entrypc(copy, &point.address) != 0 &&
	    dwarf_ranges(copy, 0, &base, &point.address, &end) <= 0)
		return;
	/* A copy with no code, at the very end of a function, would be taken for what follows. */
	if (dwarf_haspc(search->function, point.address) != 1)
		return;
	vector_each(parameter, &parameters) {
		struct place place =
			inlined_parameter_place(dwarf, search->function, parameter, point.address);

		if (*die_name(parameter))
			vector_push(dwarf->arena, &point.variables,
				    (struct variable){ die_name(parameter), place });
	}
	vector_push(dwarf->arena, search->points, point);
}

static void scope_search(const struct inline_search *search, Dwarf_Die *scope, int depth)
{
	if (depth > DIE_DEPTH_LIMIT)
		return;
	die_each_child(child, scope) {
		bool is_copy = dwarf_tag(&child) == DW_TAG_inlined_subroutine;

		if (is_copy && text_equal(die_name(&child), search->name) &&
		    !is_second_part(&child))
			copy_add(search, &child);
		if (is_copy || dwarf_tag(&child) == DW_TAG_lexical_block)
			scope_search(search, &child, depth + 1);
	}
}

code_point_list dwarf_inlined_points(struct dwarf_file *dwarf, const char *name)
{
	code_point_list points = { 0 };
	struct inline_search search = { dwarf, name, .points = &points };
	uint64_t entry;

	die_each_global(search.function, dwarf)
		if (function_entry(search.function, &entry))
			scope_search(&search, search.function, 0);
	return points;
}
