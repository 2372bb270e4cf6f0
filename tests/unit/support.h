/* What the unit tests share. Each test gets a fresh arena as its state. */
#pragma once

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ftctl/base/text.h"
#include "ftctl/probe/context.h"

#define TEST(function) cmocka_unit_test_setup_teardown(function, arena_setup, arena_teardown)

int arena_setup(void **state);
int arena_teardown(void **state);

void assert_ok(struct error *error);
/* The message or the hint must hold the text. Returns the column of the caret. */
size_t assert_refused(struct error *error, const char *text);
void assert_contains(const char *text, const char *part);

/* A kernel of a few functions, with the types and the saved formats in data/. */
struct probe_context *context_make(struct arena *arena);
