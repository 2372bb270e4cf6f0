#include "ftctl/plan/plan.h"

#include "ftctl/base/text.h"
#include "ftctl/event/interrupts.h"
#include "ftctl/kernel/trigger.h"
#include "syntax.h"

struct plan *plan_new(struct arena *arena, const char *instance)
{
	return arena_init(arena, struct plan, arena, .group = PLAN_GROUP, .instance = instance,
			  .task_instance = instance);
}

const char *plan_id_new(struct arena *arena)
{
	return arena_printf(arena, "%04x%04x", 1 + arc4random_uniform(0xffff),
			    arc4random_uniform(0x10000));
}

const char *plan_id_for_dry_run(struct arena *arena)
{
	return arena_printf(arena, PLAN_DRY_RUN_ID "%04x", arc4random_uniform(0x10000));
}

static void instance_add(struct plan *plan, const char *instance)
{
	/*
	 * A new instance copies the options of the top level, whatever somebody has set there.
	 * record-cmd and record-tgid must stay as they are: a change acts on every instance's
	 * events.
	 */
	static const char *const options[] = { "overwrite", "nostacktrace", "nouserstacktrace" };

	plan_add(plan, PHASE_INSTANCE,
		 (struct step){ STEP_MKDIR, instance, .subject = "create a tracing instance" });
	for (size_t i = 0; i < ARRAY_COUNT(options); i++)
		plan_set(plan, PHASE_INSTANCE, instance, "trace_options", options[i]);
	/*
	 * The top-level buffer gets its full size when tracing is first used. On 6.1, sizing
	 * another buffer first would leave it at 7 KB for good.
	 */
	plan_set(plan, PHASE_INSTANCE, instance, "events/enable", "0");
}

const char *plan_instance_name(const struct plan *plan, const char *purpose)
{
	return arena_printf(plan->arena, "%s_%s", plan->instance, purpose);
}

/* It stays on, as the triggers of all instances that are off share one buffer. */
struct arming plan_side_instance(struct plan *plan, const char *instance)
{
	if (map_add(plan->arena, &plan->side_instances, instance)) {
		instance_add(plan, instance);
		plan_set(plan, PHASE_INSTANCE, instance, "buffer_size_kb", "64");
	}
	return (struct arming){ instance, PHASE_ARM };
}

void plan_buffer_add(struct plan *plan, const char *instance)
{
	if (instance && vector_any(buffer, &plan->buffers, text_equal(*buffer ?: "", instance)))
		return;
	if (instance && !map_get(&plan->side_instances, instance))
		instance_add(plan, instance);
	plan_set(plan, PHASE_INSTANCE, instance, "tracing_on", "0");
	plan_set(plan, PHASE_INSTANCE, instance, "trace_clock", "mono");
	vector_push(plan->arena, &plan->buffers, instance);
}

struct plan *plan_new_capture(struct arena *arena, const char *id)
{
	struct plan *plan = plan_new(arena, arena_printf(arena, PLAN_GROUP "_%s", id));

	plan->id = id;
	plan->group = plan->instance;
	plan_buffer_add(plan, plan->instance);
	return plan;
}

/* Until the end, `aside` keeps what the plan had. */
void plan_aside_start(struct plan *plan, const char *purpose)
{
	plan->aside = arena_copy(plan->arena, plan, sizeof(*plan));
	plan->instance = plan->task_instance = plan_instance_name(plan, purpose);
	plan->buffers = (string_list){ 0 };
	plan->events = (typeof(plan->events)){ 0 };
	plan_buffer_add(plan, plan->instance);
}

void plan_aside_end(struct plan *plan)
{
	struct plan before = *plan->aside;

	*plan->aside = *plan;
	plan->aside->aside = NULL;
	plan->instance = before.instance;
	plan->task_instance = before.task_instance;
	plan->buffers = before.buffers;
	plan->events = before.events;
	plan->shows_no_names = before.shows_no_names;
}

bool plan_reader_chooses(const struct plan *plan)
{
	const struct reader_duties *reader = &plan->reader;

	return reader->limits_tasks || reader->filters_tasks || reader->starts.count ||
	       reader->stops.count;
}

const char *plan_service_add(struct plan *plan, const char *purpose)
{
	const char *instance = plan_instance_name(plan, purpose);

	vector_push(plan->arena, &plan->services, instance);
	plan_buffer_add(plan, instance);
	return instance;
}

bool plan_is_service(const struct plan *plan, const char *instance)
{
	return instance && text_listed(&plan->services, instance);
}

void plan_split_tasks(struct plan *plan)
{
	plan->task_instance = plan_instance_name(plan, "tasks");
	plan_side_instance(plan, plan->task_instance);
}

struct step *plan_add(struct plan *plan, enum phase phase, struct step step)
{
	return vector_push(plan->arena, &plan->steps[phase], step);
}

void plan_set(struct plan *plan, enum phase phase, const char *instance, const char *file,
	      const char *text)
{
	plan_add(plan, phase,
		 (struct step){ STEP_SET, instance, file, text,
				.subject = arena_printf(plan->arena, "set %s to %s", file, text) });
}

/* kprobe_profile has no column for the group, so a capture's id is in each name too. */
struct event_name plan_event_name(struct plan *plan, const char *stem)
{
	const char *suffix = plan->id ? arena_printf(plan->arena, "_%s", plan->id) : "";
	const char *base =
		text_to_identifier(plan->arena, stem, EVENT_NAME_MAX - 6 - strlen(suffix));
	const char *name = arena_printf(plan->arena, "%s%s", base, suffix);

	for (int number = 2; !map_add(plan->arena, &plan->names, name); number++)
		name = arena_printf(plan->arena, "%s_%d%s", base, number, suffix);
	return (struct event_name){ plan->group, name };
}

const char *plan_serial_name(struct plan *plan, const char *stem)
{
	return arena_printf(plan->arena, "%s%zu", stem, ++plan->serial);
}

static const struct synthetic *synthetic_add(struct plan *plan, enum phase phase, const char *stem,
					     synthetic_field_list fields)
{
	struct arena *arena = plan->arena;
	const char *name = arena_printf(arena, "%s_%s", plan->group, stem);
	const struct synthetic *synthetic =
		arena_init(arena, struct synthetic, { SYNTHETIC_SYSTEM, name }, fields);
	const char *text =
		arena_printf(arena, "s:%s %s", name, synthetic_fields_render(arena, &fields));

	plan_add(plan, phase,
		 (struct step){ STEP_DEFINE, NULL, "dynamic_events", text,
				.event = synthetic->event, .subject = "define a synthetic event",
				FEATURE_SYNTHETIC, .synthetic = synthetic });
	return synthetic;
}

const struct synthetic *plan_synthetic(struct plan *plan, const char *stem,
				       synthetic_field_list fields)
{
	return synthetic_add(plan, PHASE_DEFINE, stem, fields);
}

void plan_borrow(struct plan *plan, old_setting_list borrowed)
{
	plan->borrowed = borrowed;
	synthetic_add(plan, PHASE_INSTANCE, BORROW_NOTE_STEM,
		      borrow_note_make(plan->arena, &borrowed));
}

const struct old_setting *step_old_setting(const struct plan *plan, const struct step *step)
{
	vector_each(old, &plan->borrowed)
		if (!step->instance && text_equal(step->file, old->file) &&
		    (*old->was != '!' || text_equal(old->was + 1, step->text)))
			return old;
	return NULL;
}

void plan_undefine(struct plan *plan, struct event_name event)
{
	const char *text = arena_printf(plan->arena, "-:%s/%s", event.system, event.name);
	const char *subject = arena_printf(plan->arena, "remove %s:%s", event.system, event.name);

	plan_add(plan, PHASE_DEFINE,
		 (struct step){ STEP_UNDEFINE, NULL, "dynamic_events", text, .event = event,
				subject });
}

static struct step *event_step_add(struct plan *plan, struct arming where, struct step step,
				   const char *verb)
{
	step.instance = where.instance;
	step.file = event_path(plan->arena, step.event, step.file);
	step.subject =
		arena_printf(plan->arena, "%s %s:%s", verb, step.event.system, step.event.name);
	return plan_add(plan, where.phase, step);
}

void plan_filter(struct plan *plan, struct arming where, struct event_name event,
		 const char *filter)
{
	if (filter)
		event_step_add(plan, where,
			       (struct step){ STEP_SET, .file = "filter", filter, .event = event },
			       "set the filter of");
}

void plan_record(struct plan *plan, struct event_use use)
{
	vector_push(plan->arena, &plan->recorded, use);
	plan_filter(plan, use.where, use.event, use.filter);
	plan_enable(plan, use.where, use.event, true);
}

void plan_enable(struct plan *plan, struct arming where, struct event_name event, bool on)
{
	event_step_add(plan, where,
		       (struct step){ STEP_SET, .file = "enable", on ? "1" : "0", .event = event },
		       on ? "enable" : "disable");
}

/* Keeps the event's module loaded from before a capture's first trigger until after its last. */
static void module_hold(struct plan *plan, const char *instance, struct event_name event)
{
	const char *hold = trigger_module_hold(plan->arena, event);
	const char *path = instance_path(plan->arena, instance, event_path(plan->arena, event, ""));

	if (plan->id && hold && map_add(plan->arena, &plan->held, path))
		event_step_add(
			plan, (struct arming){ instance, PHASE_ARM },
			(struct step){ STEP_TRIGGER, .file = "trigger", hold, .event = event },
			"hold the module of");
}

struct step *plan_trigger(struct plan *plan, struct arming where, struct event_name event,
			  const char *trigger, const char *filter)
{
	module_hold(plan, where.instance, event);
	if (filter)
		trigger = arena_printf(plan->arena, "%s if %s", trigger, filter);
	return event_step_add(
		plan, where,
		(struct step){ STEP_TRIGGER, .file = "trigger", trigger, .event = event },
		"add a trigger to");
}

void plan_untrigger(struct plan *plan, const char *instance, struct event_name event,
		    const char *trigger)
{
	event_step_add(plan, (struct arming){ instance, PHASE_INSTANCE },
		       (struct step){ STEP_UNTRIGGER, .file = "trigger",
				      trigger_removal(plan->arena, trigger), .event = event },
		       "remove a trigger from");
}

const struct planned_hist *plan_hist(struct plan *plan, struct event_use use, struct hist hist)
{
	struct arena *arena = plan->arena;
	const char *path =
		instance_path(arena, use.where.instance, event_path(arena, use.event, "hist"));
	const struct planned_hist *earlier = map_get(&plan->hists, path);
	const struct planned_hist *planned;
	struct step *step;

	hist.filter = use.filter;
	planned = arena_init(arena, struct planned_hist, hist, path,
			     earlier ? earlier->index + 1 : 0);
	map_put(arena, &plan->hists, path, planned);
	step = plan_trigger(plan, use.where, use.event, hist_render(arena, &hist), NULL);
	step->hist = planned;
	step->needs = hist_feature(&hist);
	return planned;
}

/*
 * set_event_notrace_pid would also hide the interrupts that land on ftctl. The scheduler's
 * events stay, as they are about other tasks too.
 */
const char *plan_without_self(const struct plan *plan, struct event_name event, const char *filter)
{
	if (!plan->own_pid || text_equal(event.system, "sched"))
		return filter;
	return filters_both(
		plan->arena, filter,
		interrupts_filter_without_task(plan->arena, arch_host(), plan->own_pid));
}

void plan_follow_tasks(struct plan *plan, enum phase phase, const char *tids)
{
	struct step step = { STEP_APPEND, plan->task_instance, "set_event_pid", tids,
			     .subject = "limit the capture to the process" };

	plan_set(plan, phase, plan->task_instance, "trace_options", "event-fork");
	plan_add(plan, phase, step);
	if (!plan->traces_functions)
		return;
	plan_set(plan, phase, plan->function_instance, "options/function-fork", "1");
	step.instance = plan->function_instance;
	step.file = "set_ftrace_pid";
	plan_add(plan, phase, step);
}

static struct error *step_check(const struct step *step, struct features *features)
{
	TRY(feature_require(features, step->needs, "that"));
	if (step->action == STEP_DEFINE)
		TRY(definition_syntax_check(step->text, features));
	if (step->hist)
		TRY(hist_limits_check(&step->hist->hist));
	if (step->synthetic)
		TRY(synthetic_limits_check(step->synthetic));
	if (step->text && step->action != STEP_APPEND && strlen(step->text) > LINE_LENGTH_MAX)
		return error_new("the line has %zu characters, and the kernel takes %d",
				 strlen(step->text), LINE_LENGTH_MAX);
	return NULL;
}

struct error *plan_check(const struct plan *plan, struct features *features)
{
	for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
		vector_each(step, &plan->steps[phase])
			TRY(error_prefix(step_check(step, features), "cannot %s", step->subject));
	return NULL;
}

const char *instance_path(struct arena *arena, const char *instance, const char *file)
{
	if (!instance)
		return file;
	if (!file)
		return arena_printf(arena, "instances/%s", instance);
	return arena_printf(arena, "instances/%s/%s", instance, file);
}

const char *event_path(struct arena *arena, struct event_name event, const char *file)
{
	return arena_printf(arena, "events/%s/%s/%s", event.system, event.name, file);
}

const char *step_path(struct arena *arena, const struct step *step)
{
	return instance_path(arena, step->instance, step->file);
}

const char *step_text(struct arena *arena, const struct step *step, int fd)
{
	if (!step->probed)
		return step->text;
	if (step->probed->by_descriptor)
		return arena_printf(arena, "%s/proc/self/fd/%d%s", step->text, fd,
				    step->text_after_file);
	return arena_printf(arena, "%s%s%s", step->text, step->probed->path, step->text_after_file);
}

const char *step_undo_text(struct arena *arena, const struct step *step)
{
	if (step->hist)
		return arena_printf(arena, "!%s", hist_render(arena, &step->hist->hist));
	if (step->action == STEP_TRIGGER)
		return trigger_removal(arena, step->text);
	if (step->action == STEP_DEFINE)
		return arena_printf(arena, "-:%s/%s", step->event.system, step->event.name);
	return NULL;
}
