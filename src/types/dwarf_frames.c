/* The inlined calls that are under way at an address. */
#include "dwarf_private.h"
#include "ftctl/base/text.h"

string_list dwarf_inlined_at(struct dwarf_file *dwarf, uint64_t address)
{
	Dwarf_Die *unit = unit_at(dwarf, address);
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
