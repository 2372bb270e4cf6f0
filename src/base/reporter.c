#include "ftctl/base/reporter.h"

#include "ftctl/base/arena.h"

void report_note(struct reporter *reporter, const char *format, ...)
{
	auto_arena struct arena *arena = arena_new();
	va_list args;

	va_start(args, format);
	reporter->note(reporter, arena_vprintf(arena, format, args));
	va_end(args);
}
