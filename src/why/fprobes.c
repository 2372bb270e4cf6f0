#include "fprobes.h"

#include <unistd.h>

#include "ftctl/base/text.h"
#include "ftctl/probe/target.h"

/* The fprobes' pools may take this fraction of the memory. */
#define MEMORY_SHARE 16
#define POOL_ENTRY_SIZE 64
/* Of the shortest name below. */
#define LETTER_COUNT 7

/* These are under way as a return probe is placed on x86-64. arm64 has no such fprobes. */
static const char *const placers[] = {
	"kprobe_ftrace_handler", "do_int3",	    "kprobe_int3_handler",   "aggr_pre_handler",
	"optimized_callback",	 "opt_pre_handler", "pre_handler_kretprobe",
};

/*
 * Such an fprobe keeps a pool of two entries for each function and CPU, and each CPU has room to
 * list them all. A smaller pool would run dry, and nothing counts what it then misses.
 */
static bool pools_fit(struct probe_context *context, size_t function_count)
{
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	uint64_t cpus = sysconf(_SC_NPROCESSORS_CONF);
	uint64_t bytes =
		2 * function_count * cpus * (POOL_ENTRY_SIZE + 2 * cpus * arch_host()->word_size);

	if (bytes <= memory / MEMORY_SHARE)
		return true;
	context_note(context,
		     "fprobes on every function could take %" PRIu64
		     " MiB here, so return probes take their place",
		     bytes >> 20);
	return false;
}

static const char *letters_at(struct arena *arena, size_t index)
{
	char *letters = arena_alloc(arena, ARRAY_COUNT(placers) + 1);

	for (size_t i = 0; i < ARRAY_COUNT(placers); i++)
		if (!strchr(letters, placers[i][index]))
			letters[strlen(letters)] = placers[i][index];
	return letters;
}

string_list fprobe_globs(struct probe_context *context)
{
	struct arena *arena = context->arena;
	const traceable_list *functions;
	kernel_symbol_list symbols;
	string_list globs = { 0 };
	const char *start = "";

	if (!feature_is_present(context->features, FEATURE_FPROBES))
		return globs;
	if (!error_drop(context_kernel_code(context, "fprobe_fgraph_entry", &symbols)) &&
	    symbols.count)
		return strings_of(arena, EVERY_FUNCTION_GLOB);
	if (error_drop(catalog_traceable(context->catalog, &functions)) ||
	    !pools_fit(context, functions->count))
		return globs;
	for (size_t i = 0; i < LETTER_COUNT; i++) {
		const char *letters = letters_at(arena, i);
		const char *glob = arena_printf(arena, "%s[!%s]*", start, letters);

		/* The kernel refuses a glob that matches nothing. */
		if (vector_any(function, functions, text_matches(glob, function->name)))
			vector_push(arena, &globs, glob);
		start = arena_printf(arena, "%s[%s]", start, letters);
	}
	return globs;
}
