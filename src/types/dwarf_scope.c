/* Finds source lines in the code, and the variables that are live at an address. */
#include <limits.h>

#include "dwarf_private.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/types/abi.h"

static const char not_yet_stored[] = "it is not yet in its place as the function starts";

static Dwarf_Die *unit_at(struct dwarf_file *dwarf, uint64_t address)
{
	return vector_find(unit, &dwarf->units, dwarf_haspc(unit, address) == 1);
}

static bool is_function(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

/* The function around an address, then the blocks and inlined calls within it, outermost first. */
static bool scopes_collect(struct dwarf_file *dwarf, Dwarf_Die *parent, uint64_t address, int depth,
			   die_list *scopes)
{
	if (depth > DIE_DEPTH_LIMIT)
		return false;
	die_each_child(child, parent) {
		if (dwarf_tag(&child) == DW_TAG_namespace &&
		    scopes_collect(dwarf, &child, address, depth + 1, scopes))
			return true;
		if ((is_function(&child) || dwarf_tag(&child) == DW_TAG_lexical_block) &&
		    dwarf_haspc(&child, address) == 1) {
			vector_push(dwarf->arena, scopes, child);
			scopes_collect(dwarf, &child, address, depth + 1, scopes);
			return true;
		}
	}
	return false;
}

static bool has_location_list(Dwarf_Die *variable)
{
	Dwarf_Attribute location;
	Dwarf_Block block;

	return dwarf_attr(variable, DW_AT_location, &location) &&
	       dwarf_formblock(&location, &block) != 0;
}

static bool follows_c_convention(struct dwarf_file *dwarf, Dwarf_Die *function, uint64_t address)
{
	const struct elf_symbol *symbol = elf_function_at(dwarf->elf, address);
	uint64_t convention = DW_CC_normal;
	Dwarf_Die unit;

	die_number(function, DW_AT_calling_convention, &convention);
	return convention == DW_CC_normal && !(symbol && symbol_is_clone(symbol->name)) &&
	       dwarf_diecu(function, &unit, NULL, NULL) && dwarf_srclang(&unit) != DW_LANG_Go &&
	       dwarf_srclang(&unit) != DW_LANG_Rust;
}

static bool is_argument_register(const struct arch *arch, const struct fetch *fetch)
{
	for (size_t i = 0; i < arch->arguments.count; i++)
		if (text_equal(fetch->text, arch->arguments.names[i]))
			return true;
	return false;
}

/*
 * A location that is given once for a whole function holds only after the prologue has stored
 * the parameter there. At the entry, only a location list or the calling convention is true.
 */
static void parameters_add(struct dwarf_file *dwarf, Dwarf_Die *die, struct code_point *point)
{
	const struct arch *arch = dwarf->elf->arch;
	struct function function = function_describe(dwarf, die);
	struct abi_slot *slots = abi_slots(dwarf->arena, arch, &function);
	bool conventional = follows_c_convention(dwarf, die, point->address);
	die_list parameters = function_parameters(dwarf, die);

	for (size_t i = 0; i < parameters.count; i++) {
		Dwarf_Die *parameter = &parameters.items[i];
		struct place place = variable_place(dwarf, die, parameter, point->address);
		const struct type *type = place.type;
		bool trusted = !dwarf_hasattr(parameter, DW_AT_location) ||
			       (has_location_list(parameter) && !place.unavailable);

		if (!trusted && conventional && slots[i].number)
			place = abi_slot_place(
				dwarf->arena, &slots[i],
				abi_user_argument(dwarf->arena, arch, slots[i].number));
		else if (!trusted && !place.unavailable &&
			 !is_argument_register(arch, &place.fetch))
			place = place_unavailable(type, slots[i].unavailable ?: not_yet_stored);
		place.type = type;
		if (*die_name(parameter))
			vector_push(dwarf->arena, &point->variables,
				    (struct variable){ die_name(parameter), place, false });
	}
}

/* `line` is the source line about to run, or 0 if that is not known. */
static void locals_add(struct dwarf_file *dwarf, Dwarf_Die *function, Dwarf_Die *scope,
		       unsigned int line, struct code_point *point)
{
	die_each_child(child, scope) {
		struct variable variable = { .name = die_name(&child) };
		bool is_parameter = dwarf_tag(&child) == DW_TAG_formal_parameter;
		uint64_t declared = 0;

		if ((!is_parameter && dwarf_tag(&child) != DW_TAG_variable) || !*variable.name)
			continue;
		variable.place = variable_place(dwarf, function, &child, point->address);
		die_number(&child, DW_AT_decl_line, &declared);
		if (!is_parameter && line && declared >= line)
			variable.place = place_unavailable(variable.place.type,
							   "it is not yet set on this line");
		variable.by_name_only = variable.place.unavailable;
		vector_each(outer, &point->variables)
			if (text_equal(outer->name, variable.name) && !variable.by_name_only)
				*outer = (struct variable){ .name = "", .by_name_only = true };
		vector_push(dwarf->arena, &point->variables, variable);
	}
}

/* Reads the variables of scopes[first], a function, and of the blocks that it has entered. */
static struct code_point point_build(struct dwarf_file *dwarf, const die_list *scopes, size_t first,
				     uint64_t address, unsigned int line)
{
	struct code_point point = { address, .returns = die_type(dwarf, &scopes->items[0]) };
	uint64_t entry;

	if (!first && function_entry(&scopes->items[0], &entry) && entry == address) {
		parameters_add(dwarf, &scopes->items[0], &point);
		return point;
	}
	for (size_t i = first; i < scopes->count && (i == first || !is_function(&scopes->items[i]));
	     i++)
		locals_add(dwarf, &scopes->items[0], &scopes->items[i], line, &point);
	return point;
}

bool dwarf_point_at(struct dwarf_file *dwarf, uint64_t address, struct code_point *point)
{
	Dwarf_Die *unit = unit_at(dwarf, address);
	die_list scopes = { 0 };

	if (!unit || !scopes_collect(dwarf, unit, address, 0, &scopes))
		return false;
	*point = point_build(dwarf, &scopes, 0, address, 0);
	return true;
}

bool dwarf_instruction_starts_at(struct dwarf_file *dwarf, uint64_t address)
{
	Dwarf_Die *unit = unit_at(dwarf, address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
	Dwarf_Addr start;

	return row && dwarf_lineaddr(row, &start) == 0 && start == address;
}

/* "app.c" and "src/app.c" both mean "/home/me/src/app.c". */
static bool source_matches(const char *path, const char *wanted)
{
	const char *tail = text_skip(wanted, "./"), *end;

	if (!path || strlen(path) < strlen(tail))
		return false;
	end = path + strlen(path) - strlen(tail);
	return text_equal(end, tail) && (end == path || end[-1] == '/');
}

struct line_search {
	const char *file;
	unsigned int line;
	unsigned int next_line; /* the first later line that has code, or UINT_MAX */
	bool file_seen;
	struct map visited; /* functions and inlined copies that have their point */
	code_point_list *points;
};

/* Where calls are inlined, a line belongs to the nearest function that starts above it. */
static size_t line_owner(const die_list *scopes, const struct line_search *search)
{
	uint64_t best_line = 0;
	size_t best = 0;

	for (size_t i = 0; i < scopes->count; i++) {
		Dwarf_Die *scope = &scopes->items[i];
		const char *file = dwarf_decl_file(scope);
		uint64_t line;

		if (is_function(scope) && (!file || source_matches(file, search->file)) &&
		    die_number(scope, DW_AT_decl_line, &line) && line <= search->line &&
		    line >= best_line) {
			best = i;
			best_line = line;
		}
	}
	return best;
}

static void row_consider(struct dwarf_file *dwarf, Dwarf_Die *unit, Dwarf_Line *row,
			 struct line_search *search)
{
	bool is_statement = false, is_end = true;
	die_list scopes = { 0 };
	Dwarf_Addr address;
	size_t owner;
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
	if ((unsigned int)line != search->line || !scopes_collect(dwarf, unit, address, 0, &scopes))
		return;
	owner = line_owner(&scopes, search);
	if (map_get_number(&search->visited, (uintptr_t)scopes.items[owner].addr))
		return;
	map_put_number(dwarf->arena, &search->visited, (uintptr_t)scopes.items[owner].addr, row);
	vector_push(dwarf->arena, search->points,
		    point_build(dwarf, &scopes, owner, address, search->line));
}

struct error *dwarf_line_points(struct dwarf_file *dwarf, const char *file, unsigned int line,
				code_point_list *points)
{
	struct line_search search = { file, line, UINT_MAX, .points = points };
	const char *name = dwarf->elf->place.name;
	struct error *error;

	*points = (code_point_list){ 0 };
	vector_each(unit, &dwarf->units) {
		Dwarf_Lines *rows;
		size_t count;

		if (dwarf_getsrclines(unit, &rows, &count) != 0)
			continue;
		for (size_t i = 0; i < count; i++)
			row_consider(dwarf, unit, dwarf_onesrcline(rows, i), &search);
	}
	if (points->count)
		return NULL;
	if (!search.file_seen)
		return error_new("%s has no code from a source file named %s", name, file);
	error = error_new("%s has no code for %s:%u", name, file, line);
	if (search.next_line != UINT_MAX)
		error_hint(error, "the next line with code is %u", search.next_line);
	return error;
}

bool dwarf_global_find(struct dwarf_file *dwarf, uint64_t address, const char *name,
		       struct place *place)
{
	Dwarf_Die *unit = unit_at(dwarf, address), *die, found = { 0 };

	die_each_global(die, dwarf) {
		if (dwarf_tag(die) != DW_TAG_variable || !dwarf_hasattr(die, DW_AT_location) ||
		    !text_equal(die_name(die), name))
			continue;
		/* The probe's own unit comes first, and only its static variables are in scope. */
		if (unit && die->cu == unit->cu) {
			found = *die;
			break;
		}
		if (dwarf_hasattr_integrate(die, DW_AT_external))
			found = *die;
	}
	if (found.addr)
		*place = variable_place(dwarf, NULL, &found, address);
	return found.addr != NULL;
}
