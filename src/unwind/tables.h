/* The rows of a file's unwind tables: .eh_frame, or else .debug_frame, or else .ARM.exidx. */
#pragma once

#include "ftctl/unwind/unwind.h"

/* The general registers, and one more column for a return address that is in none of them. */
#define COLUMN_LIMIT 33

/* One operation of a DWARF expression. */
struct operation {
	uint8_t code;
	uint64_t operands[2];
};

typedef VECTOR(struct operation) expression;

/* How to get the value that a register had in the caller. */
struct register_rule {
	unsigned int column;
	expression value;
};

struct unwind_row {
	expression cfa;
	VECTOR(struct register_rule) rules; /* the other registers keep their values */
	unsigned int return_column;
	bool is_outermost;
	bool is_signal_frame;	  /* its caller was interrupted, and made no call */
	bool holds_only_at_calls; /* it is one row for a whole function */
};

/* The row for a link-time address; NULL if there is none. */
const struct unwind_row *unwind_row_find(struct unwind_tables *tables, uint64_t address);
/* The same by .ARM.exidx alone. Each call makes a new row. */
const struct unwind_row *exidx_row_make(const struct elf_file *elf, uint64_t address);
