/* Defines the probes that report to the chain. */
#include <inttypes.h>

#include "chain.h"
#include "ftctl/base/text.h"
#include "ftctl/plan/trigger.h"

static const char *const stems[SITE_KIND_COUNT] = { [SITE_SEEN] = "see",
						    [SITE_SOURCE] = "source",
						    [SITE_CARRIED] = "at",
						    [SITE_END] = "end",
						    [SITE_REBIRTH] = "new" };

static int64_t station_add(struct chain *chain, const struct watch *watch, const struct site *site)
{
	const struct target *target = watch->target;
	struct objtrace *objtrace = chain->objtrace;
	struct station station = { .site = site->file ? site : NULL, .wanted = watch->wanted };

	if (site->file || target->kind == PROBE_EVENT || target->is_return)
		station.title =
			arena_printf(chain->plan->arena, "%s%s",
				     target->kind == PROBE_USER ? site->title : target->title,
				     target->is_return ? "%return" : "");
	if (chain->tag || (!station.title && !station.wanted))
		return 0;
	vector_push(chain->plan->arena, &objtrace->stations, station);
	return (int64_t)(objtrace->stations.count - 1) * SITE_KIND_COUNT;
}

static struct error *fetches_add(struct probe *probe, const char *label, const char *type,
				 const struct place *places, const char **name)
{
	struct probe_field *field;

	TRY(probe_places_add(probe, label, places, type, &field));
	*name = field->name;
	return NULL;
}

/* An event has no address. That of its tracepoint's function lets a later reader name it. */
static struct error *event_address_add(struct probe *probe, const char **name)
{
	struct arena *arena = probe->context->arena;
	kernel_symbol_list symbols;

	TRY(context_kernel_code(probe->context,
				arena_printf(arena, "__traceiter_%s", probe->target->title),
				&symbols));
	return fetches_add(probe, "fn", "u64",
			   &(struct place){ fetch_constant(
				   arena, symbols.count ? (int64_t)symbols.items->address : 0) },
			   name);
}

static struct error *place_fields_add(struct chain *chain, const struct watch *watch,
				      struct probe *probe, struct reporter_event *reporter)
{
	const struct target *target = watch->target;
	struct arena *arena = chain->plan->arena;
	size_t count = target->sites.count;
	struct place *numbers = arena_alloc(arena, count * sizeof(*numbers));
	struct place *plain_numbers = arena_alloc(arena, count * sizeof(*numbers));
	struct place *callers = arena_alloc(arena, count * sizeof(*callers));
	const char *site, *function = "__probe_func", *caller = "__probe_ret_ip";

	for (size_t i = 0; i < count; i++) {
		int64_t station = station_add(chain, watch, &target->sites.items[i]);

		numbers[i].fetch = fetch_constant(arena, station + watch->kind);
		plain_numbers[i].fetch = fetch_constant(arena, station);
		callers[i].fetch = target->sites.items[i].is_entry
					   ? fetch_direct(arch_host()->return_address)
					   : fetch_constant(arena, 0);
	}
	TRY(fetches_add(probe, "site", "u32", numbers, &site));
	if (watch->kind == SITE_SOURCE && chain->object.file)
		TRY(fetches_add(probe, arena_printf(arena, "plain_%s", site), "u32", plain_numbers,
				&(const char *){ 0 }));
	if (!target->is_return) {
		function = "__probe_ip";
		TRY(fetches_add(probe, "caller", "u64", callers, &caller));
	}
	if (target->kind == PROBE_EVENT)
		TRY(event_address_add(probe, &function));
	reporter->rest =
		arena_printf(arena, "%s,%s,%s,common_preempt_count", site, function, caller);
	return NULL;
}

static const char *function_key(struct arena *arena, const struct site *site)
{
	return site->file ? arena_printf(arena, "%s%s", site->file->elf->place.path, site->text)
			  : site->title;
}

struct error *reporter_define(struct chain *chain, const struct watch *watch,
			      struct reporter_event *reporter)
{
	struct probe *probe = probe_new(chain->context, watch->target);
	struct arena *arena = chain->plan->arena;
	struct event_name name =
		plan_event_name(chain->plan, chain_stem(chain, stems[watch->kind]));

	*reporter = (struct reporter_event){ 0 };
	probe->kernel_decides = probe->is_unread = probe->must_define = true;
	if (watch->spec && watch->spec->filter) {
		TRY(probe_fields_add(probe, watch->spec, false));
		TRY(probe_filter_add(probe, watch->spec));
	}
	if (watch->objects)
		TRY(fetches_add(probe, "obj", "u64", watch->objects, &reporter->object));
	TRY(place_fields_add(chain, watch, probe, reporter));
	/* Where the probe sees every call, and the object's own parameter, no other is needed. */
	for (size_t i = 0; watch->objects && i < watch->target->sites.count; i++) {
		const struct site *site = &watch->target->sites.items[i];

		if (site->is_entry && (watch->kind == SITE_SOURCE ||
				       (watch->kind >= SITE_END && !watch->spec->filter)))
			map_put(arena, &chain->own_functions,
				arena_printf(arena, "%s %s", function_key(arena, site),
					     watch->objects[i].fetch.text),
				site);
	}
	return probe_plan(probe, chain->plan, &name, &reporter->event);
}

bool chain_has_own_probe(const struct chain *chain, const struct site *site,
			 const struct place *object)
{
	struct arena *arena = chain->plan->arena;

	return map_get(&chain->own_functions,
		       arena_printf(arena, "%s %s", function_key(arena, site), object->fetch.text));
}

void reporter_arm(struct chain *chain, const struct watch *watch,
		  const struct reporter_event *reporter, const char *filter)
{
	struct plan *plan = chain->plan;
	struct arena *arena = plan->arena;
	struct event_name event = reporter->event.name;
	struct arming where = { chain_probe_instance(chain), reporter->event.phase };
	const char *object = reporter->object ?: "$held";

	if (chain->request->address && reporter->object && watch->kind == SITE_SEEN)
		plan_trigger(
			plan, where, event,
			arena_printf(arena, "%s%s", trigger_relay(arena),
				     trigger_emit(arena, event, chain->pick, object)),
			arena_printf(arena, "%s == %#" PRIx64, object, chain->request->address));
	plan_trigger(
		plan, where, event,
		arena_printf(arena, "%s%s",
			     reporter->object ? trigger_relay(arena)
					      : chain_table(chain, "common_pid"),
			     trigger_emit(arena, reporter->object ? event : chain->step, chain->ask,
					  arena_printf(arena, "%s,%s", object, reporter->rest))),
		filter);
}

struct error *chain_watch(struct chain *chain, const struct watch *watch)
{
	struct reporter_event reporter;

	TRY(reporter_define(chain, watch, &reporter));
	reporter_arm(chain, watch, &reporter, reporter.event.filter);
	return NULL;
}

static struct error *every_function_watch(struct chain *chain)
{
	struct target target = { PROBE_KERNEL, .head = "f", .title = "*" };

	if (!feature_is_present(chain->context->features, FEATURE_FPROBES))
		return error_hint(
			error_new("--at '*' needs fprobe events (%s), which this kernel lacks",
				  feature_rows[FEATURE_FPROBES].option),
			"without --at, every function that takes the object is shown; "
			"add others by name or glob: --at 'k:blk_*'");
	vector_push(chain->plan->arena, &target.sites,
		    (struct site){ "every function", "*", .is_entry = true });
	chain->objtrace->at_every_function = true;
	return chain_watch(chain, &(struct watch){ SITE_CARRIED, &target });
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
			TRY(chain_watch(chain,
					&(struct watch){ SITE_CARRIED, target, .spec = &spec }));
	}
	return context_limit_check(context, chain->plan->probe_count, "narrow --at");
}
