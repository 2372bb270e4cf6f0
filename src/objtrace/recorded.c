/*
 * Plans objtrace for a kernel that can make no chain. Every site then reads the fields of whatever
 * pointer it is passed, and the reader drops the strangers (sightings.h). The source has a second
 * probe, which has its filter and the limit to tasks, and fires just before it:
 *
 *   p:G/pick   bio_add_page _fto_picked=$arg1 ...                     if COMM == "cat"
 *   p:G/source bio_add_page _fto_object=$arg1 bi_size=+40($arg1) ...
 *   p:G/see    submit_bio   _fto_object=$arg1 bi_size=+40($arg1) ...
 *   p:G/end    bio_free     _fto_object=$arg1 bi_size=+40($arg1) ...
 */
#include "chain.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/probe/oversize.h"
#include "ftctl/probe/stand_in.h"

/* `spec` may be NULL. Its fields serve only its filter. */
static struct error *filtered_probe_new(struct chain *chain, struct target *target,
					const struct probe_spec *spec, struct probe **probe)
{
	*probe = probe_new(chain->context, target);
	(*probe)->must_define = true;
	(*probe)->kernel_decides = chain->tag != NULL;
	if (!spec || !spec->filter)
		return NULL;
	TRY(probe_fields_add(*probe, spec, false));
	TRY(probe_filter_add(*probe, spec));
	vector_each(field, &(*probe)->fields)
		(*field)->is_hidden = true;
	return NULL;
}

static struct error *own_field_add(struct probe *probe, const char *name, const char *type,
				   const struct place *places)
{
	struct probe_field *field;

	TRY(probe_places_add(probe, NULL, places, type, &field));
	field->name = name;
	return NULL;
}

static struct error *constant_add(struct probe *probe, const char *name, uint64_t value)
{
	struct arena *arena = probe->context->arena;
	struct place *places = arena_alloc(arena, probe->target->sites.count * sizeof(*places));

	for (size_t i = 0; i < probe->target->sites.count; i++)
		places[i].fetch = fetch_constant(arena, (int64_t)value);
	return own_field_add(probe, name, "u32", places);
}

/* `narrowing` is a filter of ftctl's own, or NULL. */
static void event_record(struct chain *chain, const struct probe_event *event, const char *instance,
			 const char *narrowing)
{
	struct plan *plan = chain->plan;

	probe_event_record(plan, event, (struct arming){ instance, event->phase },
			   filters_both(plan->arena, event->filter, narrowing));
	twin_arm(plan, instance, event);
	vector_push(plan->arena, &plan->events, (struct planned_event){ event->name, event->view });
}

static const char *address_filter(const struct chain *chain, const char *field)
{
	if (!chain->request->address)
		return NULL;
	return arena_printf(chain->plan->arena, "%s == %#" PRIx64, field, chain->request->address);
}

static struct error *object_fields_add(struct chain *chain, const struct watch *watch,
				       struct probe *probe)
{
	const struct target *target = watch->target;
	struct place *places =
		arena_alloc(chain->plan->arena, target->sites.count * sizeof(*places));

	TRY(own_field_add(probe, SITE_FIELD_OBJECT, word_type('u'), watch->objects));
	vector_each(field, &chain->object.fields) {
		for (size_t i = 0; i < target->sites.count; i++)
			TRY(object_field_place(chain, field, watch->objects[i].fetch,
					       target->kind->is_user, &places[i]));
		TRY(object_field_add(probe, field, places));
	}
	return NULL;
}

struct error *watch_record(struct chain *chain, const struct watch *watch)
{
	struct site_places places = watch_places_make(chain, watch);
	struct event_name name = watch_enlist(chain, watch);
	struct plan *plan = chain->plan;
	const char *narrowing = NULL;
	struct probe_event event;
	struct place address;
	struct probe *probe;

	TRY(filtered_probe_new(chain, watch->target,
			       watch->kind == SITE_SOURCE ? NULL : watch->spec, &probe));
	TRY(own_field_add(probe, SITE_FIELD_SITE, "u32", places.numbers));
	TRY(own_field_add(probe, SITE_FIELD_CALLER, word_type('u'), places.callers));
	if (watch->target->kind->is_event) {
		TRY(event_address_find(chain->context, watch->target, &address));
		TRY(own_field_add(probe, SITE_FIELD_FUNCTION, word_type('u'), &address));
	}
	if (watch->objects) {
		TRY(object_fields_add(chain, watch, probe));
		narrowing = address_filter(chain, SITE_FIELD_OBJECT);
	}
	TRY(probe_plan(probe, plan, &name, &event));
	/* An object can end in ftctl too. */
	if (watch->kind < SITE_END)
		narrowing = plan_without_self(plan, name, narrowing);
	/* A program's addresses mean nothing outside the task limit. */
	event_record(chain, &event, chain->objtrace->instance, narrowing);
	return NULL;
}

struct error *carried_check(const struct chain *chain)
{
	struct error *error;

	if (!chain->object.fields.count)
		return NULL;
	error = features_require_chain(
		chain->context->features,
		"reading an object's fields at a place of --at, which is not passed it,");
	if (!error)
		error = error_new("where ftctl itself chooses the objects, it cannot read their "
				  "fields at a place of --at");
	return error_hint(error, "name the object's pointer there, as in --at 'k:NAME arg2'; or "
				 "leave out the fields, to see only the way");
}

static struct error *pick_record(struct chain *chain)
{
	const struct objtrace_request *request = chain->request;
	const struct object *object = &chain->object;
	struct plan *plan = chain->plan;
	struct event_name name = plan_event_name(plan, chain_stem(chain, "pick"));
	struct probe_event event;
	struct probe *probe;

	TRY(filtered_probe_new(chain, object->target, request->address ? NULL : &object->spec,
			       &probe));
	TRY(own_field_add(probe, PICK_FIELD_OBJECT, word_type('u'), object->places));
	TRY(constant_add(probe, PICK_FIELD_LIMIT, MIN(request->count, UINT32_MAX)));
	TRY(constant_add(probe, PICK_FIELD_CAPACITY, request->max_objects));
	TRY(probe_plan(probe, plan, &name, &event));
	event.view->lacks_stacks = true;
	event_record(chain, &event, plan->task_instance,
		     plan_without_self(plan, name, address_filter(chain, PICK_FIELD_OBJECT)));
	return NULL;
}

static struct error *source_record(struct chain *chain)
{
	const struct object *object = &chain->object;
	bool picks_first = target_fires_in_order(chain->context, object->target);

	if (picks_first)
		TRY(pick_record(chain));
	TRY(watch_record(chain, &(struct watch){ SITE_SOURCE, object->target, object->places,
						 &object->spec }));
	return picks_first ? NULL : pick_record(chain);
}

/* `text` may be NULL. */
static struct error *own_switches_record(struct chain *chain, const char *text,
					 event_name_list *names)
{
	struct plan *plan = chain->plan;
	target_list targets = { 0 };
	struct probe_spec spec;

	if (text) {
		TRY(probe_spec_parse(plan->arena, text, &spec));
		TRY(targets_resolve(chain->context, &spec, &targets));
	}
	vector_each(target, &targets) {
		struct probe_event event;
		struct probe *probe;

		TRY(filtered_probe_new(chain, target, &spec, &probe));
		TRY(probe_plan(probe, plan, NULL, &event));
		event.view->lacks_stacks = true;
		event_record(chain, &event, plan->task_instance,
			     plan_without_self(plan, event.name, NULL));
		vector_push(plan->arena, names, event.name);
	}
	return NULL;
}

/* Of the kprobes at one place the newest fires first, so the order is that of chain_plan(). */
struct error *recorded_plan(struct chain *chain)
{
	const struct objtrace_request *request = chain->request;
	struct objtrace *objtrace = chain->objtrace;

	objtrace->address = request->address;
	objtrace->carries = request->at.count > 0;
	objtrace->starts_closed = request->start != NULL;
	objtrace->ends_at_stop = request->ends_at_stop;
	objtrace->cpus = request->cpus;
	if (chain->plan->task_instance != chain->plan->instance)
		plan_buffer_add(chain->plan, chain->plan->task_instance);
	TRY(own_switches_record(chain, request->stop, &objtrace->stops));
	TRY(ends_watch(chain, SITE_END));
	TRY(source_record(chain));
	TRY(ends_watch(chain, SITE_REBIRTH));
	TRY(carried_sites_watch(chain));
	TRY(typed_sites_watch(chain));
	return own_switches_record(chain, request->start, &objtrace->starts);
}
