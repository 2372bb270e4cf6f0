#include "ftctl/base/reporter.h"

#include "ftctl/base/arena.h"

void report_note(struct reporter *reporter, const char *format, ...)
{
	auto_arena struct arena *arena = arena_new();

	reporter->note(reporter, ARENA_FORMATTED(arena, format));
}
