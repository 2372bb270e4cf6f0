/*
 * An expression that names a value: a kernel fetch argument, a C path, or a mix of both. But
 * for an index, every operator has one operand, so an expression is a root and a chain of steps.
 */
#pragma once

#include "ftctl/types/place.h"

enum expr_operator {
	EXPR_CAST,    /* (text) */
	EXPR_MEMBER,  /* ->text, .text */
	EXPR_ELEMENT, /* [number], and * as [0]; or [text], which is parsed as `index` */
	EXPR_OFFSET,  /* +number(...) */
};

struct expr_step {
	enum expr_operator op;
	const char *text;
	int64_t number;
	bool user;
	size_t column;
	const struct expr *index;
};

struct expr {
	const char *source; /* columns count from here */
	const char *text;
	const char *root; /* "bio", "$arg1", "%di", "@jiffies+8", "\5" */
	size_t start;	  /* the text's column */
	size_t column;	  /* the root's */
	VECTOR(struct expr_step) steps;
};

/* Parses the `length` bytes at source + start. */
struct error *expr_parse(struct arena *arena, const char *source, size_t start, size_t length,
			 struct expr *expr);
bool expr_steps_equal(const struct expr_step *a, const struct expr_step *b);
