#include "chain.h"

#include "ftctl/event/interrupts.h"
#include "ftctl/request/read.h"
#include "ftctl/request/task.h"

const char *chain_instance(struct arena *arena, const char *tag, const char *role)
{
	return arena_printf(arena, OBJTRACE_INSTANCE_PREFIX "%s-%s", tag, role);
}

const char *chain_limited_instance(const struct chain *chain)
{
	const struct plan *plan = chain->plan;

	return plan->task_instance != plan->instance ? plan->task_instance
						     : chain->live.sites.instance;
}

static struct arming instance_add(struct chain *chain, const char *role)
{
	struct plan *plan = chain->plan;

	if (chain->tag)
		return plan_side_instance(plan, chain_instance(plan->arena, chain->tag, role));
	return plan_side_instance(plan, plan_instance_name(plan, role));
}

const char *chain_stem(const struct chain *chain, const char *name)
{
	if (!chain->tag)
		return name;
	return arena_printf(chain->plan->arena, CHAIN_PREFIX "%s_%s", chain->tag, name);
}

static void live_set_plan(struct chain *chain)
{
	static const struct synthetic_field details[] = {
		{ "site", 32 }, { "fn", 64 }, { "caller", 64 }, { "depth", 8 }
	};
	const struct objtrace_request *request = chain->request;

	chain->live = (struct set){ chain_stem(chain, ""),
				    { (struct synthetic_field *)details, ARRAY_COUNT(details) },
				    arena_printf(chain->plan->arena, "site & %d", SITE_END),
				    request->max_objects,
				    request->address ? 1 : request->count };
	chain->live.lives = instance_add(chain, "lives");
	chain->live.sites = instance_add(chain, "sites");
	set_plan(chain->plan, &chain->live);
}

/* An interrupt does not hand its object to the task that it lands on. */
static void carrying_plan(struct chain *chain)
{
	struct plan *plan = chain->plan;

	chain->carrying = pair_make(chain->live.step->event, strings_of(plan->arena, "common_pid"),
				    chain->request->max_objects);
	chain->carried = pair_keep(plan, &chain->carrying, "held", "obj");
	pair_start_plan(plan, &chain->carrying, watch_arming(chain, PHASE_ARM),
			arena_printf(plan->arena, "site & %d || !(%s)", SITE_SOURCE,
				     interrupts_filter(plan->arena, arch_host())));
}

static struct error *reader_plan(struct chain *chain)
{
	const char *hex = word_type('x');
	const char *const own[STEP_FIELD_COUNT][3] = {
		{ "object", "$obj", hex },
		{ "asked", "$asked", hex },
		{ "birth", "$birth", word_type('u') },
		{ "site", "$site", "u32" },
		{ "fn", "$fn", hex },
		{ "caller", "$caller", hex },
		{ "depth", "$depth", "u8" },
	};
	struct plan *plan = chain->plan;
	struct probe *probe =
		probe_new(chain->context, read_target(plan->arena, chain->live.step, "the object"));
	struct event_name name = plan_event_name(plan, chain_stem(chain, STEP_EVENT_STEM));
	struct probe_event event;

	for (size_t i = 0; i < STEP_FIELD_COUNT; i++)
		TRY(probe_places_add(probe, own[i][0], &(struct place){ fetch_direct(own[i][1]) },
				     own[i][2], NULL));
	vector_each(field, &chain->object.fields) {
		struct place place;

		TRY(object_field_place(chain, field, fetch_direct("$obj"), false, &place));
		TRY(object_field_add(probe, field, &place));
	}
	TRY(probe_plan(probe, plan, &name, &event));
	plan_enable(plan, (struct arming){ plan->instance, PHASE_ARM }, name, true);
	vector_push(plan->arena, &plan->events, (struct planned_event){ name, event.view });
	chain->objtrace->step_event = name;
	return NULL;
}

/*
 * The source is armed last, so that no object is picked up while a site is still blind. On one
 * event, triggers run in the order that they were added: the pick comes before the ask.
 */
static void source_arm(struct chain *chain, const struct watch *watch, struct watch_probe *source)
{
	struct plan *plan = chain->plan;
	const char *filter = source->event.filter;
	struct event_use pick = { source->event.name };

	if (source->event.phase == PHASE_ARM)
		source->event.phase = PHASE_START;
	if (chain->request->address)
		filter = arena_printf(plan->arena, "%s == %#" PRIx64, source->object,
				      chain->request->address);
	pick.where = (struct arming){ chain_limited_instance(chain), source->event.phase };
	pick.filter = plan_without_self(plan, pick.event, filter);
	set_add(plan, &chain->live, pick, source->object);
	watch_arm(chain, watch, source, chain->object.file ? filter : NULL);
	/* In a program, the reader needs to know whether this process picked the object up. */
	if (chain->object.file && filter) {
		source->site = source->plain_site;
		watch_arm(chain, watch, source, filter_without(plan->arena, NULL, filter));
	}
}

/* A chain reads through an eprobe, which ends a string only at a NUL. */
static bool reads_counted_text(struct chain *chain)
{
	vector_each(field, &chain->object.fields) {
		struct reading reading;
		struct place place;

		if (!error_drop(
			    object_field_place(chain, field, fetch_direct("$obj"), true, &place)) &&
		    !error_drop(reading_make(chain->plan->arena, place, field->spec.type, true,
					     &reading)) &&
		    reading.length)
			return true;
	}
	return false;
}

/* Of the kprobes at one place the newest fires first: a rebirth, then the source, then an end. */
struct error *chain_plan(struct probe_context *context, struct plan *plan,
			 const struct objtrace_request *request, const char *tag,
			 struct objtrace **objtrace)
{
	struct chain chain = { context, plan, request, .tag = tag };
	const struct object *object = &chain.object;
	struct watch_probe source;
	struct watch watch;

	TRY(object_choose(context, request, &chain.object));
	if (tag && object->task_fields.count)
		return error_new("a trigger cannot show the task's %s",
				 (*object->task_fields.items)->label);
	chain.is_recorded = request->chain_limit || features_lack_chain(context->features) ||
			    (object->file && !tag && reads_counted_text(&chain));
	*objtrace = chain.objtrace =
		arena_init(plan->arena, struct objtrace, .in_program = object->file != NULL,
			   .names_value = object->fields.count && object->fields.items->spec.name,
			   .count = request->count, .task_fields = object->task_fields);
	vector_each(field, &object->task_fields)
		plan->reader.task_facts |= (*field)->offset;
	chain.objtrace->instance =
		chain.is_recorded && object->file ? plan->task_instance : plan->instance;
	vector_push(plan->arena, &chain.objtrace->sites, (struct step_site){ 0 });
	if (object->file && plan->id)
		thread_table_plan(plan);
	if (context->verbose && request->chain_limit)
		context_note(context, "choosing the objects in user space, %s",
			     request->chain_limit);
	else if (context->verbose && chain.is_recorded && !features_lack_chain(context->features))
		context_note(context,
			     "choosing the objects in user space, to read strings by length");
	else if (context->verbose)
		context_note(context, chain.is_recorded ? "choosing the objects in user space, as "
							  "there are no chains of triggers"
							: "choosing the objects in the kernel");
	if (chain.is_recorded)
		return recorded_plan(&chain);
	live_set_plan(&chain);
	if (request->at.count)
		carrying_plan(&chain);
	TRY(reader_plan(&chain));
	TRY(ends_watch(&chain, SITE_END));
	watch = (struct watch){ SITE_SOURCE, object->target, object->places, &object->spec };
	TRY(watch_define(&chain, &watch, &source));
	TRY(ends_watch(&chain, SITE_REBIRTH));
	TRY(carried_sites_watch(&chain));
	TRY(typed_sites_watch(&chain));
	source_arm(&chain, &watch, &source);
	return NULL;
}

struct error *objtrace_plan(struct probe_context *context, struct plan *plan,
			    const struct objtrace_request *request, struct objtrace **objtrace)
{
	return chain_plan(context, plan, request, NULL, objtrace);
}

const char *objtrace_instance(const struct objtrace *objtrace)
{
	return objtrace->instance;
}
