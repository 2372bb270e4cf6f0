/* The inlined calls that are under way at an address. */
#include "dwarf_private.h"
#include "ftctl/base/text.h"

static int range_order(const void *left, const void *right)
{
	return THREE_WAY(((const struct unit_range *)left)->start,
			 ((const struct unit_range *)right)->start);
}

static int range_compare(const void *key, const void *item)
{
	const struct unit_range *range = item;
	uint64_t address = *(const uint64_t *)key;

	return address < range->start ? -1 : address >= range->end;
}

/* The code that a linker has dropped is at 0. */
static void ranges_index(struct dwarf_file *dwarf)
{
	Dwarf_Addr base, start, end;

	vector_each(unit, &dwarf->units)
		for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
			if (start && start < end)
				vector_push(dwarf->arena, &dwarf->ranges,
					    (struct unit_range){ start, end, unit });
	vector_push(dwarf->arena, &dwarf->ranges, (struct unit_range){ 0 });
	vector_sort(&dwarf->ranges, range_order);
}

/* A profile asks about thousands of addresses, and libc has thousands of units. */
static Dwarf_Die *unit_search(struct dwarf_file *dwarf, uint64_t address)
{
	const struct unit_range *range;

	if (!dwarf->ranges.count)
		ranges_index(dwarf);
	range = bsearch(&address, dwarf->ranges.items, dwarf->ranges.count, sizeof(*range),
			range_compare);
	return range ? range->unit : NULL;
}

string_list dwarf_inlined_at(struct dwarf_file *dwarf, uint64_t address)
{
	Dwarf_Die *unit = unit_search(dwarf, address);
	string_list names = { 0 };
	die_list scopes = { 0 };

	if (unit)
		scopes_collect(dwarf, unit, address, 0, &scopes);
	for (size_t i = scopes.count; i-- > 0;) {
		Dwarf_Die *scope = &scopes.items[i];
		Dwarf_Attribute attribute;
		const char *name = dwarf_formstring(
			dwarf_attr_integrate(scope, DW_AT_linkage_name, &attribute));

		/* One that is not mangled is only an alias for the linker. */
		if (!name || !(text_after(name, "_Z") || text_after(name, "_R")))
			name = die_name(scope);
		if (dwarf_tag(scope) == DW_TAG_inlined_subroutine && *name)
			vector_push(dwarf->arena, &names, name);
	}
	return names;
}
