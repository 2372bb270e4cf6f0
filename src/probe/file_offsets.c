/*
 * A uprobe reads a global variable as @+OFFSET, by its place in the file. Kernels without a late
 * fix, 5.10 among them, add that offset twice, and give other memory or 0. But the variable is also
 * at a fixed distance from the probed instruction. For a site at 0x1069:
 *
 *   total=@+0x4068:u64    becomes    total=+12287(%ip):u64
 *
 * A return probe runs at its caller's address, so it has no such way.
 */
#include "file_offsets.h"

#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"

#define FILE_OFFSET "@+"

struct error *file_offsets_avoid(const struct probe *probe, const struct site *site,
				 const char **arguments)
{
	struct features *features = probe->context->features;
	const char *found;

	if (!site->file || !strstr(*arguments, FILE_OFFSET) ||
	    feature_is_present(features, FEATURE_FILE_OFFSETS))
		return NULL;
	if (probe->target->is_return)
		return feature_require(features, FEATURE_FILE_OFFSETS,
				       "a global variable in a return probe");
	while ((found = strstr(*arguments, FILE_OFFSET))) {
		char *rest;
		int64_t offset = strtoll(found + strlen(FILE_OFFSET), &rest, 0);
		int64_t site_offset = strtoll(text_skip(site->text, ":"), NULL, 0);

		*arguments = arena_printf(
			probe->context->arena, "%.*s%+" PRId64 "(%s)%s", (int)(found - *arguments),
			*arguments, offset - site_offset, arch_host()->instruction_pointer, rest);
	}
	return NULL;
}
