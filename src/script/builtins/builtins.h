/*
 * The variables and functions that scripts have. Each is a row in the table at the end of a file
 * here, and model/builtin.h says what its columns mean.
 *
 * 	{ "strlen", "t", KIND_INTEGER, NULL, strlen_run }
 *
 * That takes one string and gives an integer. The arguments are checked from the letters alone, so
 * it needs no `check`. One that is known while compiling, such as ncpus, has no `run` instead: its
 * `check` replaces the node by a constant. One that the kernel must read, such as comm, replaces it
 * by a cell or a load.
 */
#pragma once

#include "ftctl/base/text.h"
#include "script/check/check.h"
#include "script/eval/machine.h"

/* Each list ends with a NULL name. */
extern const struct builtin address_builtins[];
extern const struct builtin context_builtins[];
extern const struct builtin stack_builtins[];
extern const struct builtin map_builtins[];
extern const struct builtin memory_builtins[];
extern const struct builtin output_builtins[];
extern const struct builtin option_builtins[];
extern const struct builtin text_builtins[];
extern const struct builtin type_builtins[];

/* All of them, and then NULL. */
extern const struct builtin *const builtin_groups[];

/* How far TAI is ahead of the wall clock, as far as the kernel has been told. */
uint64_t tai_lead_ns(void);

static inline struct datum text_keep(struct machine *machine, const char *text)
{
	return datum_keep(machine, text, strlen(text));
}
