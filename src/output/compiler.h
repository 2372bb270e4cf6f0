/* Shared by the halves of the compiler of print formats: conversions, and C expressions. */
#pragma once

#include <event-parse.h>

#include "program.h"

enum outcome {
	OUTCOME_COMPILED,
	OUTCOME_UNKNOWN, /* it needs a kernel variable or enum that the format does not define */
	OUTCOME_RARE,
};

#define COMPILE(call)                                                                              \
	do {                                                                                       \
		enum outcome outcome_ = (call);                                                    \
		if (outcome_ != OUTCOME_COMPILED)                                                  \
			return outcome_;                                                           \
	} while (0)

struct compiler {
	struct arena *arena;
	const struct event_type *type;
	VECTOR(struct instruction) code;
	int depth;
	bool wants_character; /* so an atom of one letter was 'x' in the source */
};

/* The C type of a value on the stack. */
struct operand_type {
	unsigned int bits;
	bool is_signed;
	bool is_constant; /* its code is one OP_CONSTANT */
};

static inline struct instruction *emit(struct compiler *compiler, struct instruction instruction)
{
	return vector_push(compiler->arena, &compiler->code, instruction);
}

enum outcome number_compile(struct compiler *compiler, const struct tep_print_arg *arg,
			    struct operand_type *type);
/* Compiles "test ? a : b", with `branch` for a and b. */
enum outcome choice_compile(struct compiler *compiler, const struct tep_print_arg *arg,
			    enum outcome (*branch)(struct compiler *, const struct tep_print_arg *,
						   struct operand_type *),
			    struct operand_type *type);
bool arg_is_choice(const struct tep_print_arg *arg);
/* The field that an argument names, through any casts; or NULL. */
const struct event_field *arg_field(const struct compiler *compiler,
				    const struct tep_print_arg *arg);
/* A C integer constant, with any suffix. */
bool atom_parse(const char *text, uint64_t *value, struct operand_type *type);
