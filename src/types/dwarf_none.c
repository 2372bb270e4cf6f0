/* Stands in for the DWARF reader in a build without libdw. No dwarf_file can then exist. */

#include "ftctl/types/dwarf.h"

struct error *dwarf_open(struct elf_file *elf, struct dwarf_file **dwarf)
{
	return error_new("this ftctl was built without libdw, so it reads no DWARF");
}

struct type_source *dwarf_types(struct dwarf_file *dwarf)
{
	abort();
}

struct type_source *dwarf_types_at(struct dwarf_file *dwarf, uint64_t address)
{
	abort();
}

const char *dwarf_lack_at(struct dwarf_file *dwarf, uint64_t address)
{
	abort();
}

uint64_t dwarf_kernel_start(const struct dwarf_file *dwarf)
{
	abort();
}

code_point_list dwarf_inlined_points(struct dwarf_file *dwarf, const char *name)
{
	abort();
}

string_list dwarf_inlined_at(struct dwarf_file *dwarf, uint64_t address)
{
	abort();
}

inlined_function_list dwarf_inlined_functions(struct dwarf_file *dwarf)
{
	abort();
}

void dwarf_copies_add(struct dwarf_file *dwarf, const struct inlined_function *function,
		      code_point_list *points)
{
	abort();
}

bool dwarf_point_at(struct dwarf_file *dwarf, uint64_t address, struct code_point *point)
{
	abort();
}

struct error *dwarf_line_points(struct dwarf_file *dwarf, const char *file, unsigned int line,
				unsigned int column, code_point_list *points)
{
	abort();
}

bool dwarf_instruction_starts_at(struct dwarf_file *dwarf, uint64_t address)
{
	abort();
}

bool dwarf_global_find(struct dwarf_file *dwarf, uint64_t address, const char *name,
		       struct place *place)
{
	abort();
}
