/* Finds the ends of the words of a probe, in which brackets and quotes can hold blanks. */
#pragma once

#include "ftctl/base/text.h"

/* The kernel ends an argument at each of these, even between quotes. */
#define KERNEL_BREAKS BLANKS "\v\f\xa0#"

/* The first of the `stops` that is outside brackets and quotes; or else the text's end. */
const char *word_find(const char *text, const char *stops);
/* The "if" that starts a filter, or the text's end. */
const char *word_find_filter(const char *text);
/* Puts a word in quotes if it has one of the `special` characters. */
const char *word_quote(struct arena *arena, const char *word, const char *special);
