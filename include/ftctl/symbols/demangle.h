/* The names that C++ and Rust functions have in their source, from those of their symbols. */
#pragma once

#include "ftctl/base/arena.h"

/* The spelling of a mangled name, in C++ with its parameters; NULL for any other name. */
const char *symbol_demangle(struct arena *arena, const char *name);
/* How a function is shown: that without parameters, or else the symbol. */
const char *symbol_title(struct arena *arena, const char *name);

/* Whether `wanted` is the whole spelling of a mangled name, which tells one function. */
bool symbol_has_signature(const char *name, const char *wanted);
/* Whether it is the name of this function among others: its overloads, or a generic's instances. */
bool symbol_has_title(const char *name, const char *wanted);
/* Whether the glob matches the symbol, or any of its spellings. */
bool symbol_matches_glob(const char *name, const char *glob);
