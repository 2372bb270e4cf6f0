#include "support.h"

#include <locale.h>
#include <stdlib.h>

int arena_setup(void **state)
{
	setlocale(LC_CTYPE, "C.UTF-8");
	srand48(1);
	*state = arena_new();
	return 0;
}

int arena_teardown(void **state)
{
	arena_free(*state);
	return 0;
}

void assert_ok(struct error *error)
{
	if (error)
		fail_msg("unexpected error: %s", error->message);
}

size_t assert_refused(struct error *error, const char *text)
{
	size_t column = error ? error->column : 0;

	if (!error || (!strstr(error->message, text) && !strstr(error->hint ?: "", text)))
		fail_msg("wanted an error with '%s', got: %s", text,
			 error ? error->message : "none");
	error_free(error);
	return column;
}

void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("'%s' is not in:\n%s", part, text);
}

uint64_t random_bits(void)
{
	uint64_t high = (uint32_t)mrand48();

	return high << 32 | (uint32_t)mrand48();
}

uint64_t random_below(uint64_t bound)
{
	return random_bits() % bound;
}
