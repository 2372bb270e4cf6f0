/*
 * Finds the units of a file. What the compiler knew of one source file may lie in several:
 *
 *   -gsplit-dwarf            a skeleton, which names the .dwo file that has the unit
 *   -fdebug-types-section    a type unit for each struct, which others name by its signature
 *   dwz                      partial units for what several share, which these import; with -m,
 *                            some are in another file
 */
#include "dwarf_private.h"
#include "ftctl/base/text.h"

static bool link_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target)
{
	Dwarf_Attribute link;

	return dwarf_attr(die, attribute, &link) && dwarf_formref_die(&link, target);
}

static bool import_follow(Dwarf_Die *die, Dwarf_Die *unit)
{
	return dwarf_tag(die) == DW_TAG_imported_unit && link_follow(die, DW_AT_import, unit) &&
	       dwarf_tag(unit) == DW_TAG_partial_unit;
}

void die_follow_signature(Dwarf_Die *die)
{
	Dwarf_Die type;

	if (link_follow(die, DW_AT_signature, &type))
		*die = type;
}

static bool language_is_cplusplus(int language)
{
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == DW_LANG_Rust;
}

/* What C and C++ share counts as C++, of which less is taken for granted. */
static void imports_read(struct dwarf_file *dwarf, Dwarf_Die *unit, int language, int depth)
{
	die_each_child(child, unit) {
		Dwarf_Die part;
		const int *known;

		if (depth > DIE_DEPTH_LIMIT || !import_follow(&child, &part))
			continue;
		known = map_get_number(&dwarf->languages, (uintptr_t)part.addr);
		if (known && (language_is_cplusplus(*known) || !language_is_cplusplus(language)))
			continue;
		if (!known && dwarf_cu_getdwarf(part.cu) != dwarf->handle)
			vector_push(dwarf->arena, &dwarf->shared_units, part);
		map_put_number(dwarf->arena, &dwarf->languages, (uintptr_t)part.addr,
			       arena_copy(dwarf->arena, &language, sizeof(language)));
		imports_read(dwarf, &part, language, depth + 1);
	}
}

static void split_types_read(struct dwarf_file *dwarf, Dwarf_Die *split)
{
	Dwarf *handle = dwarf_cu_getdwarf(split->cu);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf_get_units(handle, unit, &unit, NULL, NULL, &die, NULL) == 0)
		if (die.addr && dwarf_tag(&die) == DW_TAG_type_unit)
			vector_push(dwarf->arena, &dwarf->type_units, die);
}

/* gcc gives each type unit a section of its own, and libdw reads only the first. */
static bool has_scattered_types(Dwarf_Die *split)
{
	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(split->cu));
	size_t names = 0, count = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		count += gelf_getshdr(section, &header) &&
			 text_equal(elf_strptr(elf, names, header.sh_name) ?: "",
				    ".debug_types.dwo");
	return count > 1;
}

static bool split_is_readable(Dwarf_Die *split)
{
	Dwarf_Files *files;

	/* With -flto, gcc 12 leaves references to other units in the .dwo file, unrelocated. */
	if (!split->addr || text_equal(die_name(split), "<artificial>") ||
	    has_scattered_types(split))
		return false;
	/* In libdw 0.188, dwarf_decl_file() aborts unless the unit's files were read before. */
	return dwarf_getsrcfiles(split, &files, NULL) == 0;
}

void units_read(struct dwarf_file *dwarf)
{
	bool has_imports = dwarf_getalt(dwarf->handle);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die, split;
	uint8_t kind;

	while (dwarf_get_units(dwarf->handle, unit, &unit, NULL, &kind, &die, &split) == 0) {
		if (!die.addr)
			continue;
		has_imports |= dwarf_tag(&die) == DW_TAG_partial_unit;
		if (kind == DW_UT_type) {
			vector_push(dwarf->arena, &dwarf->type_units, die);
		} else if (kind != DW_UT_skeleton) {
			vector_push(dwarf->arena, &dwarf->units, die);
		} else if (split_is_readable(&split)) {
			vector_push(dwarf->arena, &dwarf->units, split);
			split_types_read(dwarf, &split);
		} else {
			vector_push(dwarf->arena, &dwarf->units, die);
			vector_push(dwarf->arena, &dwarf->lost_units, die);
		}
	}
	vector_each(each, &dwarf->units)
		if (has_imports && dwarf_tag(each) == DW_TAG_compile_unit)
			imports_read(dwarf, each, dwarf_srclang(each), 0);
}

int die_language(struct dwarf_file *dwarf, Dwarf_Die *die)
{
	const int *imported;
	Dwarf_Die unit;

	if (!dwarf_diecu(die, &unit, NULL, NULL))
		return -1;
	if (dwarf_tag(&unit) != DW_TAG_partial_unit)
		return dwarf_srclang(&unit);
	imported = map_get_number(&dwarf->languages, (uintptr_t)unit.addr);
	return imported ? *imported : DW_LANG_C_plus_plus;
}

bool die_is_cplusplus(struct dwarf_file *dwarf, Dwarf_Die *die)
{
	return language_is_cplusplus(die_language(dwarf, die));
}

struct collection {
	struct dwarf_file *dwarf;
	die_list *parts;
	struct map seen;
};

static void part_add(struct collection *collection, Dwarf_Die *unit)
{
	struct arena *arena = collection->dwarf->arena;

	if (map_get_number(&collection->seen, (uintptr_t)unit->addr))
		return;
	map_put_number(arena, &collection->seen, (uintptr_t)unit->addr, collection);
	vector_push(arena, collection->parts, *unit);
}

static void references_add(struct collection *collection, Dwarf_Die *parent, int depth)
{
	die_each_child(child, parent) {
		Dwarf_Die target, unit;

		if (import_follow(&child, &unit))
			part_add(collection, &unit);
		if (!collection->dwarf->type_units.count || depth > DIE_DEPTH_LIMIT)
			continue;
		if ((link_follow(&child, DW_AT_signature, &target) ||
		     link_follow(&child, DW_AT_type, &target)) &&
		    dwarf_diecu(&target, &unit, NULL, NULL) && dwarf_tag(&unit) == DW_TAG_type_unit)
			part_add(collection, &unit);
		references_add(collection, &child, depth + 1);
	}
}

/* A type that only a cast uses has no reference, but its unit has the line table of its source. */
static bool is_from_source(struct dwarf_file *dwarf, Dwarf_Die *type_unit, Dwarf_Die *unit)
{
	Dwarf *handle = dwarf_cu_getdwarf(unit->cu);
	uint64_t lines, own_lines;

	if (dwarf_cu_getdwarf(type_unit->cu) != handle || dwarf_tag(unit) != DW_TAG_compile_unit)
		return false;
	return handle != dwarf->handle ||
	       (die_number(type_unit, DW_AT_stmt_list, &lines) &&
		die_number(unit, DW_AT_stmt_list, &own_lines) && lines == own_lines);
}

void unit_parts_collect(struct dwarf_file *dwarf, Dwarf_Die *unit, die_list *parts)
{
	struct collection collection = { dwarf, parts };
	size_t first = parts->count;

	part_add(&collection, unit);
	vector_each(type_unit, &dwarf->type_units)
		if (is_from_source(dwarf, type_unit, unit))
			part_add(&collection, type_unit);
	for (size_t i = first; i < parts->count; i++) {
		Dwarf_Die part = parts->items[i];

		references_add(&collection, &part, 0);
	}
}

/* Strict DWARF 2 cannot say that a unit has code in several places, except in .debug_aranges. */
Dwarf_Die *unit_at(struct dwarf_file *dwarf, uint64_t address)
{
	Dwarf_Die *found = vector_find(unit, &dwarf->units, dwarf_haspc(unit, address) == 1);
	Dwarf_Die listed;

	if (found || !dwarf_addrdie(dwarf->handle, address, &listed))
		return found;
	return vector_find(unit, &dwarf->units, unit->addr == listed.addr);
}

const char *unit_loss_describe(struct dwarf_file *dwarf, Dwarf_Die *skeleton)
{
	Dwarf_Attribute name;

	if (!dwarf_attr(skeleton, DW_AT_dwo_name, &name) &&
	    !dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &name))
		return "the DWARF is split, and does not name its .dwo file";
	return arena_printf(dwarf->arena,
			    "the DWARF is split, and %s is missing, of another build, or in a form "
			    "that libdw cannot read (.dwp, zstd, type units, LTO)",
			    dwarf_formstring(&name) ?: "a .dwo file");
}

const char *dwarf_lack_at(struct dwarf_file *dwarf, uint64_t address)
{
	Dwarf_Die *lost = vector_find(unit, &dwarf->lost_units, dwarf_haspc(unit, address) == 1);

	return lost ? unit_loss_describe(dwarf, lost) : "DWARF does not describe this function";
}
