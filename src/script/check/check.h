/*
 * The type check. It also rewrites the tree, in place, into the few kinds that are evaluated.
 *
 * What the probe gives becomes a cell, and members, indexes and '*' become loads from plain sums.
 * With f_inode at byte 32 and i_ino at byte 64:
 *
 * 	((struct file *)arg0)->f_inode->i_ino
 *
 * 	LOAD(LOAD(CAST(CELL %di) + 32) + 64)
 *
 * A map has the type of what is assigned to it, and may be read earlier in the text. So the check
 * runs in passes, each on a fresh copy of the tree, until one needs no guess:
 *
 * 	END { print(@last) }  kprobe:vfs_read { @last = comm }
 *
 * The first pass guesses that @last is an integer, and then learns that it is a string. The second
 * checks print() with that.
 *
 * In the new dialect a variable or a map widens to all that is assigned to it anywhere. That takes
 * another pass too: in `$x = 0; print($x - 1); $x = arg0`, $x is a uint64 from the start.
 */
#pragma once

#include "script/model/builtin.h"
#include "script/model/model.h"
#include "script/model/value_type.h"

/* The largest array that is read at once. */
#define ARRAY_BYTES_MAX 2048

struct script_variable {
	const char *name;
	size_t slot;
	struct value_type type;
	bool is_guess;		/* its type rests on that of a map which is not yet known */
	bool is_declared;	/* with a type, to which values are cut */
	bool is_let, is_closed; /* its block has ended */
	bool is_read;
	const char *key;		  /* in the checker's `widened` */
	struct script_variable *shadowed; /* the one of that name before it; or NULL */
};

struct checker {
	struct script *script;
	struct program *program;
	struct arena *arena;
	const struct builtin *const *builtins;
	struct hook *hook;
	struct action *action;
	VECTOR(struct script_variable *) variables;
	struct map variables_by_name; /* the newest of each */
	unsigned int loops;
	const struct node *aggregation; /* the call that is being assigned to a map */

	/* It moves on when a pass has learned nothing. */
	enum {
		PASS_CAUTIOUS, /* a map takes no type that rests on a guess */
		PASS_GUESSING, /* it does */
		PASS_STRICT    /* errors are reported */
	} pass;
	size_t guesses, learned; /* in this pass */
	size_t widenings;	 /* of types that this pass had relied on */
	struct map widened;	 /* what earlier passes found variables to need */
};

/* `builtins` is a list of lists. It ends with NULL, and each of them with a NULL name. */
struct error *script_check(struct script *script, const struct builtin *const *builtins);

/* Checks a node, which may then stand for an object by its address. */
struct error *node_check(struct checker *checker, struct node *node);
/* The same for a value to keep or print: an object is read. */
struct error *value_check(struct checker *checker, struct node *node);
struct error *integer_check(struct checker *checker, struct node *node);

/* Whether a word of the command line is a number. In the new dialect, 1e6 and 10ms are. */
bool word_number(const struct checker *checker, const char *word, uint64_t *number);

/* check_calls.c */
const struct builtin *builtin_find(const struct checker *checker, const char *name);
/* For a NODE_NAME or a NODE_CALL. */
struct error *builtin_check(struct checker *checker, struct node *node);

/* Makes a checked pointer or array of characters the string there. */
struct error *text_check(struct checker *checker, struct node *node);

/* check_types.c: the type of a NODE_TYPE, or of a value that is then not read. */
struct error *operand_type(struct checker *checker, struct node *operand, struct value_type *type);

/* NULL if C has no such type. */
const struct type *type_as_c(struct arena *arena, const struct value_type *type);

/* check_addresses.c: pointers to a script's own variables and maps. */
struct error *address_check(struct checker *checker, struct node *node);
/* If the checked node is such a pointer, it becomes what that points to. */
void referent_read(struct checker *checker, struct node *node);

/* check_memory.c */
struct error *member_check(struct checker *checker, struct node *node);
struct error *index_check(struct checker *checker, struct node *node);
struct error *dereference_check(struct checker *checker, struct node *node);
struct error *cast_check(struct checker *checker, struct node *node);
/* Reads the object that a checked node stands for, if it does. */
struct error *object_read(struct checker *checker, struct node *node);
/* Makes the node a load from the address that it gave. */
void load_wrap(struct checker *checker, struct node *node, struct load load,
	       struct value_type type);
/* Moves the node down, below a new one of that kind. */
void node_wrap(struct checker *checker, struct node *node, enum node_kind kind);
/* Makes the node "node OP constant". */
void operation_wrap(struct checker *checker, struct node *node, enum operation op,
		    uint64_t constant);
struct value_type type_of_c(const struct type *type);
/* Only the new dialect takes a C `bool` for a boolean. */
bool is_boolean_in_c(const struct checker *checker, const struct type *type);

/* check_operators.c */
struct error *unary_check(struct checker *checker, struct node *node);
struct error *binary_check(struct checker *checker, struct node *node);
/* For operands that are checked already. */
struct error *binary_type(struct checker *checker, struct node *node);

/* check_variables.c */
struct error *variable_check(struct checker *checker, struct node *node);
struct error *variable_declare(struct checker *checker, struct node *node, struct value_type type);
struct error *let_check(struct checker *checker, struct node *node);
struct error *variable_assign(struct checker *checker, struct node *target, struct node *value,
			      bool is_guess);
/* For "+=" and its kin, whose operator gives that type. */
void variable_update(struct checker *checker, struct node *node, const struct value_type *result,
		     bool is_guess);
/* What is assigned: a variable can stand for a struct or some arrays in memory, and the rest is
 * read. */
struct error *stored_check(struct checker *checker, const struct node *target, struct node *value);

/* check_stores.c */
struct error *assign_check(struct checker *checker, struct node *node);
/* An entry of a map: checks its keys. `map_read_check` also gives it the type of its value. */
struct error *map_keys_check(struct checker *checker, struct node *node);
struct error *map_read_check(struct checker *checker, struct node *node);
/* The type that reading one of its entries gives. */
struct value_type map_read_type(const struct script_map *map);
/* A map as a whole. */
struct error *map_whole_check(struct checker *checker, struct node *node);

/* arguments.c: `args`, retval, argN and sargN. */
bool name_is_argument(const char *name);
struct error *argument_check(struct checker *checker, struct node *node);
struct error *args_member_check(struct checker *checker, struct node *node);
/* As c_type_find(), but a probe in a program has the types of that, before the kernel's. */
struct error *named_type_find(struct checker *checker, const char *text, const struct type **type);

struct error *register_check(struct checker *checker, struct node *node, const char *fetch);

/* These replace a node by a checked one. */
void node_set_cell(struct checker *checker, struct node *node, struct cell cell,
		   struct value_type type);
void node_set_number(struct node *node, uint64_t number, bool is_signed);
void node_set_string(struct node *node, const char *text);
void node_set_boolean(struct node *node, bool truth);
/* A number with the type that the dialect gives it when a script spells it out. */
void node_set_literal(struct checker *checker, struct node *node, uint64_t number,
		      bool is_negative);
/* A call of the builtin with that name, on children that are checked already. */
void node_set_call(struct checker *checker, struct node *node, const char *name);

static inline bool checks_new(const struct checker *checker)
{
	return script_is_new(checker->script);
}

static inline bool node_is_constant(const struct node *node)
{
	return node->kind <= NODE_STRING;
}

/* Whether a variable or a map of that type can be assigned the other. */
static inline bool type_takes(const struct checker *checker, const struct value_type *type,
			      const struct value_type *value)
{
	return types_agree(type, value) &&
	       (!checks_new(checker) || type->is_boolean == value->is_boolean);
}

/* What a comparison gives. */
static inline struct value_type truth_type(const struct checker *checker)
{
	return checks_new(checker) ? type_of_boolean() : type_of_integer(64, false);
}

#define check_error(checker, node, ...) node_error((checker)->program, node, __VA_ARGS__)

/* Gives an error, which may be NULL, the node's place. */
static inline struct error *node_blame(struct checker *checker, const struct node *node,
				       struct error *error)
{
	return error ? source_blame(&checker->program->source, node->at, error) : NULL;
}
