/* What the type check and the evaluator know of a builtin. The builtins are in builtins/. */
#pragma once

#include "script/syntax/ast.h"

/* The callbacks get these, which their callers define. */
struct checker;
struct machine;

struct builtin {
	const char *name;
	/*
	 * A letter for each argument: i an integer, I a constant one, s a string, S a constant one,
	 * t a string or a pointer to one,
	 * v any value, m a whole map, and _ what only `check` looks at. Those after a '?' may be
	 * left out, and a '.' repeats the last. NULL for a variable, which needs no brackets.
	 */
	const char *arguments;
	enum kind result;
	struct error *(*check)(struct checker *checker, struct node *node); /* may be NULL */
	/* NULL if `check` always turns the node into another. */
	struct datum (*run)(struct machine *machine, const struct node *node);
	const char *detail; /* for `check` */
	bool is_signed;	    /* of the result, which has 64 bits unless `check` says otherwise */
	bool is_test;	    /* it gives what a comparison does */
};
