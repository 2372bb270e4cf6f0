#include "ends.h"

#include "ftctl/base/text.h"

/* How the names of a start and its end differ. NULL ends a list. */
struct words {
	const char *pair[2];
	bool is_inside; /* or else they end the names */
};

static const struct words event_words[] = {
	{ { "sys_enter", "sys_exit" }, true },
	{ { "_entry", "_exit" } },
	{ { "_enter", "_exit" } },
	{ { "_begin", "_end" } },
	{ { "_start", "_end" } },
	{ { NULL } },
};

static const struct words marker_words[] = {
	{ { "_start", "_done" } },
	{ { "_begin", "_end" } },
	{ { NULL } },
};

static const char *stem_find(struct arena *arena, const struct words *words, const char *title)
{
	for (; *words->pair; words++) {
		for (size_t side = 0; side < 2; side++) {
			const char *word = words->pair[side];
			const char *stem = words->is_inside ? text_after(title, word)
							    : text_before(arena, title, word);

			if (stem)
				return stem;
		}
	}
	return NULL;
}

const char *pair_name(const char *title, const char *label)
{
	return text_after(label, prefix_label(&kind_usdt, false)) ?: title;
}

const char *pair_stem(struct arena *arena, const char *title, bool is_function)
{
	if (is_function)
		return title;
	return stem_find(arena, event_words, title) ?: stem_find(arena, marker_words, title) ?: title;
}

/* The name at the other end, which is the start if `*is_end`; or NULL. */
static const char *partner_name(struct arena *arena, const struct words *words, const char *name,
				bool *is_end)
{
	for (; *words->pair; words++) {
		for (size_t side = 0; side < 2; side++) {
			const char *word = words->pair[side], *other = words->pair[!side];
			const char *at = words->is_inside ? strstr(name, word) : NULL;
			const char *stem = text_before(arena, name, word);

			*is_end = side;
			if (at)
				return arena_printf(arena, "%.*s%s%s", (int)(at - name), name,
						    other, at + strlen(word));
			if (stem)
				return arena_printf(arena, "%s%s", stem, other);
		}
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
		other.name = partner_name(arena, event_words, named.name, &names_end);
	else if (named.kind->is_marker)
		other.name = partner_name(arena, marker_words, named.name, &names_end);
	else if (!specs->is_function)
		other.name = NULL;
	if (!other.name || named.head || named.offset)
		return error_hint(
			error_new("%s has no end that ftctl knows of", named.source),
			"name a function (k:NAME, u:FILE:NAME), a system call "
			"(syscall:NAME) or a USDT probe NAME__start; `latency` also pairs "
			"any two events, with --from and --to");
	specs->start = names_end ? other : named;
	specs->end = names_end ? named : other;
	specs->start.needs_return = specs->is_function;
	return NULL;
}
