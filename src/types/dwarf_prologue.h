/* What DWARF and the code itself show of a function's parameters as it is entered. */
#pragma once

#include "dwarf_location.h"
#include "ftctl/types/abi.h"
#include "prologue.h"

/* The address of a location that is given once: anywhere after the prologue. */
#define IN_BODY 0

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
	size_t go_registers; /* at least so many of Go's are taken */

	/* Made on first need: runs to the entry, the body, the last range asked for, and the end.
	 */
	struct prologue *at_entry, *at_body, *at_range, *at_end;
	uint64_t body;
};

/* The run up to an address, or NULL if the code cannot be followed so far. */
const struct prologue *frame_run_to(struct frame *frame, uint64_t address);
/* The run of as much code as can be followed. */
const struct prologue *frame_whole_run(struct frame *frame);
/* Each gives a word of unknown bytes where it cannot tell. */
struct word frame_register(struct frame *frame, uint64_t reg, uint64_t address);
struct word frame_base(struct frame *frame);
/* The address that far below the CFA. */
struct word frame_below_cfa(const struct frame *frame, uint64_t distance);

/*
 * The pieces of a parameter that can be traced to the entry, in no order. `slot` is where C's
 * convention would have it, which may not apply.
 */
piece_list frame_parameter_pieces(struct frame *frame, Dwarf_Die *parameter,
				  const struct abi_slot *slot);
/* Whether the body starts before the frame is set up, as only an optimiser arranges. */
bool frame_is_set_up_late(const struct frame *frame);
/* Whether x86-64 code names any of those bytes, counted from the stack pointer at the entry. */
bool frame_may_access(struct frame *frame, int64_t offset, uint64_t size);
/* gcc does not say which functions are ms_abi. False once something has ruled that out. */
bool frame_may_be_windows(struct frame *frame);

static inline bool pieces_overlap(const struct piece *a, const struct piece *b)
{
	return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}
