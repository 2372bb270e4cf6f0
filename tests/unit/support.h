/* What the unit tests share. Each test gets a fresh arena as its state. */
#pragma once

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ftctl/base/text.h"
#include "saved_kernel.h"

#define TEST(function) cmocka_unit_test_setup_teardown(function, arena_setup, arena_teardown)

int arena_setup(void **state);
int arena_teardown(void **state);

void assert_ok(struct error *error);
/* The message or the hint must hold the text. Returns the column of the caret. */
size_t assert_refused(struct error *error, const char *text);
void assert_contains(const char *text, const char *part);

/* Each test gets the same numbers every time. */
uint64_t random_bits(void);
uint64_t random_below(uint64_t bound);
#define random_among(array) ((array)[random_below(ARRAY_COUNT(array))])
