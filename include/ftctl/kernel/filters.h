/* Joins filters in the kernel's syntax. In each of these, NULL is a filter that is not there. */
#pragma once

#include "ftctl/base/arena.h"
#include <stdint.h>

/* For where the kernel needs some text. */
#define FILTER_OF_ALL "common_pid >= 0"

const char *filters_both(struct arena *arena, const char *first, const char *second);
const char *filters_either(struct arena *arena, const char *first, const char *second);
/* The same as filters_either(), but NULL is a filter that passes everything. */
const char *filters_any(struct arena *arena, const char *first, const char *second);
/* `filter`, less what `unwanted` passes. */
const char *filter_without(struct arena *arena, const char *filter, const char *unwanted);

/* A field that is a number, as filters see it. */
struct filter_number {
	const char *name;
	unsigned int bits;
	bool is_signed;
};

/* The greatest value that it can have. */
uint64_t filter_number_max(struct filter_number field);
/* Passes from <= field < to, and nothing below 0. `from` must be a value that it can have. */
const char *filter_range(struct arena *arena, struct filter_number field, uint64_t from,
			 uint64_t to);
/* Compares an unsigned field of 64 bits as if it were signed. `sign` is "<", "<=", ">" or ">=". */
const char *filter_as_signed(struct arena *arena, const char *name, const char *sign,
			     int64_t constant);
