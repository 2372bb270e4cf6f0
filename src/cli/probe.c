/* probe add, enable, disable and rm. */
#include "command.h"
#include "ftctl/base/text.h"
#include "ftctl/kernel/trigger.h"
#include "ftctl/tracefs/leftovers.h"
#include "ftctl/tracefs/ownership.h"

struct error *session_probe_add(struct session *session, const char *text)
{
	auto_buffer struct buffer names = { 0 };
	event_name_list events = { 0 };
	struct error *error;
	struct plan *plan;

	TRY(session_plan_new(session, true, &plan));
	TRY(probes_persist(&session->context, plan, text, session->settings.name,
			   session->settings.enable, &events));
	TRY(session_plan_apply(session, plan));
	if (session->settings.dry_run)
		return NULL;
	vector_each(event, &events)
		if (catalog_has_event(session->context.catalog, *event))
			buffer_printf(&names, "%s:%s\n", event->system, event->name);
	error = session_print(session, &names);
	return error ? error_hint(error, "the probe was added all the same") : NULL;
}

static struct error *add_run(struct session *session)
{
	return session_probe_add(session,
				 text_join(session->arena, &session->settings.operands, " "));
}

static struct error *events_switch(struct session *session, bool on)
{
	event_name_list events;
	struct plan *plan;

	TRY(session_plan_new(session, on, &plan));
	vector_each(operand, &session->settings.operands) {
		TRY(session_events_match(session, *operand, &events));
		vector_each(event, &events)
			plan_enable(plan, (struct arming){ plan->instance, PHASE_ARM }, *event, on);
	}
	return session_plan_apply(session, plan);
}

static struct error *enable_run(struct session *session)
{
	return events_switch(session, true);
}

static struct error *disable_run(struct session *session)
{
	return events_switch(session, false);
}

/* A removal cannot be undone, so all that could make a later one fail is checked first. */
static struct error *use_check(struct session *session, const char *instance,
			       struct event_name event)
{
	const char *own = session->settings.instance, *option = "", *where = "the top level";
	const char *name = event_name_text(session->arena, event), *state, *triggers;

	if (instance) {
		option = arena_printf(session->arena, " --instance %s", instance);
		where = arena_printf(session->arena, "the instance %s", instance);
	}
	if (error_drop(session_event_read(session, instance, event, "enable", &state)) ||
	    error_drop(session_event_read(session, instance, event, "trigger", &triggers)))
		return NULL;
	if (trigger_lines(session->arena, triggers).count)
		return error_hint(error_new("%s has a trigger in %s", name, where),
				  "remove that first: ftctl trigger rm%s %s", option, name);
	if (strchr(state, '*'))
		return error_hint(
			error_new("%s is in use in %s, by an eprobe or another event's trigger",
				  name, where),
			"see: ftctl trigger list%s", option);
	if (*state == '1' && !text_equal(instance ?: "", own ?: ""))
		return error_hint(error_new("%s is enabled in %s", name, where),
				  "if that is yours: ftctl probe disable%s %s", option, name);
	return NULL;
}

static struct error *removal_plan(struct session *session, struct plan *plan,
				  struct event_name event)
{
	const char *name = event_name_text(session->arena, event);
	string_list instances = { 0 };

	if (vector_any(step, &plan->steps[PHASE_DEFINE], event_name_equal(step->event, event)))
		return NULL;
	if (!catalog_is_probe(session->context.catalog, event))
		return error_hint(
			error_new("%s is built into the kernel, and cannot be removed", name),
			"to turn it off: ftctl probe disable %s", name);
	if (objtrace_owns(event))
		return error_hint(error_new("%s is a part of an objtrace trigger", name),
				  "find that with `ftctl trigger list`, and remove it with `ftctl "
				  "trigger rm`");
	TRY(captures_use_check(session->tracefs, session->context.catalog, event));
	TRY(use_check(session, NULL, event));
	error_drop(tracefs_list(session->tracefs, session->arena, "instances", &instances));
	vector_each(instance, &instances)
		TRY(use_check(session, *instance, event));
	plan_enable(plan, (struct arming){ plan->instance, PHASE_INSTANCE }, event, false);
	plan_undefine(plan, event);
	return NULL;
}

static struct error *rm_run(struct session *session)
{
	event_name_list events;
	struct plan *plan;

	TRY(session_plan_new(session, false, &plan));
	vector_each(operand, &session->settings.operands) {
		TRY(session_events_match(session, *operand, &events));
		vector_each(event, &events)
			TRY(removal_plan(session, plan, *event));
	}
	plan->must_complete = true;
	removal_warn(session->tracefs, session->reporter);
	return session_plan_apply(session, plan);
}

const struct command command_probe_add = {
	.name = "probe add",
	.operands = "PROBE",
	.summary = "define a probe that stays until it is removed",
	.description =
		"It prints the event's name. `ftctl trace --help` shows how a probe is written.\n",
	.examples = "  ftctl probe add --enable 'k:do_nanosleep mode if comm == \"sleep\"'\n"
		    "  ftctl probe add --name disk:submit k:submit_bio 'bio->bi_iter.bi_size'\n"
		    "  ftctl probe add 'p bio_add_page arg1=$arg1'\n",
	.options = "name enable instance dry-run " PROBE_OPTIONS,
	.least = 1,
	.most = ANY_NUMBER,
	.run = add_run,
};

const struct command command_probe_enable = {
	.name = "probe enable",
	.operands = "EVENT...",
	.summary = "record these probes or tracepoints in the trace buffer",
	.examples = "  ftctl probe enable ftctl:do_nanosleep 'sched:sched_wak*'\n",
	.options = "instance dry-run",
	.least = 1,
	.most = ANY_NUMBER,
	.run = enable_run,
};

const struct command command_probe_disable = {
	.name = "probe disable",
	.operands = "EVENT...",
	.summary = "stop recording these probes or tracepoints",
	.examples = "  ftctl probe disable 'ftctl:*'\n",
	.options = "instance dry-run",
	.least = 1,
	.most = ANY_NUMBER,
	.run = disable_run,
};

const struct command command_probe_rm = {
	.name = "probe rm",
	.operands = "EVENT...",
	.summary = "disable and remove probes",
	.description = "The kernel empties every buffer in which the probe was ever enabled: "
		       "stream first.\n",
	.examples = "  ftctl probe rm ftctl:do_nanosleep\n  ftctl probe rm 'ftctl:*'\n",
	.options = "instance dry-run",
	.least = 1,
	.most = ANY_NUMBER,
	.run = rm_run,
};
