#include "expression.h"

#define DEPTH_LIMIT 16

/* DWARF's numbers. A build without libdw has no header for them. */
enum operation_code {
	OP_DEREF = 0x06,
	OP_CONST1U = 0x08, /* the constants of each size follow, */
	OP_CONSTS = 0x11,  /* up to this one */
	OP_DROP = 0x13,
	OP_AND = 0x1a,
	OP_MINUS = 0x1c,
	OP_MUL = 0x1e,
	OP_OR = 0x21,
	OP_PLUS = 0x22,
	OP_PLUS_UCONST = 0x23,
	OP_SHL = 0x24,
	OP_GE = 0x2a,
	OP_LIT0 = 0x30,
	OP_LIT31 = 0x4f,
	OP_BREG0 = 0x70,
	OP_BREG31 = 0x8f,
	OP_BREGX = 0x92,
	OP_CALL_FRAME_CFA = 0x9c,
};

struct operand_stack {
	uint64_t values[DEPTH_LIMIT];
	size_t depth;
};

bool stack_word_read(const struct stack_copy *copy, uint64_t address, uint64_t *word)
{
	for (size_t i = 0; i < copy->piece_count; i++) {
		const struct stack_piece *piece = &copy->pieces[i];
		uint64_t offset = address - piece->address;

		if (offset < piece->bytes.left &&
		    piece->bytes.left - offset >= copy->arch->word_size) {
			*word = bytes_number(piece->bytes.at + offset, copy->arch->word_size);
			return true;
		}
	}
	return false;
}

static bool push(struct operand_stack *stack, uint64_t value)
{
	if (stack->depth == DEPTH_LIMIT)
		return false;
	stack->values[stack->depth++] = value;
	return true;
}

static bool register_push(struct operand_stack *stack, const struct registers *registers,
			  uint64_t column, uint64_t offset)
{
	return register_is_known(registers, column) &&
	       push(stack, registers->values[column] + offset);
}

static bool binary_run(struct operand_stack *stack, uint8_t code, uint64_t left, uint64_t right)
{
	switch (code) {
	case OP_AND:
		return push(stack, left & right);
	case OP_MINUS:
		return push(stack, left - right);
	case OP_MUL:
		return push(stack, left * right);
	case OP_OR:
		return push(stack, left | right);
	case OP_PLUS:
		return push(stack, left + right);
	case OP_SHL:
		return right < 64 && push(stack, left << right);
	case OP_GE:
		return push(stack, (int64_t)left >= (int64_t)right);
	default:
		return false;
	}
}

static bool operation_run(struct evaluation *evaluation, struct operand_stack *stack,
			  const struct operation *operation)
{
	const uint64_t *operands = operation->operands;
	uint8_t code = operation->code;
	uint64_t top;

	if (code == OP_CALL_FRAME_CFA)
		return push(stack, evaluation->cfa);
	if (code == OP_BREGX)
		return register_push(stack, evaluation->registers, operands[0], operands[1]);
	if (code >= OP_BREG0 && code <= OP_BREG31)
		return register_push(stack, evaluation->registers, code - OP_BREG0, operands[0]);
	if (code >= OP_LIT0 && code <= OP_LIT31)
		return push(stack, code - OP_LIT0);
	if (code >= OP_CONST1U && code <= OP_CONSTS)
		return push(stack, operands[0]);
	if (!stack->depth)
		return false;
	top = stack->values[--stack->depth];
	if (code == OP_DROP)
		return true;
	if (code == OP_PLUS_UCONST)
		return push(stack, top + operands[0]);
	if (code != OP_DEREF)
		return stack->depth && binary_run(stack, code, stack->values[--stack->depth], top);
	if (stack_word_read(evaluation->copy, top, &top))
		return push(stack, top);
	evaluation->lacking = top;
	return false;
}

bool expression_evaluate(struct evaluation *evaluation, const expression *operations,
			 uint64_t *value)
{
	struct operand_stack stack = { 0 };

	evaluation->lacking = 0;
	vector_each(operation, operations)
		if (!operation_run(evaluation, &stack, operation))
			return false;
	if (stack.depth)
		*value = stack.values[stack.depth - 1];
	return stack.depth > 0;
}
