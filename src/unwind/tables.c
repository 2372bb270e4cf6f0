/*
 * libdw parses the tables, and runs a function's program up to an address. Its own unwinder does
 * that again for each frame of each stack, and takes a frame pointer on trust. So the rows are kept
 * here, by address.
 */
#include "tables.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "ftctl/base/map.h"

struct unwind_tables {
	struct elf_file *elf;
	Dwarf_CFI *eh_frame;
	Dwarf *debug; /* or NULL */
	bool debug_was_sought;
	struct map rows; /* by address */
};

static const struct unwind_row no_row;

static void tables_release(void *pointer)
{
	struct unwind_tables *tables = pointer;

	if (tables->eh_frame)
		dwarf_cfi_end(tables->eh_frame);
	dwarf_end(tables->debug);
}

struct unwind_tables *unwind_tables_new(struct elf_file *elf)
{
	struct unwind_tables *tables =
		arena_init(elf->arena, struct unwind_tables, elf, dwarf_getcfi_elf(elf->handle));

	arena_defer(elf->arena, tables_release, tables);
	return tables;
}

static bool has_debug_frame(const struct elf_file *elf)
{
	return elf &&
	       (elf_section(elf, ".debug_frame", NULL) || elf_section(elf, ".zdebug_frame", NULL));
}

/* Go has only this one. */
static Dwarf_CFI *debug_frame_of(struct unwind_tables *tables)
{
	const struct elf_file *holder = tables->elf;

	if (!tables->debug_was_sought && !has_debug_frame(holder))
		holder = elf_debug_file(tables->elf);
	if (!tables->debug_was_sought && has_debug_frame(holder))
		tables->debug = dwarf_begin(holder->fd, DWARF_C_READ);
	tables->debug_was_sought = true;
	return dwarf_getcfi(tables->debug);
}

static expression expression_copy(struct arena *arena, const Dwarf_Op *operations, size_t count)
{
	expression copy = { arena_alloc(arena, (count + 1) * sizeof(*copy.items)), count,
			    count + 1 };

	for (size_t i = 0; i < count; i++)
		copy.items[i] =
			(struct operation){ operations[i].atom,
					    { operations[i].number, operations[i].number2 } };
	return copy;
}

/* libdw gives a location: an address, unless its last operation says otherwise. */
static expression value_of_location(struct arena *arena, const Dwarf_Op *operations, size_t count)
{
	expression value = expression_copy(arena, operations, count);
	struct operation *last = &value.items[count - 1];

	if (last->code == DW_OP_stack_value)
		value.count--;
	else if (last->code == DW_OP_regx)
		*last = (struct operation){ DW_OP_bregx, { last->operands[0] } };
	else
		vector_push(arena, &value, (struct operation){ DW_OP_deref });
	return value;
}

/* libdw 0.188 calls %rbx undefined where a function keeps it, so only the return address can be. */
static bool rule_add(struct arena *arena, Dwarf_Frame *frame, unsigned int column,
		     struct unwind_row *row)
{
	Dwarf_Op room[3], *operations;
	size_t count;

	if (dwarf_frame_register(frame, (int)column, room, &operations, &count) != 0)
		return false;
	if (count)
		vector_push(arena, &row->rules,
			    (struct register_rule){ column,
						    value_of_location(arena, operations, count) });
	else if (operations && column == row->return_column)
		row->is_outermost = true;
	return true;
}

static const struct unwind_row *row_make(const struct elf_file *elf, Dwarf_Frame *frame)
{
	struct unwind_row *row = arena_make(elf->arena, struct unwind_row);
	int return_column = dwarf_frame_info(frame, NULL, NULL, &row->is_signal_frame);
	Dwarf_Op *operations;
	size_t count;

	if (return_column < 0 || return_column >= COLUMN_LIMIT ||
	    dwarf_frame_cfa(frame, &operations, &count) != 0)
		return &no_row;
	row->return_column = return_column;
	row->cfa = expression_copy(elf->arena, operations, count);
	for (unsigned int column = 0; column < COLUMN_LIMIT; column++)
		if ((column < elf->arch->dwarf_registers.count || column == row->return_column) &&
		    column != elf->arch->unwinding->stack_pointer &&
		    !rule_add(elf->arena, frame, column, row))
			return &no_row;
	return row;
}

static const struct unwind_row *row_read(struct unwind_tables *tables, uint64_t address)
{
	auto_free Dwarf_Frame *frame = NULL;

	if (dwarf_cfi_addrframe(tables->eh_frame, address, &frame) != 0 &&
	    dwarf_cfi_addrframe(debug_frame_of(tables), address, &frame) != 0)
		return exidx_row_make(tables->elf, address) ?: &no_row;
	return row_make(tables->elf, frame);
}

const struct unwind_row *unwind_row_find(struct unwind_tables *tables, uint64_t address)
{
	const struct unwind_row *row = map_get_number(&tables->rows, address);

	if (!row) {
		row = row_read(tables, address);
		map_put_number(tables->elf->arena, &tables->rows, address, row);
	}
	return row == &no_row ? NULL : row;
}
