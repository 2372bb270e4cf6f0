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
	uint64_t convention; /* DW_CC_normal, unless DWARF names another */
	bool is_optimised;
	bool tracks_variables; /* a register that is given for the whole function is right */

	/* What the parameters so far have shown. */
	bool has_home_slots; /* one that comes in a register has its slot in the caller's frame */
	bool uses_si_or_di;

	/* Made on first need: runs to the entry, the body, the last range asked for, and the end.
	 */
	struct prologue *at_entry, *at_body, *at_range, *at_end;
	uint64_t body;
};

/*
 * The pieces of a parameter that can be traced to the entry, in no order. `slot` is where C's
 * convention would have it, which may not apply.
 */
piece_list frame_parameter_pieces(struct frame *frame, Dwarf_Die *parameter,
				  const struct abi_slot *slot);
/* gcc does not say which functions are ms_abi. False once something has ruled that out. */
bool frame_may_be_windows(struct frame *frame);

static inline bool pieces_overlap(const struct piece *a, const struct piece *b)
{
	return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}
