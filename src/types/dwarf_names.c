/*
 * Finds what the name of a type means. Two source files may each have their own `struct ctx`, so
 * the name is looked up as the compiler did, and the first of these places that has it decides:
 *
 *   the probe's blocks and function, from the inside out
 *   the unit of that function's source file    in C++, its namespaces from the inside out, then any
 *   every unit
 *
 * If that place has several definitions, they must agree (type_merge.c).
 */
#include "dwarf_private.h"
#include "ftctl/base/text.h"

struct type_scope {
	struct type_source source;
	struct dwarf_file *dwarf;
	die_list blocks; /* the function and its blocks, outermost first; or none */
	Dwarf_Die *unit; /* if there is no function; or NULL */
};

struct search {
	struct dwarf_file *dwarf;
	enum type_tag tag;
	const char *name;    /* "ctx", "net::ctx", or "::ctx" */
	const char *context; /* what qualifies the function that uses it: "net::Socket::" */
	size_t rank;	     /* of what is found */
	type_definition_list found;
};

/* The DIE that stands where the source declared it. */
static Dwarf_Die die_original(Dwarf_Die die)
{
	Dwarf_Attribute link;

	for (int depth = 0; depth < DIE_DEPTH_LIMIT; depth++) {
		Dwarf_Die next;

		if ((!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
		     !dwarf_attr(&die, DW_AT_specification, &link)) ||
		    !dwarf_formref_die(&link, &next))
			break;
		die = next;
	}
	return die;
}

/* A DIE does not know its parent, but lies between that and the parent's next sibling. */
static bool parent_find(Dwarf_Die *die, Dwarf_Die *parent)
{
	if (!dwarf_diecu(die, parent, NULL, NULL))
		return false;
	for (int depth = 0; depth < DIE_DEPTH_LIMIT; depth++) {
		Dwarf_Die holder = { 0 };

		die_each_child(child, parent) {
			if (child.addr == die->addr)
				return depth > 0;
			if (child.addr > die->addr)
				break;
			holder = child;
		}
		if (!holder.addr)
			break;
		*parent = holder;
	}
	return false;
}

/* "net::Socket::" for a member of that class. Anonymous namespaces add nothing. */
static const char *qualifier_of(struct dwarf_file *dwarf, Dwarf_Die die)
{
	const char *qualifier = "";

	for (int depth = 0; depth < DIE_DEPTH_LIMIT && die_is_cplusplus(dwarf, &die); depth++) {
		Dwarf_Die original = die_original(die);

		if (!parent_find(&original, &die))
			break;
		die_follow_signature(&die);
		if (*die_name(&die))
			qualifier = arena_printf(dwarf->arena, "%s::%s", die_name(&die), qualifier);
	}
	return qualifier;
}

/* Whether "a::b::c" ends in "c", or in "b::c". */
static bool name_ends_in(const char *whole, const char *end)
{
	size_t length = strlen(whole), end_length = strlen(end);

	if (!end_length || end_length > length || !text_equal(whole + length - end_length, end))
		return false;
	return length == end_length || whole[length - end_length - 1] == ':';
}

static int tag_of(Dwarf_Die *die)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_typedef:
		return TAG_NONE;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
		return TAG_STRUCT;
	case DW_TAG_union_type:
		return TAG_UNION;
	case DW_TAG_enumeration_type:
		return TAG_ENUM;
	default:
		return -1;
	}
}

/* A name without a keyword is a typedef's, or else a struct's, as in C++. */
static bool is_candidate(const struct search *search, Dwarf_Die *die)
{
	int tag = tag_of(die);

	return tag >= 0 && (tag == (int)search->tag || search->tag == TAG_NONE) &&
	       name_ends_in(search->name, die_name(die)) && !dwarf_hasattr(die, DW_AT_declaration);
}

static void candidate_add(struct search *search, Dwarf_Die *die, size_t nearness,
			  const char *origin)
{
	size_t rank = nearness * 2 + (tag_of(die) == TAG_NONE);

	if (rank < search->rank)
		return;
	if (rank > search->rank)
		search->found.count = 0;
	search->rank = rank;
	vector_push(search->dwarf->arena, &search->found,
		    (struct type_definition){ die_as_type(search->dwarf, die), origin });
}

static void global_consider(struct search *search, Dwarf_Die *die, const char *unit_name)
{
	struct arena *arena = search->dwarf->arena;
	const char *qualifier = qualifier_of(search->dwarf, *die), *origin = unit_name;
	const char *whole = arena_printf(arena, "%s%s", qualifier, die_name(die));
	const char *absolute = text_after(search->name, "::");
	size_t length, nearness = 0;

	if (absolute ? !text_equal(whole, absolute) : !name_ends_in(whole, search->name))
		return;
	length = strlen(whole) - strlen(absolute ?: search->name);
	if (strncmp(whole, search->context, length) == 0)
		nearness = length + 1;
	if (*qualifier)
		origin = arena_printf(arena, "%s (%s)", *unit_name ? unit_name : "a shared unit",
				      whole);
	candidate_add(search, die, nearness, origin);
}

static void globals_search(struct search *search, Dwarf_Die *parent, const char *unit_name,
			   bool has_classes, int depth)
{
	die_each_child(child, parent) {
		int tag = tag_of(&child);

		if (is_candidate(search, &child))
			global_consider(search, &child, unit_name);
		if (depth < DIE_DEPTH_LIMIT &&
		    (dwarf_tag(&child) == DW_TAG_namespace ||
		     (has_classes && (tag == TAG_STRUCT || tag == TAG_UNION))))
			globals_search(search, &child, unit_name, has_classes, depth + 1);
	}
}

/* The kernel has thousands of units, so there the first that has the name decides, as in BTF. */
static void units_search(struct search *search, const die_list *units)
{
	vector_each(unit, units)
		if (!search->dwarf->kernel_start || !search->found.count)
			globals_search(search, unit, die_name(unit),
				       die_is_cplusplus(search->dwarf, unit), 0);
}

static const struct type *search_conclude(const struct search *search)
{
	static const char *const keywords[] = { [TAG_NONE] = "",
						[TAG_STRUCT] = "struct ",
						[TAG_UNION] = "union ",
						[TAG_ENUM] = "enum " };
	struct arena *arena = search->dwarf->arena;
	const struct type *type;

	if (!search->found.count)
		return NULL;
	type = type_merge(
		arena,
		arena_printf(arena, "%s%s", keywords[search->tag], text_skip(search->name, "::")),
		search->found);
	if (!type->is_declaration)
		type_members(type);
	return type;
}

/* `own` is the unit that is asked first, or NULL. */
static const struct type *file_search(struct search *search, Dwarf_Die *own)
{
	struct dwarf_file *dwarf = search->dwarf;
	Dwarf_Die *lost = dwarf->lost_units.items;
	die_list parts = { 0 };

	if (own)
		unit_parts_collect(dwarf, own, &parts);
	units_search(search, &parts);
	if (search->found.count)
		return search_conclude(search);
	if (lost)
		return type_unknown(dwarf->arena, search->name,
				    arena_printf(dwarf->arena,
						 "cannot tell what the type %s is: %s",
						 text_skip(search->name, "::"),
						 unit_loss_describe(dwarf, lost)));
	units_search(search, &dwarf->units);
	units_search(search, &dwarf->type_units);
	units_search(search, &dwarf->shared_units);
	return search_conclude(search);
}

/* A glob's thousand sites ask for one name, mostly from a few units. */
static const struct type *file_search_once(struct search *search, Dwarf_Die *own)
{
	static const struct type none;
	struct dwarf_file *dwarf = search->dwarf;
	const char *key = arena_printf(dwarf->arena, "%p %d %s %s", own ? own->addr : NULL,
				       search->tag, search->context, search->name);
	const struct type *type = map_get(&dwarf->definitions, key);

	if (!type) {
		search->name = arena_strdup(dwarf->arena, search->name);
		type = file_search(search, own) ?: &none;
		map_put(dwarf->arena, &dwarf->definitions, key, type);
	}
	return type == &none ? NULL : type;
}

const struct type *file_type_find(struct type_source *self, enum type_tag tag, const char *name)
{
	struct search search = { container_of(self, struct dwarf_file, source), tag, name, "" };

	return file_search_once(&search, NULL);
}

const struct type *die_definition_find(struct dwarf_file *dwarf, Dwarf_Die *declaration)
{
	const char *name = arena_printf(dwarf->arena, "::%s%s", qualifier_of(dwarf, *declaration),
					die_name(declaration));
	struct search search = { dwarf, TAG_STRUCT, name, "" };
	Dwarf_Die unit;

	if (tag_of(declaration) == TAG_UNION)
		search.tag = TAG_UNION;
	return file_search_once(&search, dwarf_diecu(declaration, &unit, NULL, NULL));
}

static void locals_search(struct search *search, Dwarf_Die *block)
{
	die_each_child(child, block)
		if (is_candidate(search, &child) && text_equal(search->name, die_name(&child)))
			candidate_add(search, &child, 0, "");
}

/* After link-time optimisation, code is in a unit of no source file, and has an origin in its own.
 */
static Dwarf_Die *source_unit(Dwarf_Die *die, Dwarf_Die *unit)
{
	Dwarf_Die original = die_original(*die);

	if (dwarf_diecu(&original, unit, NULL, NULL) && dwarf_tag(unit) == DW_TAG_compile_unit)
		return unit;
	return dwarf_diecu(die, unit, NULL, NULL);
}

static const struct type *scope_type_find(struct type_source *self, enum type_tag tag,
					  const char *name)
{
	struct type_scope *scope = container_of(self, struct type_scope, source);
	struct search search = { scope->dwarf, tag, name, "" };
	Dwarf_Die *function = scope->blocks.items, unit;

	if (!function)
		return file_search_once(&search, scope->unit);
	for (size_t i = scope->blocks.count; i-- > 0;) {
		Dwarf_Die *block = &scope->blocks.items[i], origin;
		Dwarf_Attribute link;

		locals_search(&search, block);
		if (dwarf_attr(block, DW_AT_abstract_origin, &link) &&
		    dwarf_formref_die(&link, &origin))
			locals_search(&search, &origin);
		if (search.found.count)
			return search_conclude(&search);
	}
	search.context = qualifier_of(scope->dwarf, *function);
	return file_search_once(&search, source_unit(function, &unit));
}

struct type_source *scope_types(struct dwarf_file *dwarf, const die_list *scopes, size_t first)
{
	struct type_scope *scope =
		arena_init(dwarf->arena, struct type_scope, { scope_type_find }, dwarf);

	for (size_t i = first;
	     i < scopes->count && (i == first || !die_is_function(&scopes->items[i])); i++)
		vector_push(dwarf->arena, &scope->blocks, scopes->items[i]);
	return &scope->source;
}

struct type_source *dwarf_types_at(struct dwarf_file *dwarf, uint64_t address)
{
	struct type_scope *scope =
		arena_init(dwarf->arena, struct type_scope, { scope_type_find }, dwarf);

	scope->unit = address ? unit_at(dwarf, address) : NULL;
	return &scope->source;
}

/* Those of the functions that have code at the address, or else the unit that has the code. */
static die_list source_units(struct dwarf_file *dwarf, Dwarf_Die *own, uint64_t address)
{
	die_list scopes = { 0 }, units = { 0 };
	Dwarf_Die unit;

	scopes_collect(dwarf, own, address, 0, &scopes);
	vector_each(scope, &scopes)
		if (die_is_function(scope) && source_unit(scope, &unit))
			vector_push(dwarf->arena, &units, unit);
	if (!units.count)
		vector_push(dwarf->arena, &units, *own);
	return units;
}

die_list source_variables(struct dwarf_file *dwarf, uint64_t address, const char *name)
{
	Dwarf_Die *own = unit_at(dwarf, address), *die, unit;
	die_list searched = { own, 1 }, found = { 0 }, sources;

	if (!own)
		return found;
	sources = source_units(dwarf, own, address);
	if (vector_any(source, &sources, source->addr != own->addr))
		searched = dwarf->units;
	die_each_in_units(die, &searched)
	{
		if (dwarf_tag(die) == DW_TAG_variable && dwarf_hasattr(die, DW_AT_location) &&
		    text_equal(die_name(die), name) && source_unit(die, &unit) &&
		    vector_any(source, &sources, source->addr == unit.addr))
			vector_push(dwarf->arena, &found, *die);
	}
	return found;
}
