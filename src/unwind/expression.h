/* Evaluates the expressions of an unwind row in one frame. */
#pragma once

#include "tables.h"

struct registers {
	uint64_t values[COLUMN_LIMIT];
	uint64_t known; /* a bit for each */
};

static inline bool register_is_known(const struct registers *registers, uint64_t column)
{
	return column < COLUMN_LIMIT && registers->known >> column & 1;
}

static inline void register_set(struct registers *registers, unsigned int column, uint64_t value)
{
	registers->values[column] = value;
	registers->known |= UINT64_C(1) << column;
}

/* False if the copy lacks that word. */
bool stack_word_read(const struct stack_copy *copy, uint64_t address, uint64_t *word);

struct evaluation {
	const struct stack_copy *copy;
	const struct registers *registers;
	uint64_t cfa;
	uint64_t lacking; /* the address that the copy did not have, if that made it fail; else 0 */
};

/* False if it needs what is not known, or is no expression that a compiler writes there. */
bool expression_evaluate(struct evaluation *evaluation, const expression *operations,
			 uint64_t *value);
