/* Chooses a probe's resolver, and resolves the events that already exist. */

#include "ftctl/base/text.h"
#include "ftctl/types/abi.h"
#include "resolvers.h"

struct target target_for_event(struct arena *arena, struct event_name event)
{
	struct target target = { PROBE_EVENT, .head = "e", .title = event.name, .event = event };

	target.label = arena_printf(arena, "%s:%s", event.system, event.name);
	vector_push(arena, &target.sites,
		    (struct site){ target.label,
				   arena_printf(arena, "%s.%s", event.system, event.name),
				   .unnumbered = "an event has fields, and no arguments" });
	return target;
}

struct error *target_event_type(struct probe_context *context, struct target *target)
{
	struct event_type *type;

	if (target->type)
		return NULL;
	TRY(catalog_type(context->catalog, target->event, NULL, &type));
	target->type = type;
	return NULL;
}

/* A bare word that names no event is often a kernel function. */
static struct error *absence_explain(struct probe_context *context, const char *name,
				     struct error *error)
{
	kernel_symbol_list symbols = { 0 };

	if (!error->code && text_is_identifier(name))
		error_drop(context_kernel_code(context, name, &symbols));
	return symbols.count ? error_hint(error, "for the kernel function, write k:%s", name)
			     : error;
}

static struct error *event_targets_resolve(struct probe_context *context,
					   const struct probe_spec *spec, target_list *targets)
{
	struct event_name pattern;
	event_name_list events;
	struct error *error;

	TRY(event_name_parse(context->arena, spec->name, &pattern));
	error = catalog_match(context->catalog, pattern, &events);
	if (error)
		return absence_explain(context, spec->name, error);
	vector_each(event, &events)
		vector_push(context->arena, targets, target_for_event(context->arena, *event))
			->from_glob = text_is_glob(spec->name);
	return NULL;
}

static const struct type *pointer_type(struct probe_context *context, const char *spelling,
				       bool typed)
{
	struct type_source *source = typed ? context_kernel_types(context) : NULL;
	const struct type *type;

	if (error_drop(type_parse(context->arena, source, spelling, &type)) || !type->target)
		return type_pointer(context->arena, type_void());
	return type;
}

struct place event_field_place(struct probe_context *context, const struct event_type *type,
			       const struct event_field *field, bool typed)
{
	struct arena *arena = context->arena;
	struct place place = { fetch_direct(arena_printf(arena, "$%s", field->name)),
			       .points_to_user = text_equal(type->system, "syscalls") };

	if (field->kind == VALUE_TEXT && !field->is_array) {
		/* For text, an eprobe's $name is the address within the record. */
		place.fetch = fetch_memory(arena, place.fetch, 0, false);
		place.fetch.cannot_fail = true;
		place.points_to_user = false;
		place.type = type_array(arena, pointer_type(context, "char *", false)->target,
					field->storage == STORAGE_FIXED ? field->size : 0);
	} else if (field->is_array || field->mark) {
		place = place_unavailable(NULL, "an eprobe cannot copy such a field");
	} else if (field->kind == VALUE_HEX && field->size == 8) {
		place.type = pointer_type(context, field->c_type, typed);
	} else {
		place.type = type_integer(arena, field->bits / 8, field->kind == VALUE_SIGNED);
	}
	return place;
}

void site_turn_to_return(struct arena *arena, struct site *site, const struct type *returns,
			 bool keeps_arguments)
{
	static const char gone[] =
		"arguments are gone when the function returns: read them at its entry";

	site->is_entry = false;
	vector_each(variable, &site->variables) {
		variable->by_name_only = true;
		if (!keeps_arguments)
			variable->place = place_unavailable(variable->place.type, gone);
	}
	if (!keeps_arguments) {
		site->numbering = NUMBERING_NONE;
		site->unnumbered = gone;
	}
	vector_push(arena, &site->variables,
		    (struct variable){ "retval", abi_return_value(returns),
				       returns && returns->kind == TYPE_VOID });
}

struct error *targets_resolve(struct probe_context *context, const struct probe_spec *spec,
			      target_list *targets)
{
	*targets = (target_list){ 0 };
	if (spec->is_return && spec->offset && !(spec->head && spec->kind == PROBE_USER))
		return error_new("a return probe takes no offset: %s", spec->source);
	switch (spec->kind) {
	case PROBE_EVENT:
		return event_targets_resolve(context, spec, targets);
	case PROBE_KERNEL:
		return kernel_targets_resolve(context, spec, targets);
	case PROBE_USER:
		return user_targets_resolve(context, spec, targets);
	case PROBE_USDT:
		return usdt_targets_resolve(context, spec, targets);
	default:
		return error_hint(
			error_new("%s is a tracer, and cannot be used here", spec->source),
			"write k:%s for a probe", spec->name);
	}
}
