/*
 * Finds a source line in the code. The line table has many rows for one line: one for each of its
 * statements, in each copy that inlining made. A probe at all of them would fire several times in
 * one pass, so each copy gets only its first. For line 7 of a function that is inlined twice:
 *
 *   0x1140   line 7, in the copy within read()     a point
 *   0x1152   line 7, in the same copy
 *   0x11c8   line 7, in the copy within write()    a point
 */
#include <limits.h>

#include "dwarf_private.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"

/* A function or an inlined copy that has the line. */
struct owner {
	die_list scopes; /* from the function that has the code down to the owner */
	uint64_t line;	 /* where it is declared */
};

struct copy {
	struct code_point point;
	const void *function; /* the DIE of the function that has the code */
	bool is_cold;
};

struct line_search {
	struct dwarf_file *dwarf;
	const char *file;
	unsigned int line;
	unsigned int next_line; /* the first later line that has code, or UINT_MAX */
	bool file_seen;
	VECTOR(struct copy *) copies;
	struct map by_owner; /* those copies, by the DIE of their owner */

	Dwarf_Die *unit;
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
	file = dwarf_decl_file(function);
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
		    dwarf_decl_file(&child))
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

static void copy_add(struct line_search *search, uint64_t address)
{
	struct dwarf_file *dwarf = search->dwarf;
	const struct elf_symbol *symbol = elf_function_at(dwarf->elf, address);
	bool is_cold = symbol && symbol_is_fragment(symbol->name), is_stray;
	struct owner owner = { 0 };
	die_list path = { 0 };
	struct copy *copy;
	size_t last;
	Dwarf_Die scope;

	if (!scopes_collect(dwarf, search->unit, address, 0, &path))
		return;
	path.count = 1;
	owner_find(search, &path, address, &owner);
	if (search->function_line == UINT64_MAX)
		search->function_line = function_line_find(search);
	is_stray = owner.line < search->function_line;
	if (is_stray || !owner.line)
		owner.scopes = path;
	last = owner.scopes.count - 1;
	scope = owner.scopes.items[last];
	copy = map_get_number(&search->by_owner, (uintptr_t)scope.addr);
	/* The unlikely part of a function can lie before the rest. */
	if (copy && (!copy->is_cold || is_cold))
		return;
	if (!copy) {
		copy = arena_make(dwarf->arena, struct copy);
		vector_push(dwarf->arena, &search->copies, copy);
		map_put_number(dwarf->arena, &search->by_owner, (uintptr_t)scope.addr, copy);
	}
	*copy = (struct copy){ { address, .lacks_scope = true }, path.items->addr, is_cold };
	if (is_stray)
		return;
	scopes_collect(dwarf, &scope, address, 0, &owner.scopes);
	copy->point = point_build(dwarf, &owner.scopes, last, address, search->line);
}

static void row_consider(struct line_search *search, Dwarf_Line *row)
{
	bool is_statement = false, is_end = true;
	Dwarf_Addr address;
	int line;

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
	if ((unsigned int)line == search->line)
		copy_add(search, address);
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
		search->function_line = UINT64_MAX;
		for (size_t i = 0; i < count; i++)
			row_consider(search, dwarf_onesrcline(rows, i));
	}
}

/* A row outside all copies is most likely part of one that the same function has. */
static bool is_counted(const struct line_search *search, const struct copy *copy)
{
	return copy->point.lacks_scope &&
	       vector_any(other, &search->copies,
			  (*other)->function == copy->function && !(*other)->point.lacks_scope);
}

struct error *dwarf_line_points(struct dwarf_file *dwarf, const char *file, unsigned int line,
				code_point_list *points)
{
	struct line_search search = { dwarf, file, line, UINT_MAX };
	const char *name = dwarf->elf->place.name;
	struct error *error;

	*points = (code_point_list){ 0 };
	units_search(&search);
	vector_each(copy, &search.copies)
		if (!is_counted(&search, *copy))
			vector_push(dwarf->arena, points, (*copy)->point);
	if (points->count)
		return NULL;
	if (!search.file_seen)
		return error_new("%s has no code from a source file named %s", name, file);
	error = error_new("%s has no code for %s:%u", name, file, line);
	if (search.next_line != UINT_MAX)
		error_hint(error, "the next line with code is %u", search.next_line);
	return error;
}
