/* A script as a tree. The type check rewrites parts of it into the kinds that are evaluated. */
#pragma once

#include "c_types.h"
#include "ftctl/script/request.h"
#include "ftctl/types/type.h"
#include "source.h"

#define NESTING_LIMIT 256
#ifndef NODE_LIMIT
#define NODE_LIMIT 1000000
#endif
#define VARIABLE_LIMIT 2000

enum kind {
	KIND_UNKNOWN, /* it comes from a map whose type is not yet known */
	KIND_VOID,
	KIND_INTEGER,
	KIND_POINTER,
	KIND_STRING,
	KIND_STACK,
	KIND_BUFFER,
	KIND_ARRAY, /* of integers, as its bytes */
	KIND_TUPLE,
	KIND_OBJECT, /* a struct or an array in memory, as its address */
	/* Aggregations, which only a map can hold. */
	KIND_COUNT,
	KIND_SUM,
	KIND_MIN,
	KIND_MAX,
	KIND_AVG,
	KIND_STATS,
	KIND_HIST,
	KIND_LHIST,
	KIND_TSERIES,
};

struct value_type {
	enum kind kind;
	bool is_signed, is_boolean;
	unsigned int bits; /* of an integer, or of an array's elements */
	/* What a pointer points to; the object; or an integer's enum or float. */
	const struct type *c;
	size_t count; /* of a tuple's elements */
	struct value_type *elements;
	const char **names; /* of those, if it stands for a struct or a record */
	/* A record keeps its fields sorted by name. These are their indexes as they were written.
	 */
	const size_t *order;
	uint32_t size; /* the room of a string, a buffer or an array, in bytes; 0 if not known */
	/* In the new dialect: it comes from literals of 0 or more, and takes the sign of any other.
	 */
	bool is_flexible;
	bool is_array; /* a tuple that stands for an array of structs, or of arrays */
	const struct value_type *referent; /* of a pointer to a script's own variable or map */
};

/* The comments list a node's children. */
enum node_kind {
	NODE_NUMBER,
	NODE_STRING,
	NODE_NAME,
	NODE_PARAMETER,
	NODE_VARIABLE,
	NODE_MAP,	  /* keys... */
	NODE_CALL,	  /* arguments... */
	NODE_UNARY,	  /* operand */
	NODE_BINARY,	  /* left, right */
	NODE_CONDITIONAL, /* condition, then, else: as an expression or as a statement */
	NODE_CAST,	  /* operand; and until it is checked, its type */
	NODE_TYPE,	  /* its text; or the operand of typeof(), and `number` stars */
	NODE_MEMBER,	  /* whole */
	NODE_INDEX,	  /* whole, index */
	NODE_TUPLE,	  /* elements... */
	NODE_ASSIGN,	  /* target, value; with an operator for "+=", "++" and their kin */
	NODE_LET,	/* variable, perhaps its value, and until it is checked perhaps its type */
	NODE_BLOCK,	/* statements...; it has the value of the last if `yields` */
	NODE_WHILE,	/* condition, body */
	NODE_UNROLL,	/* count, body */
	NODE_FOR_RANGE, /* variable, start, end, body */
	NODE_FOR_MAP,	/* variable, map, body */
	NODE_BREAK,
	NODE_CONTINUE,
	NODE_RETURN,
	/* From the type check. */
	NODE_CELL,    /* what the probe itself gives */
	NODE_LOAD,    /* address */
	NODE_ELEMENT, /* tuple or array, index */
};

enum operation {
	OP_NONE,
	OP_OR,
	OP_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_BIT_AND,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_LESS,
	OP_AT_MOST,
	OP_GREATER,
	OP_AT_LEAST,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_NOT,
	OP_INVERT,
	OP_NEGATE,
	OP_DEREFERENCE,
	OP_ADDRESS,
};

enum load_form {
	LOAD_NUMBER,
	LOAD_TEXT,
	LOAD_BYTES
};

struct load {
	enum load_form form;
	uint32_t size;		   /* in bytes; for text the most, or 0 */
	unsigned int shift, width; /* of a bitfield */
	bool is_sure;		   /* it cannot fail */
	/* Of a buffer of varying length, which gets more bytes where there is room. */
	uint32_t most;
};

struct builtin;
struct cell;
struct format;
struct node;
struct script_map;
typedef VECTOR(struct node *) node_list;

struct node {
	enum node_kind kind;
	enum operation op;
	const char *at;	  /* in the source */
	const char *text; /* a name, a string or a type */
	uint64_t number;  /* also a variable's slot, or the size of a cast's array */
	node_list children;
	unsigned int height;
	bool yields;	/* a block: its last value; an assignment: the old value, as "x++" does */
	bool is_signed; /* of an operator: both sides are */
	bool truncates; /* for an update such as "+=": the result is cut to the node's type */
	bool is_checked;
	bool is_literal;  /* a number that the script has spelt out, or one made of those */
	bool is_unrolled; /* a block: each statement is a round of unroll() */
	bool is_cut;	  /* a loop: the kernel does not read all that it may come to */

	struct value_type type;
	struct script_map *map;
	const struct builtin *builtin;
	const struct format *format;
	struct load load;
	VECTOR(struct cell *) cells; /* a cell's own; or those that a load may mean */
};

/* "kprobe:vfs_read" is the words "kprobe" and "vfs_read". */
struct attach_point {
	const char *at;
	string_list words;
};

struct probe_block {
	VECTOR(struct attach_point) points;
	struct node *predicate; /* or NULL */
	struct node *body;
	struct node *epilogue; /* runs whatever those two do; or NULL */
};

struct macro {
	string_list parameters;
	struct node *body;
	struct macro *next; /* of the same name, with other parameters */
};

/* Also the declaration of a map, whose value is a call such as hash(100). */
struct setting {
	const char *at, *name;
	struct node *value;
};

struct program {
	struct arena *arena;
	struct script_source source;
	enum dialect dialect;
	struct include_handler *includes; /* NULL to read no header */
	VECTOR(struct probe_block) blocks;
	VECTOR(struct setting) settings, declared_maps;
	struct map macros, library_macros;
	struct map imported; /* real paths */
	struct c_types *types;
	size_t node_count;
};

struct node *node_alloc(struct program *program, const struct node *fields);
/* Further members may follow `where`: node_new(program, NODE_NAME, at, .text = "pid"). */
#define node_new(program, kind, where, ...)                                                        \
	node_alloc(program, &(struct node){ kind, .at = where, __VA_ARGS__ })
/* These add children, and return the parent. */
struct node *node_adopt(struct program *program, struct node *parent, struct node *child);
struct node *node_adopt_two(struct program *program, struct node *parent, struct node *first,
			    struct node *second);
/* NULL for NULL. Past NODE_LIMIT it shares the children, as the script is then refused anyway. */
struct node *node_copy(struct program *program, const struct node *node);
/* Fails if the script has grown too large or too deep, as seen at that node. */
struct error *node_limits_check(const struct program *program, const struct node *node);

static inline struct node *child_of(const struct node *node, size_t index)
{
	assert(index < node->children.count);
	return node->children.items[index];
}

/* For an optional child, which is NULL if it is left out. */
static inline struct node *child_find(const struct node *node, size_t index)
{
	return index < node->children.count ? node->children.items[index] : NULL;
}

static inline struct node *child_last(const struct node *node)
{
	return child_of(node, node->children.count - 1);
}

/* "@name" with no keys. */
static inline bool node_is_whole_map(const struct node *node)
{
	return node->kind == NODE_MAP && !node->children.count;
}

#define node_error(program, node, ...) source_error(&(program)->source, (node)->at, __VA_ARGS__)
