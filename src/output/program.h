/*
 * A print format as a flat program. Numbers are worked out on a small stack, always extended to
 * 64 bits as their C type says.
 */
#pragma once

#include "ftctl/output/line.h"

#define PROGRAM_STACK_SIZE 64
#define WIDTH_MAX 256

enum opcode {
	OP_END,
	OP_NOTHING, /* only its literal */

	/* These compute. */
	OP_CONSTANT,
	OP_FIELD,
	OP_ELEMENT, /* takes the index */
	OP_LENGTH,  /* of a dynamic array */
	OP_CAST,
	OP_BINARY,
	OP_JUMP,
	OP_JUMP_UNLESS,

	/* These print what they take from the stack. */
	OP_NUMBER,
	OP_CHARACTER,
	OP_SYMBOL,
	OP_CONSTANT_TEXT, /* a kernel string, by its address */
	OP_FLAGS,
	OP_SYMBOLIC,
	OP_HEX,	       /* takes the length */
	OP_ARRAY,      /* takes the count */
	OP_TEXT_START, /* takes the most bytes */

	/* These print a field. */
	OP_FIELD_NUMBER,
	OP_TEXT,
	OP_BITMASK,
	OP_NETWORK,
	OP_PATTERN, /* each digit of `separator` stands for the byte at that index */

	/* What is printed between these two is cut and padded. */
	OP_MARK,
	OP_FIT,
};

enum binary {
	BINARY_ADD,
	BINARY_SUBTRACT,
	BINARY_MULTIPLY,
	BINARY_DIVIDE,
	BINARY_REMAINDER,
	BINARY_AND,
	BINARY_OR,
	BINARY_XOR,
	BINARY_SHIFT_LEFT,
	BINARY_SHIFT_RIGHT,
	BINARY_EQUAL,
	BINARY_UNEQUAL,
	BINARY_LESS,
	BINARY_AT_MOST,
	BINARY_GREATER,
	BINARY_AT_LEAST,
	BINARY_LOGICAL_AND,
	BINARY_LOGICAL_OR,
	BINARY_FIRST_TEST = BINARY_EQUAL, /* from here on, the result is an int that is 0 or 1 */
};

enum network_form {
	NETWORK_IPV4,
	NETWORK_IPV6,
	NETWORK_SOCKET
};

/* One % of a printf format. */
struct conversion {
	char letter;
	char sign; /* '+', ' ' or 0 */
	bool is_left, is_zeroed, is_alternate;
	int width, precision;		   /* the precision is negative if there is none */
	bool takes_width, takes_precision; /* from an argument, as with "%*.*d" */
};

struct named_value {
	uint64_t value;
	const char *name;
	size_t length;
};

#define FLAGS_CACHE_SLOTS 8

/* Flags that were printed lately. A table such as that of the gfp flags is long. */
struct cached_flags {
	uint64_t flags;
	size_t length;
	char text[112];
};

struct instruction {
	enum opcode op;
	uint32_t literal_length;
	const char *literal; /* is printed first; readable for LITERAL_STRIDE bytes past its end */
	unsigned int bits;
	bool is_signed;
	bool is_plain;	 /* the conversion has no flag or width, and a precision only for %x */
	uint64_t number; /* a constant, an operator, a form, or the target of a jump */
	const struct event_field *field;
	struct conversion conversion;
	const struct named_value *names;
	uint32_t name_count;
	uint32_t most; /* elements of a list; 0 for all */
	const char *separator;
	struct cached_flags *cache; /* FLAGS_CACHE_SLOTS of them */
};

#define LITERAL_STRIDE 32

/* NULL if the format uses something that is not supported. */
const struct instruction *program_compile(struct arena *arena, const struct event_type *type,
					  const char *opening);
/* The record must hold all of its type's fixed fields. */
void program_run(const struct instruction *program, struct kallsyms *kallsyms,
		 struct constants *constants, struct buffer *out, const struct event *event);
/* Moves *text from after the '%' to after the letter. `bits` is the size of an integer argument. */
struct conversion conversion_parse(const char **text, unsigned int word_size, unsigned int *bits);
/* Fills in what the conversion takes from arguments. */
struct conversion conversion_complete(struct conversion conversion, int32_t width,
				      int32_t precision);
void conversion_number_add(struct buffer *out, struct conversion conversion, unsigned int bits,
			   uint64_t value);
/* Cuts and pads what was printed from `start` on. */
void conversion_fit(struct buffer *out, size_t start, const struct conversion *conversion);
/* Runs OP_HEX and OP_ARRAY, which have a `count`, and OP_PATTERN and OP_NETWORK. */
void program_memory_add(struct buffer *out, const struct instruction *at, const struct event *event,
			uint64_t count);
void program_bitmask_add(struct buffer *out, struct cursor bytes);
/* The result of an OP_BINARY. */
uint64_t binary_run(const struct instruction *at, uint64_t left, uint64_t right);
/* The kernel's constant string at that address; or NULL, as always if `constants` is NULL. */
const char *constant_find(struct constants *constants, uint64_t address);
