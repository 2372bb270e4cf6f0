/*
 * Finds a source line in the code. The line table has many rows for one line, and a probe should
 * fire once each time that the line runs. So the rows are sorted by the function or inlined copy
 * that they belong to, and each of those gets one point:
 *
 *   0x1140   line 7, in the copy within read()     a point
 *   0x1152   line 7, in the same copy
 *   0x11c8   line 7, in the copy within write()    a point
 *
 * The optimiser also repeats a statement on several paths through one function. gcc marks exactly
 * where each statement starts, so there every row for the line's first column is a point. But all
 * steps of a macro have one column too. They show by following one another, and get one point.
 */
#include <limits.h>

#include "dwarf_inline.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"

/* A function or an inlined copy that has the line. */
struct owner {
	die_list scopes; /* from the function that has the code down to the owner */
	uint64_t line;	 /* where it is declared */
};

struct row {
	uint64_t address;
	int column;
	bool is_cold;
	bool follows_same; /* the file's statement before it has the same line and column */
	die_list scopes;   /* those of its owner */
};

struct copy {
	VECTOR(struct row) rows;
	const void *function; /* the DIE of the function that has the code */
	bool is_stray;	      /* DWARF has no scope for the owner */
	bool marks_statements;
};

struct line_search {
	struct dwarf_file *dwarf;
	const char *file;
	unsigned int line, column;
	unsigned int next_line; /* the first later line that has code, or UINT_MAX */
	bool file_seen;
	VECTOR(struct copy *) copies;
	struct map by_owner; /* those copies, by the DIE of their owner */

	Dwarf_Die *unit;
	bool marks_statements;
	int last_column;	/* of the last statement, if that was on the line; or -1 */
	uint64_t function_line; /* in this unit; UINT64_MAX until it is needed */
};

/* "app.c" and "src/app.c" both mean "/home/me/src/app.c". */
static bool source_matches(const char *path, const char *wanted)
{
	const char *tail = text_skip(wanted, "./"), *end;

	if (!path || strlen(path) < strlen(tail))
		return false;
	end = path + strlen(path) - strlen(tail);
	return text_equal(end, tail) && (end == path || end[-1] == '/');
}

/*
 * To decode all of a kernel's line tables takes seconds. The header of a table names its files,
 * itself or from DWARF 5 on by offsets into .debug_line_str. Any four bytes are taken for such an
 * offset here, as a wrong yes costs only time.
 */
static bool unit_may_have(Dwarf_Die *unit, struct cursor table, struct cursor names,
			  const char *file)
{
	const char *base = text_last_part(file, '/'), *header;
	uint64_t offset, version, size;

	if (!dwarf_hasattr(unit, DW_AT_stmt_list) || !die_number(unit, DW_AT_stmt_list, &offset))
		return true;
	cursor_take(&table, offset);
	if (cursor_number(&table, 4) == UINT32_MAX)
		return true;
	version = cursor_number(&table, 2);
	cursor_take(&table, version >= 5 ? 2 : 0);
	size = cursor_number(&table, 4);
	header = cursor_take(&table, size);
	if (table.failed || memmem(header, size, base, strlen(base) + 1))
		return true;
	for (size_t i = 0; version >= 5 && i + 4 <= size; i++) {
		struct cursor name = names;

		cursor_take(&name, bytes_number(header + i, 4));
		if (!name.failed && source_matches(cursor_string(&name), base))
			return true;
	}
	return version >= 5 && !names.left;
}

/* The line where a function is declared, if that is in the file and not below the line; or 0. */
static uint64_t line_above(const struct line_search *search, Dwarf_Die *function)
{
	const char *file;
	uint64_t line;

	if (!die_is_function(function) || !die_number(function, DW_AT_decl_line, &line) ||
	    line > search->line)
		return 0;
	file = die_file(function, DW_AT_decl_file);
	return !file || source_matches(file, search->file) ? line : 0;
}

/* Where the function starts that has the line in its text. Only C says: others have closures. */
static uint64_t function_line_find(const struct line_search *search)
{
	int language = dwarf_srclang(search->unit);
	uint64_t nearest = 0;

	if (language != DW_LANG_C89 && language != DW_LANG_C99 && language != DW_LANG_C11)
		return 0;
	die_each_child(child, search->unit) {
		uint64_t line = line_above(search, &child);

		if (line > nearest && !dwarf_hasattr(&child, DW_AT_declaration) &&
		    die_file(&child, DW_AT_decl_file))
			nearest = line;
	}
	return nearest;
}

static bool scope_has(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Addr entry;

	return dwarf_haspc(scope, address) == 1 ||
	       (dwarf_entrypc(scope, &entry) == 0 && entry == address);
}

/*
 * A line belongs to the nearest function that starts above it. A statement that needs no code of
 * its own has the address of the next instruction, which may lie just past its copy.
 */
static void owner_find(const struct line_search *search, die_list *path, uint64_t address,
		       struct owner *best)
{
	struct arena *arena = search->dwarf->arena;
	Dwarf_Die scope = path->items[path->count - 1];
	uint64_t line = line_above(search, &scope);

	if ((line && line >= best->line && scope_has(&scope, address)) ||
	    (line > best->line && dwarf_haspc(&scope, address - 1) == 1)) {
		*best = (struct owner){ .line = line };
		vector_each(outer, path)
			vector_push(arena, &best->scopes, *outer);
	}
	if (path->count > DIE_DEPTH_LIMIT)
		return;
	die_each_child(child, &scope) {
		if (!die_is_function(&child) && dwarf_tag(&child) != DW_TAG_lexical_block)
			continue;
		vector_push(arena, path, child);
		owner_find(search, path, address, best);
		path->count--;
	}
}

static void row_add(struct line_search *search, uint64_t address, int column)
{
	struct dwarf_file *dwarf = search->dwarf;
	const struct elf_symbol *symbol = elf_function_at(dwarf->elf, address);
	struct owner owner = { 0 };
	die_list path = { 0 };
	struct copy *copy;
	bool is_stray;
	uintptr_t key;

	if (!scopes_collect(dwarf, search->unit, address, 0, &path))
		return;
	path.count = 1;
	owner_find(search, &path, address, &owner);
	if (search->function_line == UINT64_MAX)
		search->function_line = function_line_find(search);
	is_stray = owner.line < search->function_line;
	if (is_stray || !owner.line)
		owner.scopes = path;
	key = (uintptr_t)owner.scopes.items[owner.scopes.count - 1].addr;
	copy = map_get_number(&search->by_owner, key);
	if (!copy) {
		copy = arena_init(dwarf->arena, struct copy, .function = path.items->addr,
				  .is_stray = is_stray,
				  .marks_statements = search->marks_statements);
		vector_push(dwarf->arena, &search->copies, copy);
		map_put_number(dwarf->arena, &search->by_owner, key, copy);
	}
	vector_push(dwarf->arena, &copy->rows,
		    (struct row){ address, column, symbol && symbol_is_fragment(symbol->name),
				  column == search->last_column, owner.scopes });
}

static void row_consider(struct line_search *search, Dwarf_Line *row)
{
	bool is_statement = false, is_end = true;
	Dwarf_Addr address;
	int line, column = 0;

	if (!source_matches(dwarf_linesrc(row, NULL, NULL), search->file))
		return;
	search->file_seen = true;
	dwarf_linebeginstatement(row, &is_statement);
	dwarf_lineendsequence(row, &is_end);
	if (!is_statement || is_end || dwarf_lineno(row, &line) != 0 ||
	    dwarf_lineaddr(row, &address) != 0)
		return;
	if ((unsigned int)line > search->line && (unsigned int)line < search->next_line)
		search->next_line = line;
	dwarf_linecol(row, &column);
	if ((unsigned int)line == search->line &&
	    (!search->column || (unsigned int)column == search->column))
		row_add(search, address, column);
	search->last_column = (unsigned int)line == search->line ? column : -1;
}

/* gcc does from version 8 on, when it optimises. Only then does it write rows that start none. */
static bool marks_statements(Dwarf_Die *unit, Dwarf_Lines *rows, size_t count)
{
	Dwarf_Attribute attribute;
	const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute));
	const char *language = text_after(producer ?: "", "GNU ");
	bool is_statement = true;

	if (!language || strtoul(strchrnul(language, ' '), NULL, 10) < 8)
		return false;
	for (size_t i = 0; i < count && is_statement; i++)
		dwarf_linebeginstatement(dwarf_onesrcline(rows, i), &is_statement);
	return !is_statement;
}

static void units_search(struct line_search *search)
{
	struct cursor table = debug_section(search->dwarf, ".debug_line");
	struct cursor names = debug_section(search->dwarf, ".debug_line_str");

	vector_each(unit, &search->dwarf->units) {
		Dwarf_Lines *rows;
		size_t count;

		if (!unit_may_have(unit, table, names, search->file) ||
		    dwarf_getsrclines(unit, &rows, &count) != 0)
			continue;
		search->unit = unit;
		search->marks_statements = marks_statements(unit, rows, count);
		search->last_column = -1;
		search->function_line = UINT64_MAX;
		for (size_t i = 0; i < count; i++)
			row_consider(search, dwarf_onesrcline(rows, i));
	}
}

/* A row outside all copies is most likely part of one that the same function has. */
static bool is_counted(const struct line_search *search, const struct copy *copy)
{
	return copy->is_stray &&
	       vector_any(other, &search->copies,
			  (*other)->function == copy->function && !(*other)->is_stray);
}

static struct code_point row_point(const struct line_search *search, const struct copy *copy,
				   struct row *row)
{
	size_t owner = row->scopes.count - 1;
	Dwarf_Die scope = row->scopes.items[owner];

	if (copy->is_stray)
		return (struct code_point){ row->address, .lacks_scope = true };
	scopes_collect(search->dwarf, &scope, row->address, 0, &row->scopes);
	return point_build(search->dwarf, &row->scopes, owner, row->address, search->line);
}

static void first_column_keep(struct copy *copy)
{
	int first = INT_MAX;
	size_t kept = 0;

	vector_each(row, &copy->rows)
		first = MIN(first, row->column);
	vector_each(row, &copy->rows)
		if (row->column == first)
			copy->rows.items[kept++] = *row;
	copy->rows.count = kept;
}

static void points_add(const struct line_search *search, struct copy *copy, code_point_list *points)
{
	struct arena *arena = search->dwarf->arena;
	struct code_point *point;
	struct row *first, *repeat;

	if (copy->marks_statements)
		first_column_keep(copy);
	/* Without columns, or without its copy's scope, a row may be any part of the line. */
	if (copy->marks_statements && !copy->is_stray && copy->rows.items->column &&
	    !vector_any(row, &copy->rows, row > copy->rows.items && row->follows_same)) {
		vector_each(row, &copy->rows)
			if (row == copy->rows.items || row->address != row[-1].address)
				vector_push(arena, points, row_point(search, copy, row));
		return;
	}
	/* The unlikely part of a function can lie before the rest. */
	first = vector_find(row, &copy->rows, !row->is_cold) ?: copy->rows.items;
	point = vector_push(arena, points, row_point(search, copy, first));
	repeat = vector_find(row, &copy->rows, row->address != first->address);
	if (repeat && copy->marks_statements)
		point->repeat = repeat->address;
}

struct error *dwarf_line_points(struct dwarf_file *dwarf, const char *file, unsigned int line,
				unsigned int column, code_point_list *points)
{
	struct line_search search = { dwarf, file, line, column, UINT_MAX };
	const char *name = dwarf->elf->place.name;
	struct error *error;

	*points = (code_point_list){ 0 };
	units_search(&search);
	vector_each(copy, &search.copies)
		if (!is_counted(&search, *copy))
			points_add(&search, *copy, points);
	if (points->count)
		return NULL;
	if (dwarf->lost_units.count)
		return error_new("cannot find the line %s:%u: %s", file, line,
				 unit_loss_describe(dwarf, dwarf->lost_units.items));
	if (!search.file_seen)
		return error_new("%s has no code from a source file named %s", name, file);
	if (column)
		return error_new("%s has no statement that starts at %s:%u:%u", name, file, line,
				 column);
	error = error_new("%s has no code for %s:%u", name, file, line);
	if (search.next_line != UINT_MAX)
		error_hint(error, "the next line with code is %u", search.next_line);
	return error;
}
