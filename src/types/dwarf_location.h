/* The forms of DWARF's location expressions. */
#pragma once

#include "dwarf_private.h"

/* An address or a value, as a register plus a number. Registers have DWARF's numbers. */
struct based {
	uint64_t reg;
	int64_t offset;
};

enum location_kind {
	LOCATION_REGISTER,
	LOCATION_MEMORY,     /* at a register plus the offset */
	LOCATION_FRAME,	     /* at the function's frame base plus the offset */
	LOCATION_CALL_FRAME, /* at the CFA: the stack pointer before the call */
};

struct location {
	enum location_kind kind;
	struct based base;
	bool is_indirect; /* that memory holds the value's address */
};

/* The program for `size` bytes of a value, from its byte `offset` on. */
struct expression {
	const Dwarf_Op *ops;
	size_t count;
	uint64_t offset, size;
};

typedef VECTOR(struct expression) expression_list;

/* Some bytes of a register. */
struct register_bytes {
	uint64_t reg;
	unsigned int first, count;
};

/* Also takes what clang writes for a narrow value or a member: masks, shifts and conversions. */
bool register_bytes_parse(Dwarf_Attribute *attribute, const struct expression *part,
			  struct register_bytes *bytes);
/* Finds DW_AT_location or DW_AT_frame_base, in a form that libdw can decode. */
bool location_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attribute);
/* Whether it has ranges of addresses, and is not given once for all. */
bool location_is_list(Dwarf_Attribute *attribute);
/* Cuts the location of a value of `size` bytes at each DW_OP_piece. */
expression_list expression_split(struct arena *arena, const Dwarf_Op *ops, size_t count,
				 uint64_t size);
/* False for what is neither a register nor memory at a fixed distance from one. */
bool location_parse(const Dwarf_Op *ops, size_t count, struct location *location);
/* How to fetch a part of `attribute` at an address. */
struct piece expression_piece(struct dwarf_file *dwarf, Dwarf_Die *function,
			      Dwarf_Attribute *attribute, const struct expression *part,
			      uint64_t address);
/* The CFA at an address. The rule holds up to `end`, which may be NULL. */
bool call_frame_find(struct dwarf_file *dwarf, uint64_t address, struct based *sum, uint64_t *end);

/* Gives the parts of a Go value their true offsets, or drops them all. */
void go_parts_align(struct arena *arena, const struct type *type, expression_list *parts);
/* Whether Go must pass the type on the stack, if that many integer registers are left. */
bool go_needs_stack(struct arena *arena, const struct type *type, size_t registers);
