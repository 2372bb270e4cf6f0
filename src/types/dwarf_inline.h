/* What the search for inlined copies hands to the code that finds their starts. */
#pragma once

#include "dwarf_private.h"

struct inlined_copy {
	Dwarf_Die die;
	Dwarf_Die function; /* that has the code */
};

bool die_is_from_gcc(Dwarf_Die *die);
/* The file of DW_AT_decl_file or DW_AT_call_file; or NULL. dwarf_decl_file() aborts in a .dwo. */
const char *die_file(Dwarf_Die *die, unsigned int attribute);
/* False if the copy has no code. */
bool copy_entry(struct inlined_copy *copy, uint64_t *address);
/* One of its starts, with its parameters. */
struct code_point copy_point(struct dwarf_file *dwarf, struct inlined_copy *copy, uint64_t address);
