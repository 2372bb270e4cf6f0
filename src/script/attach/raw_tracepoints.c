#include "raw_tracepoints.h"

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/lookup.h"

#define ITERATOR_PREFIX "__traceiter_"

/* NULL unless the symbol is the function of a tracepoint. */
static const char *tracepoint_of(const struct kernel_symbol *symbol)
{
	if (!symbol->is_code || *symbol->name != '_' || strchr(symbol->name, '.'))
		return NULL;
	return text_after(symbol->name, ITERATOR_PREFIX);
}

static struct error *target_make(struct probe_context *context, const struct probe_spec *spec,
				 const struct kernel_symbol *symbol, struct target *target)
{
	struct lookup lookup = { context->arena, context, spec };

	*target = *lookup_target_add(&lookup, tracepoint_of(symbol));
	target->label = arena_printf(context->arena, "rawtracepoint:%s", target->title);
	target->from_glob = text_is_glob(spec->name);
	TRY(lookup_kernel_sites_add(&lookup, symbol->name, target));
	vector_each(site, &target->sites) {
		if (!site->variables.count)
			continue;
		site->variables.items++;
		site->variables.capacity = --site->variables.count;
	}
	return NULL;
}

struct error *raw_tracepoints_match(struct probe_context *context, const struct probe_spec *spec,
				    raw_tracepoint_list *matches)
{
	struct arena *arena = context->arena;
	const kernel_symbol_list *symbols;
	struct map by_name = { 0 };
	event_name_list events;

	*matches = (raw_tracepoint_list){ 0 };
	if (spec->offset || spec->is_return)
		return error_new("a rawtracepoint has neither an offset nor a return");
	TRY(catalog_events(context->catalog, arena, &events));
	vector_each(event, &events)
		if (text_matches(spec->name, event->name) && !map_get(&by_name, event->name))
			map_put(arena, &by_name, event->name, event);
	TRY(kallsyms_all(context->kallsyms, &symbols));
	vector_each(symbol, symbols) {
		const char *name = tracepoint_of(symbol), *module = symbol->module ?: "vmlinux";
		const struct event_name *event = name ? map_get(&by_name, name) : NULL;
		struct raw_tracepoint match = { .module = module };

		if (!event || !text_matches(spec->module ?: "*", module))
			continue;
		match.event = *event;
		TRY(target_make(context, spec, symbol, &match.target));
		if (match.target.sites.count)
			vector_push(arena, matches, match);
	}
	return NULL;
}

struct error *raw_tracepoint_absence(struct probe_context *context, const struct probe_spec *spec)
{
	struct suggestions suggestions = { .wanted = spec->name };
	const kernel_symbol_list *symbols;
	bool has_any = false;

	TRY(kallsyms_all(context->kallsyms, &symbols));
	vector_each(symbol, symbols) {
		const char *name = tracepoint_of(symbol);

		if (!name)
			continue;
		if (text_equal(name, spec->name) &&
		    text_matches(spec->module ?: "*", symbol->module ?: "vmlinux"))
			return error_new("the tracepoint %s has no event, so tracefs cannot switch "
					 "it on",
					 name);
		has_any = true;
		suggest_offer(&suggestions, name);
	}
	if (!has_any)
		return error_hint(error_new("a rawtracepoint is a kprobe on " ITERATOR_PREFIX
					    "NAME, and this kernel has no such functions"),
				  "use tracepoint:, which has the event's fields");
	return suggest_hint(
		error_new("%s has no raw tracepoint %s", spec->module ?: "the kernel", spec->name),
		&suggestions);
}
