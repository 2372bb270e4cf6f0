/* Gives each node its type, and rewrites what reads memory into cells and loads. */
#pragma once

#include "script/model/model.h"
#include "script/syntax/ast.h"

struct script_variable {
	const char *name;
	size_t slot;
	struct value_type type;
	bool is_guess;			/* its type rests on that of a map which is not yet known */
	bool is_declared;		/* with a type, to which values are cut */
	bool is_let, is_closed;		/* its block has ended */
	struct script_variable *hidden; /* the one of that name before it; or NULL */
};

struct checker {
	struct script *script;
	struct program *program;
	struct arena *arena;
	struct hook *hook;
	struct action *action;
	VECTOR(struct script_variable *) variables;
	struct map variables_by_name; /* the newest of each */
	unsigned int loops;
	const struct node *summed; /* the call that is being assigned to a map */

	/* A map can be read before the script assigns it, so the check takes several passes. */
	enum {
		PASS_CAUTIOUS,
		PASS_GUESSING,
		PASS_STRICT
	} pass;
	size_t guesses, learned;
};

struct error *script_check(struct script *script);

/* Checks a node, which may then stand for an object by its address. */
struct error *node_check(struct checker *checker, struct node *node);
/* The same for a value to keep or print: an object is read. */
struct error *value_check(struct checker *checker, struct node *node);
struct error *integer_check(struct checker *checker, struct node *node);

/* The type of a NODE_TYPE, or of a value that is then not read. */
struct error *operand_type(struct checker *checker, struct node *operand, struct value_type *type);

/* check_memory.c */
struct error *member_check(struct checker *checker, struct node *node);
struct error *index_check(struct checker *checker, struct node *node);
struct error *follow_check(struct checker *checker, struct node *node);
struct error *cast_check(struct checker *checker, struct node *node);
/* Reads the object that a checked node stands for, if it does. */
struct error *object_read(struct checker *checker, struct node *node);
/* Makes the node a load from the address that it gave. */
void load_wrap(struct checker *checker, struct node *node, struct load load,
	       struct value_type type);
/* Moves the node down, below a new one of that kind. */
void node_wrap(struct checker *checker, struct node *node, enum node_kind kind);
void offset_add(struct checker *checker, struct node *node, int64_t offset);
struct value_type type_of_c(const struct type *type);

/* check_operators.c */
struct error *unary_check(struct checker *checker, struct node *node);
struct error *binary_check(struct checker *checker, struct node *node);
/* For operands that are checked already. */
struct error *binary_type(struct checker *checker, struct node *node);

/* check_stores.c */
struct error *variable_check(struct checker *checker, struct node *node);
struct error *variable_declare(struct checker *checker, struct node *node, struct value_type type);
struct error *let_check(struct checker *checker, struct node *node);
struct error *assign_check(struct checker *checker, struct node *node);
/* An entry of a map: checks its keys. `map_read_check` also gives it the type of its value. */
struct error *map_keys_check(struct checker *checker, struct node *node);
struct error *map_read_check(struct checker *checker, struct node *node);
/* A map as a whole. */
struct error *map_whole_check(struct checker *checker, struct node *node);

/* arguments.c: `args`, and argN and its kin. The second sets `is_argument` if the name is one. */
struct error *args_member_check(struct checker *checker, struct node *node);
struct error *args_check(struct checker *checker, struct node *node);
struct error *argument_check(struct checker *checker, struct node *node, bool *is_argument);
struct error *register_check(struct checker *checker, struct node *node, const char *fetch);
void cell_become(struct checker *checker, struct node *node, struct cell cell,
		 struct value_type type);

void number_become(struct node *node, uint64_t number, bool is_signed);
void string_become(struct node *node, const char *text);

#define check_error(checker, node, ...) node_error((checker)->program, node, __VA_ARGS__)
