/* The types that a cast names in a uprobe or a USDT probe. */
#include "check.h"

#include "ftctl/base/text.h"

/* NULL unless the hook is in a file with DWARF. */
static struct type_source *program_types(const struct hook *hook)
{
	const struct site *site = hook_is_timer(hook) ? NULL : hook->target->sites.items;

	if (!site || !site->file || !user_file_dwarf(site->file))
		return NULL;
	return site->types ?: dwarf_types_at(site->file->dwarf, site->address);
}

/* The script's own definitions come first, and so do the names that need none. */
static bool script_knows(struct c_types *types, const char *base)
{
	const char *tag = text_after(base, "struct ") ?: text_after(base, "union ");
	const struct type *type;

	return (tag && map_get(&types->structs, tag)) || map_get(&types->typedefs, base) ||
	       map_get(&types->enums, base) ||
	       !error_drop(type_parse(types->arena, NULL, base, &type)) ||
	       !error_drop(type_parse(types->arena, NULL, arena_printf(types->arena, "%s_t", base),
				      &type));
}

struct error *named_type_find(struct checker *checker, const char *text, const struct type **type)
{
	struct c_types *types = checker->program->types;
	const char *base = arena_strndup(checker->arena, text, strcspn(text, "*["));
	struct type_source *source;
	struct error *error;

	if (checker->action->provider < PROVIDER_UPROBE || strchr(text, '[') ||
	    script_knows(types, text_trim(checker->arena, base)))
		return c_type_find(types, text, type);
	source = program_types(checker->hook);
	if (source) {
		error = type_parse(checker->arena, source, text, type);
		/* One that the program has, but that cannot be told, is not the kernel's. */
		if (!error || *type)
			return error;
		error_free(error);
	}
	error = c_type_find(types, text, type);
	if (error && !source)
		error_hint(error, "the program's own types are not known: %s",
			   checker->hook->target->sites.items->file->dwarf_problem);
	return error;
}
