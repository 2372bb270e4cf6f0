/* Joins filters in the kernel's syntax. In each of these, NULL is a filter that is not there. */
#pragma once

#include "ftctl/base/arena.h"

const char *filters_both(struct arena *arena, const char *first, const char *second);
const char *filters_either(struct arena *arena, const char *first, const char *second);
/* The same as filters_either(), but NULL is a filter that passes everything. */
const char *filters_any(struct arena *arena, const char *first, const char *second);
/* `filter`, less what `unwanted` passes. */
const char *filter_without(struct arena *arena, const char *filter, const char *unwanted);
