/* Defines the probes that report to the chain. */

#include "chain.h"
#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/stand_in.h"

static const char *const stems[SITE_KIND_COUNT] = { [SITE_SEEN] = "see",
						    [SITE_SOURCE] = "source",
						    [SITE_CARRIED] = "at",
						    [SITE_END] = "end",
						    [SITE_REBIRTH] = "new" };

static int64_t step_site_add(struct chain *chain, const struct watch *watch,
			     const struct site *site)
{
	const struct target *target = watch->target;
	struct objtrace *objtrace = chain->objtrace;
	struct step_site known = { .site = site->file ? site : NULL, .wanted = watch->wanted };

	if (site->file || target->kind->is_event || target->is_return)
		known.title = arena_printf(
			chain->plan->arena, "%s%s",
			site->file && target->kind->names_function ? site->title : target->title,
			target->is_return ? "%return" : "");
	if (chain->tag || (!known.title && !known.wanted))
		return 0;
	vector_push(chain->plan->arena, &objtrace->sites, known);
	return (int64_t)(objtrace->sites.count - 1) * SITE_KIND_COUNT;
}

static struct error *fetches_add(struct probe *probe, const char *label, const char *type,
				 const struct place *places, const char **name)
{
	struct probe_field *field;

	TRY(probe_places_add(probe, label, places, type, &field));
	*name = field->name;
	return NULL;
}

struct error *object_field_place(struct chain *chain, const struct object_field *field,
				 struct fetch pointer, bool in_uprobe, struct place *place)
{
	const struct object *object = &chain->object;

	*place = (struct place){
		pointer, type_pointer(chain->context->arena, object->type ?: type_void()),
		.points_to_user = !in_uprobe && (object->file || object->places->points_to_user)
	};
	if (!object->type && object->places->type && object->places->type->target)
		place->type = object->places->type;
	return place_walk(chain->context, object->file, &field->spec.expr, field->first_step,
			  place);
}

struct error *object_field_add(struct probe *probe, const struct object_field *field,
			       const struct place *places)
{
	const struct field_spec *spec = &field->spec;

	return error_at(probe_places_add(probe, field->label, places, spec->type, NULL),
			spec->expr.source, spec->type ? spec->type_column : spec->expr.column);
}

struct error *event_address_find(struct probe_context *context, const struct target *target,
				 struct place *place)
{
	kernel_symbol_list symbols;

	TRY(context_kernel_code(context, stand_in_function(context->arena, target), &symbols));
	*place = (struct place){ fetch_constant(
		context->arena, symbols.count ? (int64_t)symbols.items->address : 0) };
	return NULL;
}

/* An fprobe can fetch no register. */
static bool caller_is_readable(const struct target *target)
{
	return *target->head != 'f' || *arch_host()->return_address != '%';
}

struct site_places watch_places_make(struct chain *chain, const struct watch *watch)
{
	const struct target *target = watch->target;
	struct arena *arena = chain->plan->arena;
	size_t size = target->sites.count * sizeof(struct place);
	struct site_places places = { arena_alloc(arena, size), arena_alloc(arena, size),
				      arena_alloc(arena, size) };

	for (size_t i = 0; i < target->sites.count; i++) {
		int64_t number = step_site_add(chain, watch, &target->sites.items[i]);

		places.numbers[i].fetch = fetch_constant(arena, number + watch->kind);
		places.plain_numbers[i].fetch = fetch_constant(arena, number);
		places.callers[i].fetch = fetch_constant(arena, 0);
		if (target->sites.items[i].is_entry && caller_is_readable(target))
			places.callers[i].fetch = fetch_direct(arch_host()->return_address);
	}
	return places;
}

static struct error *place_fields_add(struct chain *chain, const struct watch *watch,
				      struct probe *probe, struct watch_probe *defined)
{
	const struct target *target = watch->target;
	struct site_places places = watch_places_make(chain, watch);
	struct place address;

	TRY(fetches_add(probe, "site", "u32", places.numbers, &defined->site));
	if (watch->kind == SITE_SOURCE && chain->object.file)
		TRY(fetches_add(probe, "plain_site", "u32", places.plain_numbers,
				&defined->plain_site));
	defined->function = target->is_return ? "__probe_func" : "__probe_ip";
	defined->caller = "__probe_ret_ip";
	if (!target->is_return)
		TRY(fetches_add(probe, "caller", word_type('u'), places.callers, &defined->caller));
	if (!target->kind->is_event)
		return NULL;
	TRY(event_address_find(chain->context, target, &address));
	return fetches_add(probe, "fn", word_type('u'), &address, &defined->function);
}

/* One file may have been opened by several paths. */
static const char *identity_find(struct chain *chain, const struct user_file *file)
{
	struct arena *arena = chain->plan->arena;
	const char *path = file->elf->place.path;

	if (!map_get(&chain->file_identities, path))
		map_put(arena, &chain->file_identities, path, file_identity(arena, path) ?: path);
	return map_get(&chain->file_identities, path);
}

/* The same text for the same pointer at the same function. */
static const char *pointer_key(struct chain *chain, const struct site *site,
			       const struct place *object)
{
	struct arena *arena = chain->plan->arena;

	if (!site->file)
		return arena_printf(arena, "%s %s", site->title, object->fetch.text);
	return arena_printf(arena, "%s %s %s", identity_find(chain, site->file), site->text,
			    object->fetch.text);
}

static void entries_enlist(struct chain *chain, const struct watch *watch, struct map *functions)
{
	for (size_t i = 0; i < watch->target->sites.count; i++) {
		const struct site *site = &watch->target->sites.items[i];

		if (site->is_entry)
			map_put(chain->plan->arena, functions,
				pointer_key(chain, site, &watch->objects[i]), site);
	}
}

/* Where the probe sees every call, and the object's own parameter, no other is needed. */
struct event_name watch_enlist(struct chain *chain, const struct watch *watch)
{
	if (watch->objects && watch->spec) {
		if (watch->kind == SITE_SOURCE || !watch->spec->filter)
			entries_enlist(chain, watch, &chain->own_functions);
		else if (watch->kind == SITE_SEEN)
			entries_enlist(chain, watch, &chain->narrowed_functions);
	}
	return plan_event_name(chain->plan, chain_stem(chain, stems[watch->kind]));
}

static struct error *condition_add(struct probe *probe, const struct probe_spec *spec)
{
	probe->kernel_decides = probe->is_unread = probe->must_define = true;
	if (!spec || !spec->filter)
		return NULL;
	TRY(probe_fields_add(probe, spec, false));
	return probe_filter_add(probe, spec);
}

struct error *watch_define(struct chain *chain, const struct watch *watch,
			   struct watch_probe *defined)
{
	struct probe *probe = probe_new(chain->context, watch->target);
	struct event_name name = watch_enlist(chain, watch);

	*defined = (struct watch_probe){ 0 };
	TRY(condition_add(probe, watch->spec));
	if (watch->objects)
		TRY(fetches_add(probe, "obj", word_type('u'), watch->objects, &defined->object));
	TRY(place_fields_add(chain, watch, probe, defined));
	return probe_plan(probe, chain->plan, &name, &defined->event);
}

bool chain_has_own_probe(struct chain *chain, const struct site *site, const struct place *object)
{
	const char *key = pointer_key(chain, site, object);

	return map_get(&chain->own_functions, key) || map_get(&chain->narrowed_functions, key);
}

struct arming watch_arming(const struct chain *chain, enum phase phase)
{
	if (chain->object.file)
		return (struct arming){ chain_limited_instance(chain), phase };
	return (struct arming){ chain->live.sites.instance, phase };
}

void watch_arm(struct chain *chain, const struct watch *watch, const struct watch_probe *defined,
	       const char *filter)
{
	struct plan *plan = chain->plan;
	struct event_use use = { defined->event.name, watch_arming(chain, defined->event.phase) };
	string_list values =
		strings_of(plan->arena, defined->object ?: chain->carried, defined->site,
			   defined->function, defined->caller, "common_preempt_count");

	/* With --object, any function that takes that address picks it up. */
	if (chain->request->address && defined->object && watch->kind == SITE_SEEN) {
		use.filter = arena_printf(plan->arena, "%s == %#" PRIx64, defined->object,
					  chain->request->address);
		set_add(plan, &chain->live, use, defined->object);
	}
	use.filter = filter;
	if (defined->object)
		set_test(plan, &chain->live, use, values);
	else
		pair_end_plan(plan, &chain->carrying, use, chain->carrying.kept.keys,
			      chain->live.ask, values);
}

struct error *chain_watch(struct chain *chain, const struct watch *watch)
{
	struct watch_probe defined;

	if (chain->is_recorded)
		return watch_record(chain, watch);
	TRY(watch_define(chain, watch, &defined));
	watch_arm(chain, watch, &defined, defined.event.filter);
	return NULL;
}

static struct error *carried_watch(struct chain *chain, struct target *target,
				   const struct probe_spec *spec)
{
	if (chain->is_recorded)
		TRY(carried_check(chain));
	return chain_watch(chain, &(struct watch){ SITE_CARRIED, target, .spec = spec });
}

/* A second probe for one pointer at one site would show each call twice. */
static struct error *watched_sites_drop(struct chain *chain, const struct probe_spec *spec,
					struct target *target, struct place *objects)
{
	size_t kept = 0;

	for (size_t i = 0; i < target->sites.count; i++) {
		const struct site *site = &target->sites.items[i];
		const char *key = pointer_key(chain, site, &objects[i]);
		bool is_watched = site->is_entry && map_get(&chain->own_functions, key);

		if (is_watched && spec->filter)
			context_note(chain->context,
				     "%s is watched already, so the condition of --at does not "
				     "apply there",
				     site->title);
		if (is_watched)
			continue;
		if (map_get(&chain->narrowed_functions, key))
			context_note(chain->context,
				     "--at names %s again, so a call that fits both is shown twice",
				     site->title);
		objects[kept] = objects[i];
		target->sites.items[kept++] = *site;
	}
	if (!kept)
		TRY(condition_add(probe_new(chain->context, target), spec));
	target->sites.count = kept;
	return NULL;
}

/* A first field with no name of its own says where the place has the object. */
static struct error *place_watch(struct chain *chain, struct target *target,
				 const struct probe_spec *spec)
{
	struct probe_context *context = chain->context;
	field_spec_list own;
	struct place *objects;
	bool has_object;

	TRY(probe_spec_fields(context->arena, spec, &own));
	has_object = own.count && !own.items->name && !spec->head;
	TRY(fields_unshown_check(context->arena, spec, has_object, "--at"));
	if (!has_object)
		return carried_watch(chain, target, spec);
	TRY(object_find_at(context, &chain->object, spec, target, &objects));
	TRY(watched_sites_drop(chain, spec, target, objects));
	if (!target->sites.count)
		return NULL;
	return chain_watch(chain, &(struct watch){ SITE_SEEN, target, objects, spec });
}

static struct error *every_function_watch(struct chain *chain)
{
	struct target target = { &kind_kprobe, .head = "f", .title = "*" };
	struct error *error =
		feature_require(chain->context->features, FEATURE_FPROBES, "--at '*'");

	if (error)
		return error_hint(error,
				  "without --at, every function that takes the object is shown; "
				  "add others by name or glob: --at 'k:blk_*'");
	vector_push(chain->plan->arena, &target.sites,
		    (struct site){ "every function", EVERY_FUNCTION_GLOB, .is_entry = true });
	chain->objtrace->at_every_function = true;
	return carried_watch(chain, &target, NULL);
}

struct error *carried_sites_watch(struct chain *chain)
{
	struct probe_context *context = chain->context;

	vector_each(text, &chain->request->at) {
		struct probe_spec spec;
		target_list targets;

		if (text_equal(text_trim(context->arena, *text), "*")) {
			TRY(every_function_watch(chain));
			continue;
		}
		TRY(probe_spec_parse(context->arena, *text, &spec));

		TRY(targets_resolve(context, &spec, &targets));
		vector_each(target, &targets)
			TRY(place_watch(chain, target, &spec));
	}
	return context_limit_check(context, chain->plan->probe_count, "narrow --at");
}
