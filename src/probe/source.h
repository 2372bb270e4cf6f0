/* Places that only DWARF knows, in programs and the kernel alike: lines and inlined functions. */
#pragma once

#include "ftctl/probe/lookup.h"

/* The points of the spec's FILE:LINE. There is one at least. */
struct error *line_points_find(struct lookup *lookup, struct elf_file *elf,
			       struct dwarf_file *dwarf, code_point_list *points);
/* Whether the spec's name, which is no symbol, is to be looked for as an inlined function. */
bool spec_may_be_inlined(const struct probe_spec *spec);
/* The copies of that function; none is no error. */
struct error *inlined_points_find(struct lookup *lookup, struct dwarf_file *dwarf,
				  code_point_list *points);
/* Gives the site of such a point its variables. */
void site_take_point(struct site *site, const struct code_point *point);
/* Lists the spec's line or inlined function, if nothing else was listed and it can be probed. */
struct error *source_list(struct lookup *lookup, const char *group);
