/* Small operations on C strings and lists of them. */
#pragma once

#include "ftctl/base/vector.h"

#define BLANKS " \t\r\n"

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* Returns what follows the prefix, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* Returns what follows the prefix, or all of the text if it does not start with it. */
const char *text_skip(const char *text, const char *prefix);
/* Returns what follows the last separator, or all of the text if it has none. */
const char *text_last_part(const char *text, char separator);
/* Returns a copy without the suffix, or NULL if the text does not end with it. */
char *text_before(struct arena *arena, const char *text, const char *suffix);
const char *text_skip_blanks(const char *text);
/* Moves past blanks, and past the token if that comes next. */
bool token_take(const char **at, const char *token);
char *text_trim(struct arena *arena, const char *text);

/* The length of the C identifier that the text starts with; 0 if there is none. */
size_t text_identifier_length(const char *text);
bool text_is_identifier(const char *text);
/* Makes an identifier of at most `limit` bytes: runs of other characters become one '_'. */
char *text_to_identifier(struct arena *arena, const char *text, size_t limit);

bool text_is_glob(const char *text);
bool text_matches(const char *glob, const char *text);

/* Splits at any of the separators, and leaves out empty pieces. */
string_list text_split(struct arena *arena, const char *text, const char *separators);
char *text_join(struct arena *arena, const string_list *list, const char *separator);
/* Joins with commas, and ends in "and N more" after `limit` items. */
char *text_join_some(struct arena *arena, const string_list *list, size_t limit);
bool text_listed(const string_list *list, const char *text);
/* Adds the text, unless it is NULL or listed already. */
void strings_add_once(struct arena *arena, string_list *list, const char *text);
void strings_printf(struct arena *arena, string_list *list, const char *format, ...) printf_like(3);
/* The list, which is not empty, without its first item. */
string_list strings_after_first(const string_list *list);
void text_sort(string_list *list);

/* "" for one, "s" for any other count. */
const char *text_plural(size_t count);
