/*
 * Finds every start of an inlined copy. Its DIE has room for one, but the optimiser may repeat the
 * copy: by unrolling a loop, or on two paths. gcc's line table marks each start, by a row at the
 * function's name and then one at its first statement. For put(), declared at line 42, column 20:
 *
 *   0x113b   42:20   the DIE's entry_pc
 *   0x113b   44:2
 *   0x114a   42:20   another start
 *   0x114a   44:2
 *
 * Other compilers mark nothing, and gcc loses some marks. Such a copy starts at the first of its
 * instructions that its caller reaches, which need not have the lowest address.
 */
#include "dwarf_inline.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_code.h"

/* How many instructions that take no probe a start may move past. */
#define SKIP_LIMIT 8

struct position {
	const char *file;
	int line, column;
};

struct mark {
	uint64_t address;
	struct position statement; /* that follows it */
};

struct start_search {
	struct dwarf_file *dwarf;
	const struct inlined_function *function;
	code_point_list *points;
	struct arena *arena;

	const Dwarf_CU *unit;
	VECTOR(struct mark) marks; /* in that unit */
	const void *caller;
	address_list walk; /* through that */
};

/* Its line is 0 if the row starts no statement. */
static struct position row_position(Dwarf_Line *row)
{
	struct position position = { dwarf_linesrc(row, NULL, NULL) };
	bool is_statement = false;

	dwarf_linebeginstatement(row, &is_statement);
	if (is_statement && position.file) {
		dwarf_lineno(row, &position.line);
		dwarf_linecol(row, &position.column);
	}
	return position;
}

static bool positions_equal(struct position a, struct position b)
{
	return a.line && a.line == b.line && a.column == b.column &&
	       text_equal(text_last_part(a.file, '/'), text_last_part(b.file, '/'));
}

/* If a macro defines the function, all of its rows look like marks, and none is taken. */
static void marks_find(struct start_search *search, Dwarf_Die *copy)
{
	struct position name = { die_file(copy, DW_AT_decl_file) };
	Dwarf_Lines *rows;
	Dwarf_Die unit;
	size_t count;

	search->unit = copy->cu;
	search->marks.count = 0;
	if (!name.file || !die_is_from_gcc(copy) || dwarf_decl_line(copy, &name.line) != 0 ||
	    dwarf_decl_column(copy, &name.column) != 0 || !dwarf_diecu(copy, &unit, NULL, NULL) ||
	    dwarf_getsrclines(&unit, &rows, &count) != 0)
		return;
	for (size_t i = 0; i + 1 < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		struct mark mark;

		if (!positions_equal(row_position(row), name) ||
		    dwarf_lineaddr(row, &mark.address) != 0)
			continue;
		mark.statement = row_position(dwarf_onesrcline(rows, i + 1));
		if (positions_equal(mark.statement, name)) {
			search->marks.count = 0;
			return;
		}
		vector_push(search->arena, &search->marks, mark);
	}
}

static bool scope_jumps_to(const struct elf_file *elf, Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(scope, next, &base, &start, &end)) > 0;)
		if (elf_code_jumps_to(elf, start, end, address))
			return true;
	return false;
}

/* The next instruction serves for one that takes no probe, if only that leads to it. */
static uint64_t probeable_find(const struct elf_file *elf, struct inlined_copy *copy,
			       uint64_t start)
{
	uint64_t at = start;

	for (int i = 0; i < SKIP_LIMIT; i++) {
		struct instruction instruction = elf_instruction_at(elf, at);

		if (!instruction.refuses_probe)
			return at;
		at += instruction.size;
		if (instruction.kind != INSTRUCTION_OTHER ||
		    dwarf_haspc(&copy->function, at) != 1 ||
		    scope_jumps_to(elf, &copy->function, at))
			break;
	}
	return start;
}

/*
 * Whether the copy's own code leads from its start to that again. A jump there is not enough: code
 * that was moved before the start also belongs to the copy.
 */
static bool copy_loops_to(const struct start_search *search, Dwarf_Die *copy, uint64_t start)
{
	address_list pending = { 0 };
	struct map seen = { 0 };

	if (!scope_jumps_to(search->dwarf->elf, copy, start))
		return false;
	elf_successors_add(search->arena, search->dwarf->elf, start, &pending);
	while (pending.count) {
		uint64_t at = pending.items[--pending.count];

		if (at == start)
			return true;
		if (map_get_number(&seen, at) || dwarf_haspc(copy, at) != 1)
			continue;
		map_put_number(search->arena, &seen, at, copy);
		elf_successors_add(search->arena, search->dwarf->elf, at, &pending);
	}
	return false;
}

static void start_add(const struct start_search *search, struct inlined_copy *copy,
		      uint64_t address, bool is_marked)
{
	struct dwarf_file *dwarf = search->dwarf;
	struct code_point point =
		copy_point(dwarf, copy, probeable_find(dwarf->elf, copy, address));

	point.is_loop = copy_loops_to(search, &copy->die, point.address);
	point.is_unmarked = !is_marked;
	vector_push(dwarf->arena, search->points, point);
}

static uint64_t first_reached(struct start_search *search, struct inlined_copy *copy,
			      uint64_t lowest)
{
	Dwarf_Addr entry, base, start, end;
	size_t first;

	if (search->caller != copy->function.addr) {
		search->caller = copy->function.addr;
		search->walk = (address_list){ 0 };
		if (function_entry(&copy->function, &entry) &&
		    dwarf_ranges(&copy->function, 0, &base, &start, &end) > 0)
			search->walk = elf_code_walk(search->arena, search->dwarf->elf, entry, end);
	}
	first = search->walk.count;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(&copy->die, next, &base, &start, &end)) > 0;)
		for (size_t i = 0; i < first; i++)
			if (search->walk.items[i] >= start && search->walk.items[i] < end)
				first = i;
	return first < search->walk.count ? search->walk.items[first] : lowest;
}

static bool copy_starts_at(struct inlined_copy *copy, uint64_t address)
{
	uint64_t entry;

	return copy_entry(copy, &entry) && entry == address;
}

/*
 * Another start of the copy has its first statement: the part that gcc splits off a function has
 * a mark too. It may lie just before the copy's code, among its caller's. Such a one has no
 * parameters there, and may be of any instance of a template.
 */
static void repeat_add(struct start_search *search, struct inlined_copy *copy, struct mark *mark)
{
	const struct inlined_function *function = search->function;
	uint64_t entry;

	if (dwarf_haspc(&copy->function, mark->address) != 1 ||
	    (function_entry(&copy->function, &entry) && entry == mark->address) ||
	    vector_any(other, &function->copies, copy_starts_at(*other, mark->address)))
		return;
	if (dwarf_haspc(&copy->die, mark->address) == 1)
		start_add(search, copy, mark->address, true);
	else if (text_equal(function->name, die_name(&copy->die)) && !strchr(function->name, '<') &&
		 !vector_any(other, &function->copies,
			     dwarf_haspc(&(*other)->die, mark->address) == 1))
		vector_push(search->dwarf->arena, search->points,
			    (struct code_point){ mark->address, .lacks_scope = true });
	else
		return;
	mark->statement.line = 0; /* it is taken */
}

static void copy_starts_add(struct start_search *search, struct inlined_copy *copy)
{
	const struct mark *own;
	uint64_t entry;

	if (!copy_entry(copy, &entry))
		return;
	if (copy->die.cu != search->unit)
		marks_find(search, &copy->die);
	own = vector_find(mark, &search->marks, mark->address == entry);
	if (own || dwarf_hasattr(&copy->die, DW_AT_entry_pc))
		start_add(search, copy, entry, true);
	else
		start_add(search, copy, first_reached(search, copy, entry), false);
	vector_each(mark, &search->marks)
		if (own && mark != own && positions_equal(mark->statement, own->statement))
			repeat_add(search, copy, mark);
}

void dwarf_copies_add(struct dwarf_file *dwarf, const struct inlined_function *function,
		      code_point_list *points)
{
	auto_arena struct arena *arena = arena_new();
	struct start_search search = { dwarf, function, points, arena };

	vector_each(copy, &function->copies)
		copy_starts_add(&search, *copy);
}
