/* Stands in for the reader of unwind tables in a build without libdw. Frame pointers remain. */
#include "tables.h"

struct unwind_tables *unwind_tables_new(struct elf_file *elf)
{
	return NULL;
}

const struct unwind_row *unwind_row_find(struct unwind_tables *tables, uint64_t address)
{
	abort();
}
