#include "probe_names.h"

#include "ftctl/base/text.h"

/* A site in a module is "MODULE:FUNCTION". */
static const char *module_of(struct arena *arena, const struct site *site)
{
	const char *colon = strchr(site->text, ':');

	return colon ? arena_strndup(arena, site->text, colon - site->text) : "vmlinux";
}

static const char *kernel_place_name(const struct script *script, const struct point *point,
				     const struct target *target)
{
	struct arena *arena = script->program.arena;

	if (!script_is_new(script) ||
	    (point->provider->provider == PROVIDER_KPROBE && point->words.count != 2))
		return target->title;
	return arena_printf(arena, "%s:%s", module_of(arena, target->sites.items), target->title);
}

/* The new bpftrace calls a source line by its address. */
static const char *user_place_name(const struct script *script, const struct point *point,
				   const struct target *target)
{
	const char *name = strchr(target->label, ':') + 1;
	struct arena *arena = script->program.arena;

	if (!script_is_new(script) || target->kind->is_marker)
		return name;
	if (point->is_cpp)
		return arena_printf(arena, "cpp:%s", name);
	if (target->sites.count == 1 &&
	    probe_spec_is_line(&(struct probe_spec){ .kind = target->kind, .name = name }))
		return arena_printf(arena, "%" PRIu64, target->sites.items->address);
	return name;
}

const char *probe_name_make(const struct script *script, const struct point *point,
			    const struct target *target)
{
	const char *kind = provider_spelling(point->provider, script->program.dialect);
	const struct site *site = target->sites.items;
	struct arena *arena = script->program.arena;

	if (point->provider->provider == PROVIDER_TRACEPOINT)
		return arena_printf(arena, "tracepoint:%s", target->label);
	if (!site->file)
		return arena_printf(arena, "%s:%s", kind, kernel_place_name(script, point, target));
	return arena_printf(arena, "%s:%s:%s", kind,
			    strchr(point->file, '/') ? point->file : site->file->elf->place.name,
			    user_place_name(script, point, target));
}

const char *timer_name_make(struct arena *arena, const struct point *point)
{
	uint64_t ns;

	if (point->provider->provider <= PROVIDER_END)
		return point->provider->alias;
	if (point->words.count == 1 && !error_drop(point_period_parse(arena, &point->words, &ns)))
		return arena_printf(arena, "%s:us:%" PRIu64, point->provider->name, ns / 1000);
	return arena_printf(arena, "%s:%s", point->provider->name,
			    text_join(arena, &point->words, ":"));
}
