/* Finds the ends of the words of a probe, in which brackets and quotes can hold blanks. */
#pragma once

/* The first of the `stops` that is outside brackets and quotes; or else the text's end. */
const char *word_find(const char *text, const char *stops);
/* The "if" that starts a filter, or the text's end. */
const char *word_find_filter(const char *text);
