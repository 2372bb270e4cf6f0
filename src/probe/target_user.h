/* What the parts of the uprobe kind share. */
#pragma once

#include "ftctl/probe/lookup.h"
#include "ftctl/symbols/elf_lookup.h"

/* What becomes one target: the function that a name means, or one that a glob matches. */
struct user_function {
	const char *name;
	elf_symbol_list symbols;
	inlined_function_list inlined;
	code_point_list copies; /* those of `inlined` that are to be probed */
};

typedef VECTOR(struct user_function) user_function_list;

/* The refusal of a place in Thumb code. Nothing can force that. */
struct error *thumb_error(const char *title, const struct elf_file *elf);
/* Whether the kernel's uprobes are sure not to take it. */
bool instruction_is_refused(struct elf_file *elf, uint64_t address);
/* Gives the target a site at an address, if that is sound or forced. */
struct error *user_site_add(struct lookup *lookup, struct user_file *file, uint64_t address,
			    struct target *target);
/* The same for points that DWARF gave. */
struct error *user_points_add(struct lookup *lookup, struct user_file *file,
			      const code_point_list *points, struct target *target);

/* Adds the targets of a function's name or of a glob. */
struct error *user_name_resolve(struct lookup *lookup, struct user_file *file);

/* Gives the functions their `inlined`, and adds those of the spec that have no symbol. */
void inlined_functions_match(struct lookup *lookup, struct user_file *file, enum match_kind kind,
			     user_function_list *functions);
/* Gives them their `copies`, if the spec can take any, and says what is probed and what is not. */
struct error *inlined_copies_find(struct lookup *lookup, struct user_file *file,
				  user_function_list *functions);

/* Refuses a return probe in a file whose program it could kill, unless that is forced. */
struct error *return_file_check(struct lookup *lookup, struct elf_file *elf);
/* Why a return probe on the function there would kill any program; or NULL. */
const char *return_function_danger(struct elf_file *elf, uint64_t address);
/* Refuses such a one, unless it is forced. */
struct error *return_function_check(struct lookup *lookup, struct elf_file *elf, uint64_t address);
