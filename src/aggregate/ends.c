#include "ends.h"

#include "ftctl/base/text.h"

/* How the names of a start and its end differ: the first in how they begin, and the rest in how
 * they end. */
static const char *const words[][2] = {
	{ "sys_enter", "sys_exit" }, { "_entry", "_exit" }, { "_enter", "_exit" },
	{ "_begin", "_end" },	     { "_start", "_end" },
};

const char *pair_stem(struct arena *arena, const char *title, bool is_function)
{
	for (size_t i = 0; !is_function && i < 2 * ARRAY_COUNT(words); i++) {
		const char *word = words[i / 2][i % 2];
		const char *stem =
			i < 2 ? text_after(title, word) : text_before(arena, title, word);

		if (stem)
			return stem;
	}
	return title;
}

/* The name of the event at the other end, which is the start if `*is_end`; or NULL. */
static const char *partner_name(struct arena *arena, const char *name, bool *is_end)
{
	for (size_t i = 0; i < 2 * ARRAY_COUNT(words); i++) {
		const char *word = words[i / 2][i % 2], *at = i < 2 ? strstr(name, word) : NULL;
		const char *stem =
			at ? arena_strndup(arena, name, at - name) : text_before(arena, name, word);

		*is_end = i % 2;
		if (stem)
			return arena_printf(arena, "%s%s%s", stem, words[i / 2][!*is_end],
					    at ? at + strlen(word) : "");
	}
	return NULL;
}

const char *spec_details(const struct probe_spec *spec)
{
	if (!spec->filter && spec->fields_end <= spec->fields_start)
		return "";
	return text_skip_blanks(spec->source + spec->fields_start);
}

/* The fields and the filter stay with the end that was named. */
struct error *pair_specs_derive(struct arena *arena, const char *text, struct pair_specs *specs)
{
	struct probe_spec named, other;
	bool names_end;

	TRY(probe_spec_parse(arena, text, &named));
	other = named;
	other.filter = NULL;
	other.fields_end = other.fields_start;
	names_end = named.is_return;
	other.is_return = named.kind->has_return && !named.is_return;
	specs->is_function = named.kind->has_return;
	if (named.kind->is_event)
		other.name = partner_name(arena, named.name, &names_end);
	if (!other.name || named.head || named.offset ||
	    (!specs->is_function && !named.kind->is_event))
		return error_hint(error_new("%s has no end that ftctl knows of", named.source),
				  "name a function (k:NAME, u:FILE:NAME) or a system call "
				  "(syscall:NAME), or two events with --from and --to");
	specs->start = names_end ? other : named;
	specs->end = names_end ? named : other;
	specs->start.needs_return = specs->is_function;
	return NULL;
}
