/* ftrace's text, through `report`. */
#include "harness.h"

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	return fuzz_report(arena, data, size);
}
