#include "syntax.h"

#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"

/* Globs for "FETCH:TYPE", without the argument's name. */
static const struct rule {
	const char *glob;
	enum feature needs;
	bool only_at_return;
} rules[] = {
	{ "*:symstr", FEATURE_SYMBOL_STRINGS },
	{ "*:char", FEATURE_CHARACTERS },
	{ "*:char\\[*", FEATURE_CHARACTERS },
	{ "*:%p[dD]", FEATURE_FILE_NAMES },
	{ "$arg\\*", FEATURE_ARGUMENT_NAMES },
	{ "[a-zA-Z_]*", FEATURE_ARGUMENT_NAMES },
	{ "*$arg[0-9]*", FEATURE_RETURN_ARGUMENTS, true },
};

static struct error *argument_check(const char *word, bool is_return, struct features *features)
{
	const char *fetch = text_after(word + text_identifier_length(word), "=") ?: word;

	if (arch_host()->kernel_lacks_numbered_arguments && *fetch != '\\' && strstr(fetch, "$arg"))
		return error_hint(error_new("%s needs $argN (CONFIG_HAVE_FUNCTION_ARG_ACCESS_API), "
					    "which %s lacks",
					    fetch, arch_host()->name),
				  "write %%r0 to %%r3 and $stackN, or argN in a k: probe");
	for (size_t i = 0; i < ARRAY_COUNT(rules); i++)
		if (*fetch != '\\' && text_matches(rules[i].glob, fetch) &&
		    (is_return || !rules[i].only_at_return))
			TRY(feature_require(features, rules[i].needs, fetch));
	return NULL;
}

/* "HEAD:GROUP/NAME PLACE ARGUMENT..." */
struct error *definition_syntax_check(const char *line, struct features *features)
{
	auto_arena struct arena *arena = arena_new();
	string_list words = text_split(arena, line, BLANKS);

	/* Only probes of kernel functions: the others lack most of this on every kernel. */
	if (!strchr("prf", *line))
		return NULL;
	for (size_t i = 2; i < words.count; i++)
		TRY(argument_check(words.items[i],
				   *line == 'r' || strstr(words.items[1], "%return"), features));
	return NULL;
}
