#include "chain.h"

#include <inttypes.h>
#include <sched.h>

#include "ftctl/base/text.h"
#include "ftctl/plan/trigger.h"

#define PLACE_FIELDS "u32 site; u64 fn; u64 caller; u8 depth"
#define PLACE_PARAMETERS "site,fn,caller,depth"
/* Neither NULL nor an error code in a pointer is an object. */
#define OBJECT_TEST "obj != 0 && obj < 0xfffffffffffff001"
#define IN_INTERRUPT "common_flags & 0x58"

const char *chain_table(const struct chain *chain, const char *key)
{
	return arena_printf(chain->plan->arena, "hist:keys=%s:size=%" PRIu64, key,
			    chain->request->max_objects);
}

const char *chain_instance(struct arena *arena, const char *tag, const char *role)
{
	return arena_printf(arena, OBJTRACE_INSTANCE_PREFIX "%s-%s", tag, role);
}

static const char *limited_instance(const struct chain *chain)
{
	const struct plan *plan = chain->plan;

	return plan->task_instance != plan->instance ? plan->task_instance : chain->sites_instance;
}

const char *chain_probe_instance(const struct chain *chain)
{
	return chain->object.file ? limited_instance(chain) : chain->sites_instance;
}

static const char *instance_add(struct chain *chain, const char *role)
{
	struct plan *plan = chain->plan;
	const char *name = chain->tag ? chain_instance(plan->arena, chain->tag, role)
				      : arena_printf(plan->arena, "%s_%s", plan->instance, role);

	plan_side_instance(plan, name);
	return name;
}

static void instances_add(struct chain *chain)
{
	chain->lives_instance = instance_add(chain, "lives");
	chain->sites_instance = instance_add(chain, "sites");
}

const char *chain_stem(const struct chain *chain, const char *name)
{
	return chain->tag ? arena_printf(chain->plan->arena, CHAIN_PREFIX "%s_%s", chain->tag, name)
			  : name;
}

/* Each refers only to those before it, so that they can be removed in the opposite order. */
static void synthetics_define(struct chain *chain)
{
	struct plan *plan = chain->plan;

	chain->state = plan_synthetic(plan, chain_stem(chain, "state"), "u64 obj; u64 alive");
	chain->life = plan_synthetic(plan, chain_stem(chain, "life"), "u64 obj; u64 alive");
	chain->hit = plan_synthetic(plan, chain_stem(chain, "hit"), "u64 obj; u64 birth");
	chain->step = plan_synthetic(plan, chain_stem(chain, "step"),
				     "u64 obj; u64 asked; u64 birth; " PLACE_FIELDS);
	chain->ask = plan_synthetic(plan, chain_stem(chain, "ask"), "u64 obj; " PLACE_FIELDS);
	chain->pick = plan_synthetic(plan, chain_stem(chain, "pick"), "u64 obj");
}

static void printf_like(5)
	link_add(struct chain *chain, const char *instance, struct event_name event,
		 const char *filter, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	plan_trigger(chain->plan, (struct arming){ instance, PHASE_ARM }, event,
		     arena_vprintf(chain->plan->arena, format, args), filter);
	va_end(args);
}

/* A variable survives being passed on, and is used up as an operand: so an end removes `since`. */
static void life_links_add(struct chain *chain)
{
	struct arena *arena = chain->plan->arena;
	const char *table = chain_table(chain, "obj"), *lives = chain->lives_instance;
	uint64_t count = chain->request->address ? 1 : chain->request->count;

	link_add(chain, chain->sites_instance, chain->state, NULL,
		 "%s:live=alive:onchange($live).trace(%s,obj,$live)", table, chain->life.name);
	link_add(chain, lives, chain->life, "alive == 1", "%s:since=common_timestamp:clock=mono",
		 table);
	link_add(chain, lives, chain->pick, OBJECT_TEST, "%s:one=1%s", trigger_relay(arena),
		 trigger_emit(arena, chain->pick, chain->state, "obj,$one"));
	if (count)
		link_add(chain, lives, chain->life, "alive == 1",
			 "disable_hist:synthetic:%s:%" PRIu64, chain->pick.name, count);
}

/*
 * A hist passes fields on through the row of its key, which two CPUs with one object would
 * share. So the object's row only answers, and the CPU's own row carries the site.
 */
static void ask_links_add(struct chain *chain)
{
	struct arena *arena = chain->plan->arena;
	const char *table = chain_table(chain, "obj"), *relay = trigger_shared_relay(arena),
		   *lives = chain->lives_instance;

	link_add(chain, lives, chain->hit, NULL, "%s:found=obj,born=birth", relay);
	link_add(chain, lives, chain->ask, NULL, "%s%s", table,
		 trigger_emit(arena, chain->life, chain->hit, "obj,$since"));
	link_add(
		chain, lives, chain->ask, NULL, "%s:taken=$found+0%s", relay,
		trigger_emit(arena, chain->hit, chain->step, "$taken,obj,$born," PLACE_PARAMETERS));
	link_add(chain, lives, chain->ask, arena_printf(arena, "site & %d", SITE_END),
		 "%s:zero=$since*0%s", table,
		 trigger_emit(arena, chain->life, chain->state, "obj,$zero"));
	/* An interrupt does not hand its object to the task that it lands on. */
	if (chain->request->at.count)
		link_add(chain, chain_probe_instance(chain), chain->step,
			 arena_printf(arena, "site & %d || !(" IN_INTERRUPT ")", SITE_SOURCE),
			 "%s:held=obj", chain_table(chain, "common_pid"));
}

static struct error *object_field_add(struct chain *chain, struct probe *probe,
				      const struct object_field *field)
{
	const struct object *object = &chain->object;
	struct arena *arena = chain->context->arena;
	const struct expr *expr = &field->spec.expr;
	struct place place = { fetch_direct("$obj"),
			       type_pointer(arena, object->type ?: type_void()),
			       .points_to_user = object->file || object->places->points_to_user };
	struct error *error;

	if (!object->type && object->places->type && object->places->type->target)
		place.type = object->places->type;
	TRY(place_walk(chain->context, object->file, expr, field->first_step, &place));
	error = probe_places_add(probe, field->label, &place, field->spec.type, NULL);
	return error ? error_at(error, expr->source,
				field->spec.type ? field->spec.type_column : expr->column)
		     : NULL;
}

static struct error *reader_plan(struct chain *chain)
{
	static const char *const own[STEP_FIELD_COUNT][3] = {
		{ "object", "$obj", "x64" },  { "asked", "$asked", "x64" },
		{ "birth", "$birth", "u64" }, { "site", "$site", "u32" },
		{ "fn", "$fn", "x64" },	      { "caller", "$caller", "x64" },
		{ "depth", "$depth", "u8" },
	};
	struct plan *plan = chain->plan;
	struct target target = target_for_event(plan->arena, chain->step);
	struct probe *probe = probe_new(chain->context, &target);
	struct event_name name = plan_event_name(plan, chain_stem(chain, STEP_EVENT_STEM));
	struct probe_event event;

	target.title = "the object";
	for (size_t i = 0; i < STEP_FIELD_COUNT; i++)
		TRY(probe_places_add(probe, own[i][0], &(struct place){ fetch_direct(own[i][1]) },
				     own[i][2], NULL));
	vector_each(field, &chain->object.fields)
		TRY(object_field_add(chain, probe, field));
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
static void source_arm(struct chain *chain, const struct watch *watch,
		       struct reporter_event *source)
{
	struct plan *plan = chain->plan;
	const char *filter = source->event.filter;

	if (source->event.phase == PHASE_ARM)
		source->event.phase = PHASE_START;
	if (chain->request->address)
		filter = arena_printf(plan->arena, "%s == %#" PRIx64, source->object,
				      chain->request->address);
	plan_trigger(plan, (struct arming){ limited_instance(chain), source->event.phase },
		     source->event.name,
		     arena_printf(plan->arena, "%s%s", trigger_relay(plan->arena),
				  trigger_emit(plan->arena, source->event.name, chain->pick,
					       source->object)),
		     plan_without_self(plan, source->event.name, filter));
	reporter_arm(chain, watch, source, chain->object.file ? filter : NULL);
	/* In a program, the reader needs to know whether this process picked the object up. */
	if (chain->object.file && filter)
		reporter_arm(chain, watch,
			     &(struct reporter_event){
				     source->event, source->object,
				     arena_printf(plan->arena, "plain_%s", source->rest) },
			     arena_printf(plan->arena, "!(%s)", filter));
}

/* The reader needs each thread's process, and the thread may be gone by then. */
static void thread_starts_record(struct plan *plan)
{
	struct event_name event = { "task", "task_newtask" };
	struct arming where = { plan->instance, PHASE_ARM };

	plan_filter(plan, where, event,
		    arena_printf(plan->arena, "clone_flags & %d", CLONE_THREAD));
	plan_enable(plan, where, event, true);
	vector_push(plan->arena, &plan->events, (struct planned_event){ event });
}

/* Of the kprobes at one place the newest fires first: a rebirth, then the source, then an end. */
struct error *chain_plan(struct probe_context *context, struct plan *plan,
			 const struct objtrace_request *request, const char *tag,
			 struct objtrace **objtrace)
{
	struct chain chain = { context, plan, request, .tag = tag };
	const struct object *object = &chain.object;
	struct reporter_event source;
	struct watch watch;

	TRY(object_choose(context, request, &chain.object));
	*objtrace = chain.objtrace = arena_make(plan->arena, struct objtrace);
	**objtrace = (struct objtrace){ .in_program = object->file != NULL,
					.names_value = object->fields.count &&
						       object->fields.items->spec.name,
					.count = request->count };
	vector_push(plan->arena, &chain.objtrace->stations, (struct station){ 0 });
	if (object->file && plan->id)
		thread_starts_record(plan);
	instances_add(&chain);
	synthetics_define(&chain);
	life_links_add(&chain);
	ask_links_add(&chain);
	TRY(reader_plan(&chain));
	TRY(ends_watch(&chain, SITE_END));
	watch = (struct watch){ SITE_SOURCE, object->target, object->places, &object->spec };
	TRY(reporter_define(&chain, &watch, &source));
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
