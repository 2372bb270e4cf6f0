/* What the commands that leave state in tracefs, or read it, have in common. */
#include "command.h"
#include "ftctl/base/exhaustion.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/tracefs/journal.h"
#include "ftctl/tracefs/kernel_switches.h"

/* Far more than applying a plan and taking it back need. No guardian would do the latter. */
#define APPLYING_BYTES (8 << 20)
#define GOING_ON "\nA removal cannot be taken back, so it goes on.\n"

struct error *session_instance_require(struct session *session)
{
	const char *instance = session->settings.instance;

	TRY(tracefs_require(session->tracefs, false));
	if (instance &&
	    !tracefs_has(session->tracefs, instance_path(session->arena, instance, NULL)))
		return error_new("there is no instance %s", instance);
	return NULL;
}

struct error *session_plan_new(struct session *session, bool creates, struct plan **plan)
{
	const char *instance = session->settings.instance;

	*plan = plan_new(session->arena, instance);
	if (!session->settings.dry_run)
		TRY(tracefs_require(session->tracefs, true));
	if (!instance ||
	    tracefs_has(session->tracefs, instance_path(session->arena, instance, NULL)))
		return NULL;
	if (!creates)
		return session_instance_require(session);
	if (text_after(instance, PLAN_GROUP "_"))
		return error_new("instances that start with " PLAN_GROUP
				 "_ belong to captures: choose another name");
	plan_add(*plan, PHASE_INSTANCE,
		 (struct step){ STEP_MKDIR, instance, .subject = "create the instance" });
	return NULL;
}

struct error *session_plan_apply(struct session *session, const struct plan *plan)
{
	auto_buffer struct buffer script = { 0 };
	struct error *error;

	TRY(plan_check(plan, session->context.features));
	if (session->settings.dry_run) {
		TRY(plan_print_shell(plan, session->tracefs->root, &script));
		return session_print(session, &script);
	}
	TRY(kernel_switches_check(session->tracefs, plan));
	exhaustion_forestall(APPLYING_BYTES);
	interrupt_catch();
	interrupt_answer_set(plan->must_complete ? GOING_ON : "\nStopping.\n");
	error = plan_apply(session->tracefs, plan, session->reporter);
	if (error && error->kind == ERROR_CANCELLED && !error->next) {
		error_free(error);
		return error_new("interrupted; nothing was changed");
	}
	return error;
}

struct error *session_events_match(struct session *session, const char *text,
				   event_name_list *events)
{
	struct event_name pattern;

	TRY(event_name_parse(session->arena, prefix_event_name(session->arena, text), &pattern));
	TRY(catalog_match(session->context.catalog, pattern, events));
	if (events->count > 1 && !text_is_glob(text))
		return error_hint(error_new("several groups have an event %s", pattern.name),
				  "name one, such as %s:%s", events->items->system,
				  events->items->name);
	return NULL;
}

struct error *session_event_read(struct session *session, const char *instance,
				 struct event_name event, const char *file, const char **text)
{
	struct arena *arena = session->arena;
	const char *path = instance_path(arena, instance, event_path(arena, event, file));
	char *contents;

	TRY(tracefs_read(session->tracefs, arena, path, &contents));
	*text = text_trim(arena, contents);
	return NULL;
}
