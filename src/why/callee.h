/* A kernel function that a call may pass through, and what its type says about errors. */
#pragma once

#include "ftctl/probe/context.h"

enum result_kind {
	RESULT_NONE, /* void, bool, or never an error: whatever is in the register means nothing */
	RESULT_INT,  /* only the lower half of the register counts */
	RESULT_LONG, /* or a pointer */
	RESULT_UNTYPED, /* a compiler's copy, one of several namesakes, or in a module with no BTF
			 */
};

struct callee {
	const char *name;
	enum result_kind result;
	bool has_error_parameter; /* such as `int *err` */
	bool is_probe_handler;	  /* it runs only because of the probes */
	bool has_fprobe;	  /* so it has not failed unless a record says so */
	const struct kernel_symbol *symbol;
	size_t namesakes;
	bool is_watched; /* by a return probe, if the kernel took it */
};

typedef VECTOR(struct callee *) callee_list;

/* Set `context`, whose kernel must have types, and zero the rest. */
struct callees {
	struct probe_context *context;
	string_list hooked;	       /* the globs of the functions that have an fprobe */
	struct map known;	       /* by any address that was asked for */
	struct kallsyms *late_symbols; /* with the modules that came after the start; or NULL */
	size_t late_readings;
};

/* The function that holds the address. One that kallsyms lacks has no `symbol`. */
struct callee *callee_at(struct callees *callees, uint64_t address);
/* The error in the register that the function returned; or 0. */
int callee_error(const struct callee *callee, uint64_t value);
/* Their names, between the separators. */
const char *callees_join(struct arena *arena, const callee_list *callees, const char *separator);
