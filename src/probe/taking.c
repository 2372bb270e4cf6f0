#include "ftctl/probe/taking.h"

#include "ftctl/base/text.h"
#include "ftctl/types/abi.h"

/* Without the function tracer there is no such list, and the kernel judges each probe. */
void taking_start(struct taking *taking)
{
	const traceable_list *functions;

	if (error_drop(catalog_traceable(taking->context->catalog, &functions)))
		return;
	vector_each(function, functions)
		map_put(taking->context->arena, &taking->traceable, function->name, function);
}

void taking_site_add(struct taking *taking, struct taker taker)
{
	struct arena *arena = taking->context->arena;

	if (taker.object.unavailable)
		vector_push(arena, &taking->skipped[SKIP_UNREADABLE], taker.site.title);
	else if (map_add(arena, &taking->seen,
			 arena_printf(arena, "%s %s", taker.site.text, taker.object.fetch.text)))
		vector_push(arena, &taking->takers, taker);
}

struct error *taking_function_add(struct taking *taking, const struct function *function)
{
	struct arena *arena = taking->context->arena;
	const struct abi_slot *slots = abi_slots(arena, arch_host(), function);
	struct site site = { function->name, function->name, .is_entry = true,
			     .is_optional = true };
	kernel_symbol_list symbols;

	TRY(context_kernel_code(taking->context, function->name, &symbols));
	if (!symbols.count ||
	    (taking->traceable.count && !map_get(&taking->traceable, function->name))) {
		vector_push(arena, &taking->skipped[symbols.count ? SKIP_NOTRACE : SKIP_ABSENT],
			    function->name);
		return NULL;
	}
	/* BTF lists alike namesakes once. One of another kind is never passed the object. */
	vector_each(symbol, &symbols) {
		TRY(kernel_site_text(taking->context, symbol, symbols.count, 0, &site.text));
		for (size_t i = 0; i < function->parameters.count; i++) {
			struct taker taker = { site };

			if (!type_points_to(function->parameters.items[i].type, taking->type))
				continue;
			taker.object.fetch =
				abi_kernel_argument(arena, arch_host(), slots[i].number).fetch;
			taker.object.unavailable = slots[i].unavailable;
			taking_site_add(taking, taker);
		}
	}
	return NULL;
}

void taking_skipped_report(const struct taking *taking)
{
	static const char *const reasons[SKIP_COUNT] = {
		"inlined, or changed by the compiler",
		"closed to probes (notrace)",
		"passed the pointer where it cannot be read",
	};

	for (int why = 0; why < SKIP_COUNT; why++)
		if (taking->skipped[why].count)
			context_note(
				taking->context, "skipped %zu function%s, %s: %s",
				taking->skipped[why].count, text_plural(taking->skipped[why].count),
				reasons[why],
				text_join_some(taking->context->arena, &taking->skipped[why], 3));
}
