/* trace.dat, through `report`. */
#include "ftctl/tracefile/dat.h"
#include "harness.h"

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	return text_after(data, DAT_MAGIC) ? fuzz_report(arena, data, size) : NULL;
}
