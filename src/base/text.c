#include "ftctl/base/text.h"

#include <fnmatch.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *text_skip(const char *text, const char *prefix)
{
	return text_after(text, prefix) ?: text;
}

const char *text_last_part(const char *text, char separator)
{
	const char *last = strrchr(text, separator);

	return last ? last + 1 : text;
}

char *text_before(struct arena *arena, const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	if (length < suffix_length || !text_equal(text + length - suffix_length, suffix))
		return NULL;
	return arena_strndup(arena, text, length - suffix_length);
}

const char *text_skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

bool token_take(const char **at, const char *token)
{
	const char *after = text_after(*at = text_skip_blanks(*at), token);

	*at = after ?: *at;
	return after != NULL;
}

char *text_trim(struct arena *arena, const char *text)
{
	size_t length;

	text = text_skip_blanks(text);
	length = strlen(text);
	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	return arena_strndup(arena, text, length);
}

size_t text_identifier_length(const char *text)
{
	return *text && strchr(LETTERS, *text) ? strspn(text, LETTERS DIGITS) : 0;
}

bool text_is_identifier(const char *text)
{
	return *text && !text[text_identifier_length(text)];
}

char *text_to_identifier(struct arena *arena, const char *text, size_t limit)
{
	char *name = arena_alloc(arena, limit + 2);
	size_t length = 0;
	bool gap = false;

	for (; *text && length < limit; text++) {
		if (!strchr(LETTERS DIGITS, *text)) {
			gap = length > 0;
			continue;
		}
		if (gap || (!length && strchr(DIGITS, *text)))
			name[length++] = '_';
		name[length++] = *text;
		gap = false;
	}
	name[limit] = '\0';
	if (!length)
		name[0] = '_';
	return name;
}

bool text_is_glob(const char *text)
{
	return strpbrk(text, "*?[") != NULL;
}

bool text_matches(const char *glob, const char *text)
{
	return fnmatch(glob, text, 0) == 0;
}

string_list text_split(struct arena *arena, const char *text, const char *separators)
{
	char *rest = arena_strdup(arena, text);
	string_list list = { 0 };

	for (char *piece; (piece = strsep(&rest, separators));)
		if (*piece)
			vector_push(arena, &list, piece);
	return list;
}

char *text_join(struct arena *arena, const string_list *list, const char *separator)
{
	size_t size = 1;
	char *joined, *end;

	vector_each(item, list)
		size += strlen(*item) + strlen(separator);
	joined = end = arena_alloc(arena, size);
	vector_each(item, list) {
		if (item > list->items)
			end = stpcpy(end, separator);
		end = stpcpy(end, *item);
	}
	return joined;
}

char *text_join_some(struct arena *arena, const string_list *list, size_t limit)
{
	string_list first = { list->items, limit, limit };

	if (list->count <= limit)
		return text_join(arena, list, ", ");
	return arena_printf(arena, "%s and %zu more", text_join(arena, &first, ", "),
			    list->count - limit);
}

bool text_listed(const string_list *list, const char *text)
{
	return vector_any(item, list, text_equal(*item, text));
}

void strings_add_once(struct arena *arena, string_list *list, const char *text)
{
	if (text && !text_listed(list, text))
		vector_push(arena, list, text);
}

void strings_printf(struct arena *arena, string_list *list, const char *format, ...)
{
	vector_push(arena, list, ARENA_FORMATTED(arena, format));
}

string_list strings_after_first(const string_list *list)
{
	assert(list->count);
	return (string_list){ list->items + 1, list->count - 1 };
}

static int text_compare(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void text_sort(string_list *list)
{
	vector_sort(list, text_compare);
}

const char *text_plural(size_t count)
{
	return count == 1 ? "" : "s";
}
