/* The part of the standard library that is macros. The rest is in builtins/. */
#pragma once

#include "ast.h"

struct error *library_parse(struct program *program);
