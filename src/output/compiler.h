/* Shared by the halves of the compiler of print formats: conversions, and C expressions. */
#pragma once

#include <event-parse.h>

#include "program.h"

enum outcome {
	OUTCOME_COMPILED,
	OUTCOME_UNKNOWN, /* it needs a kernel variable or enum that the format does not define */
	OUTCOME_UNSUPPORTED, /* the whole event is then printed as fields */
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

/* Of a long and a pointer. */
static inline unsigned int word_bits(const struct compiler *compiler)
{
	return 8 * compiler->type->model.word_size;
}

static inline struct instruction *emit(struct compiler *compiler, struct instruction instruction)
{
	return vector_push(compiler->arena, &compiler->code, instruction);
}

/* For an instruction that reads `field`, which is NULL if its argument names none. */
static inline enum outcome field_emit(struct compiler *compiler, enum opcode op,
				      const struct event_field *field, uint64_t number)
{
	emit(compiler, (struct instruction){ op, .field = field, .number = number });
	return field ? OUTCOME_COMPILED : OUTCOME_UNSUPPORTED;
}

typedef enum outcome expression_compiler(struct compiler *compiler, const struct tep_print_arg *arg,
					 struct operand_type *type);

enum outcome number_compile(struct compiler *compiler, const struct tep_print_arg *arg,
			    struct operand_type *type);
/* The same for what the kernel takes as an unsigned long, or a pointer. */
enum outcome word_compile(struct compiler *compiler, const struct tep_print_arg *arg);
/* Compiles "test ? a : b", with `branch` for a and b. */
enum outcome conditional_compile(struct compiler *compiler, const struct tep_print_arg *arg,
				 expression_compiler *branch, struct operand_type *type);
bool arg_is_conditional(const struct tep_print_arg *arg);
/* The field that an argument names, through any casts; or NULL. */
const struct event_field *arg_field(const struct compiler *compiler,
				    const struct tep_print_arg *arg);
/* A C integer constant, with any suffix. */
bool atom_parse(const struct compiler *compiler, const char *text, uint64_t *value,
		struct operand_type *type);
