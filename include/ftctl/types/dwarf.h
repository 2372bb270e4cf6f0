/* The types, variables and source lines of a program or the kernel, from DWARF. */
#pragma once

#include "ftctl/symbols/elf_file.h"
#include "ftctl/types/place.h"

struct dwarf_file;

/* A place in the code, and what can be read there. */
struct code_point {
	uint64_t address;
	variable_list variables;
	const struct type *returns; /* of the function around it */
	bool lacks_scope;	    /* DWARF does not say whose variables apply, so it has none */
	/* Of a macro's line: where it has more code, which may be a step or a copy; or 0. */
	uint64_t repeat;
	/* Of an inlined copy: it jumps back to this address, or the compiler marked no start. */
	bool is_loop, is_unmarked;
	struct type_source *types; /* as dwarf_types_at(), but within the function; or NULL */
};

typedef VECTOR(struct code_point) code_point_list;

/* A function that is inlined somewhere. Each compilation unit may have one of its own. */
struct inlined_function {
	const char *name;	  /* that of its symbol if DWARF has it, or else as in "ns::f" */
	VECTOR(uint64_t) entries; /* of its copies that are called */
	VECTOR(struct inlined_copy *) copies;
};

typedef VECTOR(struct inlined_function *) inlined_function_list;

/* Uses the file's own DWARF or its debug file's. Fails if there is none, or no libdw. */
struct error *dwarf_open(struct elf_file *elf, struct dwarf_file **dwarf);
struct type_source *dwarf_types(struct dwarf_file *dwarf);
/* Only for type_parse(). It looks first in the unit that has the code at the address. */
struct type_source *dwarf_types_at(struct dwarf_file *dwarf, uint64_t address);
/* Why dwarf_point_at() finds nothing at an address. */
const char *dwarf_lack_at(struct dwarf_file *dwarf, uint64_t address);
/* The link-time address of KERNEL_START; 0 if the file is no kernel. */
uint64_t dwarf_kernel_start(const struct dwarf_file *dwarf);

/*
 * What can be read at an address: the parameters where a function starts, and elsewhere the
 * locals too. False if no function with DWARF holds it.
 */
bool dwarf_point_at(struct dwarf_file *dwarf, uint64_t address, struct code_point *point);
/* Where a source line starts, in each function or inlined copy that has it. Unless `column` is
 * 0, where its statement in that column does. */
struct error *dwarf_line_points(struct dwarf_file *dwarf, const char *file, unsigned int line,
				unsigned int column, code_point_list *points);
/* Where each inlined copy of a function starts, with its parameters. There may be none. */
code_point_list dwarf_inlined_points(struct dwarf_file *dwarf, const char *name);
/* The symbols of the inlined functions that an address is in, the innermost first. */
string_list dwarf_inlined_at(struct dwarf_file *dwarf, uint64_t address);
/* Reads all of the file's DWARF, so keep the result. */
inlined_function_list dwarf_inlined_functions(struct dwarf_file *dwarf);
/* Adds each start of the function's copies. One in an unrolled loop has several. */
void dwarf_copies_add(struct dwarf_file *dwarf, const struct inlined_function *function,
		      code_point_list *points);
/* Whether the line table has an instruction that starts at the address. */
bool dwarf_instruction_starts_at(struct dwarf_file *dwarf, uint64_t address);
/* A variable at file scope, as seen from a probe at `address`. */
bool dwarf_global_find(struct dwarf_file *dwarf, uint64_t address, const char *name,
		       struct place *place);
