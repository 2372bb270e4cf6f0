#include "source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "ftctl/base/text.h"
#include "ftctl/script/script.h"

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

struct error *source_blame(const struct script_source *source, const char *at, struct error *error)
{
	auto_arena struct arena *arena = arena_new();
	const char *start = source->text;
	size_t line = 1, column = 1;
	char *excerpt;

	if (source->is_muted)
		return error;
	for (const char *byte = source->text; byte < at; byte++) {
		line += *byte == '\n';
		column = *byte == '\n' ? 1 : column + !continues_character(*byte);
		start = *byte == '\n' ? byte + 1 : start;
	}
	for (start += MAX(at - start - EXCERPT_BEFORE, 0);
	     start < at && continues_character(*start);)
		start++;
	excerpt = arena_strndup(arena, start, MIN(strcspn(start, "\r\n"), EXCERPT_MAX));
	for (char *tab = excerpt; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	free(error->source);
	error->source = NULL;
	return error_at(error_prefix(error, "%s:%zu:%zu", source->name, line, column), excerpt,
			at - start);
}
