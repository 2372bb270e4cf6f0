/* What the parts of the DWARF reader share. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "ftctl/base/map.h"
#include "ftctl/types/dwarf.h"

/* Bounds recursion in damaged files. */
#define DIE_DEPTH_LIMIT 64

#define die_each_child(child, parent)                                                              \
	for (Dwarf_Die child,                                                                      \
	     *child##_more_ = dwarf_child(parent, &(child)) == 0 ? &(child) : NULL;                \
	     child##_more_;                                                                        \
	     child##_more_ = dwarf_siblingof(&(child), &(child)) == 0 ? child##_more_ : NULL)

typedef VECTOR(Dwarf_Die) die_list;

struct unit_range {
	uint64_t start, end;
	Dwarf_Die *unit;
};

struct dwarf_file {
	struct type_source source;
	struct arena *arena;
	struct elf_file *elf;
	Dwarf *handle;
	Dwarf_CFI *frames; /* from .eh_frame, or NULL */
	die_list units; /* with code or variables: compilation units, and the file's partial ones */
	VECTOR(struct unit_range) ranges; /* of their code, in order; built on first need */
	die_list type_units;
	die_list shared_units;	/* the partial units in dwz's other file that this one imports */
	die_list lost_units;	/* skeletons whose .dwo file cannot be read */
	struct map languages;	/* of partial units, by the address of their DIE */
	struct map definitions; /* by the unit that asked, and the name */
	uint64_t kernel_start;	/* the address of KERNEL_START; 0 in a program */
	struct map types;	/* by the address of their DIE */
	struct map functions;	/* by name; built on first need */
};

/* These follow abstract origins and specifications. A missing name is "". */
const char *die_name(Dwarf_Die *die);
bool die_number(Dwarf_Die *die, unsigned int attribute, uint64_t *value);
/* The type that the DIE has; void if it has none. */
const struct type *die_type(struct dwarf_file *dwarf, Dwarf_Die *die);

/* A walk over everything that is declared outside functions. Set `units`, and zero the rest. */
struct die_walk {
	const die_list *units;
	size_t next_unit, depth;
	Dwarf_Die path[DIE_DEPTH_LIMIT + 1]; /* the namespaces around the last DIE, and then that */
};

/* NULL at the end. The DIE is valid until the next call. */
Dwarf_Die *die_walk_next(struct die_walk *walk);

#define die_each_in_units(die, units)                                                              \
	for (struct die_walk walk_ = { units }; ((die) = die_walk_next(&walk_));)
#define die_each_global(die, file) die_each_in_units(die, &(file)->units)

/* Fills in the lists of units. */
void units_read(struct dwarf_file *dwarf);
/* Adds a unit, and the partial units and type units that hold the rest of its types. */
void unit_parts_collect(struct dwarf_file *dwarf, Dwarf_Die *unit, die_list *parts);
/* The DW_LANG of the unit that a DIE is in. A partial unit has that of those that import it. */
int die_language(struct dwarf_file *dwarf, Dwarf_Die *die);
/* Whether that language has namespaces and classes. */
bool die_is_cplusplus(struct dwarf_file *dwarf, Dwarf_Die *die);
/* Why a unit of `lost_units` cannot be read. */
const char *unit_loss_describe(struct dwarf_file *dwarf, Dwarf_Die *skeleton);
/* The unit whose code holds an address, or NULL. */
Dwarf_Die *unit_at(struct dwarf_file *dwarf, uint64_t address);
/* A section as libdw has it, which is uncompressed. It is empty if it is missing. */
struct cursor debug_section(struct dwarf_file *dwarf, const char *name);
/* A function, or an inlined copy of one. */
bool die_is_function(Dwarf_Die *die);
/* The address where a function's code is entered; false if it has no code. */
bool function_entry(Dwarf_Die *function, uint64_t *address);
/* A function's parameters, in the order of its declaration. */
die_list function_parameters(struct dwarf_file *dwarf, Dwarf_Die *function);
struct function function_describe(struct dwarf_file *dwarf, Dwarf_Die *function);

/* Moves from a stub to the type in a type unit that it stands for. Any other DIE stays. */
void die_follow_signature(Dwarf_Die *die);
/* The type that the DIE is. */
const struct type *die_as_type(struct dwarf_file *dwarf, Dwarf_Die *die);
/* A type by its name, in the whole file. */
const struct type *file_type_find(struct type_source *self, enum type_tag tag, const char *name);
/* The definition of a struct that the DIE only declares, or NULL. */
const struct type *die_definition_find(struct dwarf_file *dwarf, Dwarf_Die *declaration);
/* What the names of types mean in scopes[first], a function, and the blocks that it has entered. */
struct type_source *scope_types(struct dwarf_file *dwarf, const die_list *scopes, size_t first);

/* The variables of that name at file scope, in the source files of the code at an address. */
die_list source_variables(struct dwarf_file *dwarf, uint64_t address, const char *name);

/* Sets how a struct, union or class is passed, whatever holds for the types of its members. */
void passing_describe(Dwarf_Die *aggregate, struct type *type);
/* Adds the parameters of a function to a point at its entry. */
void entry_parameters_add(struct dwarf_file *dwarf, Dwarf_Die *function, struct code_point *point);

/* The calls for the `source` of a dwarf_file. */
extern const struct type_source die_type_source;

/* Where a variable is at an address within `function`, which is NULL for a global. */
struct place variable_place(struct dwarf_file *dwarf, Dwarf_Die *function, Dwarf_Die *variable,
			    uint64_t address);
/* Where a parameter of an inlined copy is as that starts, at the address. */
struct place inlined_parameter_place(struct dwarf_file *dwarf, Dwarf_Die *function,
				     Dwarf_Die *parameter, uint64_t address);
/* The memory at a link-time address, for a probe at `site`. The place has no type. */
struct place global_place(struct dwarf_file *dwarf, uint64_t address, uint64_t site);

/* Adds the scopes below `parent` that hold an address, outermost first. False if none does. */
bool scopes_collect(struct dwarf_file *dwarf, Dwarf_Die *parent, uint64_t address, int depth,
		    die_list *scopes);
/*
 * Reads the variables of scopes[first], a function, and of the blocks that it has entered. `line`
 * is the source line about to run, or 0 if that is not known.
 */
struct code_point point_build(struct dwarf_file *dwarf, const die_list *scopes, size_t first,
			      uint64_t address, unsigned int line);
