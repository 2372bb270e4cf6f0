#include "source.h"

#include <ctype.h>

#include "ftctl/base/text.h"
#include "ftctl/script/request.h"

#define EXCERPT_BEFORE 100
#define EXCERPT_MAX 160

struct error *source_open(struct arena *arena, const char *name, const char *text, size_t size,
			  struct script_source *source)
{
	char *copy;

	if (size > SCRIPT_SIZE_MAX)
		return error_new("%s is too large: a script may have %d MiB", name,
				 SCRIPT_SIZE_MAX >> 20);
	if (memchr(text, 0, size))
		return error_hint(error_new("%s holds NUL bytes, so it is no script", name),
				  "if it is text in UTF-16, save it as UTF-8");
	copy = arena_strndup(arena, text, size);
	/* Where lines end in CR alone, the first comment would otherwise take all the rest. */
	if (!strchr(copy, '\n'))
		for (char *at = copy; (at = strchr(at, '\r'));)
			*at = '\n';
	*source = (struct script_source){ name, text_after(copy, "\xef\xbb\xbf") ?: copy };
	return NULL;
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

struct source_place source_place_find(const struct script_source *source, const char *at)
{
	struct source_place place;

	while (source->next && (uintptr_t)at - (uintptr_t)source->text > strlen(source->text))
		source = source->next;
	place = (struct source_place){ source->name, source->text, 1, 1 };
	for (const char *byte = source->text; byte < at; byte++) {
		place.column += !continues_character(*byte);
		if (*byte == '\n')
			place = (struct source_place){ place.name, byte + 1, place.line + 1, 1 };
	}
	return place;
}

/* "FILE:LINE:COLUMN" */
static const char *place_find(struct arena *arena, const struct script_source *source,
			      const char *at, const char **line_start)
{
	struct source_place place = source_place_find(source, at);

	*line_start = place.line_start;
	return arena_printf(arena, "%s:%zu:%zu", place.name, place.line, place.column);
}

struct error *source_blame(const struct script_source *source, const char *at, struct error *error)
{
	auto_arena struct arena *arena = arena_new();
	const char *start, *place;
	char *excerpt;

	if (source->is_muted)
		return error;
	place = place_find(arena, source, at, &start);
	for (start += MAX(at - start - EXCERPT_BEFORE, 0);
	     start < at && continues_character(*start);)
		start++;
	excerpt = arena_strndup(arena, start, MIN(strcspn(start, "\r\n"), EXCERPT_MAX));
	for (char *tab = excerpt; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	free(error->source);
	error->source = NULL;
	return error_at(error_prefix(error, "%s", place), excerpt, at - start);
}

/* How many of the `most` characters after or before `at` belong to a path. */
static size_t path_length(const char *at, size_t most, bool is_after)
{
	const char *opening = is_after ? "([" : ")]", *closing = is_after ? ")]" : "([";
	size_t length = 0;

	for (int depth = 0; length < MIN(most, EXCERPT_MAX); length++) {
		char c = is_after ? at[length] : *(at - 1 - length);

		depth += (strchr(opening, c) != NULL) - (strchr(closing, c) != NULL);
		if (depth < 0 ||
		    (!depth && !isalnum((unsigned char)c) && !strchr("_$@.->*()[]", c)))
			break;
	}
	return length;
}

const char *source_path_describe(struct arena *arena, const struct script_source *source,
				 const char *at)
{
	const char *start, *place = place_find(arena, source, at, &start);
	size_t before = path_length(at, at - start, false);
	size_t after = text_identifier_length(at) ?: path_length(at, strcspn(at, "\r\n"), true);

	return arena_printf(arena, "%.*s (%s)", (int)(before + after), at - before, place);
}
