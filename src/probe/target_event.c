/*
 * Events that exist already: tracepoints, system calls, and probes that somebody left. One is used
 * as it is while only its own fields are wanted. For anything more it gets an eprobe, whose site is
 * the event and in which $NAME is a field. So 'syscall:openat filename' starts as
 *
 *   e:GROUP/NAME syscalls.sys_enter_openat filename=+u0($filename):string
 */
#include "ftctl/base/text.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/probe/stand_in.h"

struct target target_for_event(struct arena *arena, struct event_name event)
{
	struct target target = { &kind_tracepoint, .head = "e", .title = event.name,
				 .event = event };

	target.label = event_name_text(arena, event);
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

string_list target_field_names(struct probe_context *context, struct target *target)
{
	string_list names = { 0 };

	if (target->kind->is_event && !error_drop(target_event_type(context, target)))
		vector_each(field, &target->type->shown)
			vector_push(context->arena, &names, (*field)->name);
	return names;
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

/*
 * A system call's event takes one register for each argument. With 32 bits that is wrong from the
 * first argument of 64 on: the pos of pread64() is a register that was skipped.
 */
const char *event_field_fault(const struct event_type *type, const struct event_field *field)
{
	if (type->model.word_size != 4 || !text_equal(type->system, "syscalls"))
		return NULL;
	vector_each(each, &type->fields) {
		if (text_equal(each->c_type, "loff_t") || text_matches("*[us]64", each->c_type))
			return "a 32-bit kernel records the wrong registers from an argument of 64 "
			       "bits on";
		if (text_equal(each->name, field->name))
			break;
	}
	return NULL;
}

struct place event_field_place(struct probe_context *context, const struct event_type *type,
			       const struct event_field *field, bool typed)
{
	struct arena *arena = context->arena;
	struct place place = { fetch_direct(arena_printf(arena, "$%s", field->name)),
			       .points_to_user = text_equal(type->system, "syscalls") };

	if (event_field_fault(type, field)) {
		place = place_unavailable(NULL, event_field_fault(type, field));
	} else if (field->kind == VALUE_TEXT && !field->is_array) {
		/* For text, an eprobe's $name is the address within the record. */
		place.fetch = fetch_memory(arena, place.fetch, 0, false);
		place.fetch.cannot_fail = true;
		place.points_to_user = false;
		place.type = type_array(arena, pointer_type(context, "char *", false)->target,
					field->storage == STORAGE_FIXED ? field->size : 0);
	} else if (field->is_array || field->mark) {
		place = place_unavailable(NULL, "an eprobe cannot copy such a field");
	} else if (field->kind == VALUE_HEX && field->size == type->model.word_size) {
		place.type = pointer_type(context, field->c_type, typed);
	} else {
		place.type = type_integer(arena, field->bits / 8, field->kind == VALUE_SIGNED);
	}
	return place;
}

/* A bare word that names no event is often a kernel function. */
static struct error *absence_explain(struct probe_context *context, const char *name,
				     struct error *error)
{
	kernel_symbol_list symbols = { 0 };

	if (!error->code && text_is_identifier(name))
		error_drop(context_kernel_code(context, name, &symbols));
	if (symbols.count)
		return error_hint(error, "for the kernel function, write k:%s", name);
	return error;
}

static struct error *events_resolve(struct lookup *lookup)
{
	const char *name = lookup->spec->name;
	struct event_name pattern;
	event_name_list events;
	struct error *error;

	TRY(event_name_parse(lookup->arena, name, &pattern));
	error = catalog_match(lookup->context->catalog, pattern, &events);
	if (error)
		return absence_explain(lookup->context, name, error);
	vector_each(event, &events) {
		struct target target = target_for_event(lookup->arena, *event);
		const char *call = target_syscall_name(&target);

		target.from_glob = text_is_glob(name);
		vector_push(lookup->arena, &lookup->targets, target);
		if (call)
			vector_push(lookup->arena, &lookup->context->native_calls, call);
	}
	return NULL;
}

static struct error *events_list(struct lookup *lookup)
{
	struct arena *arena = lookup->arena;
	struct event_name wanted;
	event_name_list events;

	TRY(event_name_parse(arena, lookup->spec->name, &wanted));
	TRY(catalog_events(lookup->context->catalog, arena, &events));
	vector_each(event, &events)
		if (text_matches(wanted.system, event->system) &&
		    text_matches(wanted.name, event->name))
			lookup_listed_add(lookup, event_name_text(arena, *event), event->system,
					  event->name);
	return NULL;
}

const struct probe_kind kind_tracepoint = {
	.name = "tracepoint",
	.noun = "an event",
	.example = "t:sched:sched_switch",
	.is_event = true,
	.in_scripts = true,
	.resolve = events_resolve,
	.list = events_list,
};
