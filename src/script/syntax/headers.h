/*
 * Reads a project's own C headers: those that -I finds, those in quotes, and those of --include.
 * The kernel's and the C library's are left out, as their layout depends on how they are built. BTF
 * has their types, and constants.c their constants.
 *
 * A header has a lexer and a parser of its own, which share the script's #defines and types. They
 * see only what header_text.h leaves of it.
 */
#pragma once

#include "ast.h"

/* For the program's `includes`. */
struct include_handler *headers_handler_new(struct program *program,
					    const struct script_request *request);
