/* What DWARF and the code itself show of a function's parameters as it is entered. */
#pragma once

#include "dwarf_location.h"
#include "ftctl/types/abi.h"
#include "prologue.h"

enum compiler {
	COMPILER_GCC,
	COMPILER_GO,
	COMPILER_OTHER, /* such as clang and rustc */
};

struct frame {
	struct dwarf_file *dwarf;
	struct arena *scratch;
	Dwarf_Die *function;
	uint64_t entry;
	enum compiler compiler;
	bool is_optimised;
	bool tracks_variables; /* a register that is given for the whole function is right */

	bool has_home_slots; /* found out: a parameter in a register has its slot in the caller */

	/* Filled in on first need: the runs of no instruction, of the prologue, and of all. */
	struct prologue *at_entry, *at_body, *at_end;
	uint64_t body;
};

/*
 * The pieces of a parameter that can be traced to the entry, in no order. `slot` is where C's
 * convention would have it, which may not apply.
 */
piece_list frame_parameter_pieces(struct frame *frame, Dwarf_Die *parameter,
				  const struct abi_slot *slot);
/* The run of as much code as can be followed. */
const struct prologue *frame_whole_run(struct frame *frame);

static inline bool pieces_overlap(const struct piece *a, const struct piece *b)
{
	return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}
