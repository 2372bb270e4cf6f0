#include "command.h"
#include "ftctl/base/text.h"
#include "ftctl/tracefs/leftovers.h"
#include "ftctl/tracefs/ownership.h"

/* A running capture that traces one of these probes keeps it. */
static struct error *lasting_remove(struct session *session, struct buffer *out)
{
	struct catalog *catalog = session->context.catalog;
	struct arena *arena = session->arena;
	struct leftovers lasting = { 0 };
	definition_list definitions;
	string_list instances;
	struct error *errors = NULL;

	TRY(catalog_definitions(catalog, arena, &definitions));
	TRY(tracefs_list(session->tracefs, arena, "instances", &instances));
	vector_each(definition, &definitions) {
		struct error *use;

		if (!text_equal(definition->event.system, PLAN_GROUP) &&
		    !objtrace_owns(definition->event))
			continue;
		use = captures_use_check(session->tracefs, catalog, definition->event);
		if (!use)
			leftovers_add(arena, &lasting, definition->event);
		errors = error_join(errors, use);
	}
	vector_push(arena, &lasting.shared, NULL);
	vector_each(instance, &instances) {
		if (capture_of_name(arena, *instance))
			continue;
		if (text_after(*instance, OBJTRACE_INSTANCE_PREFIX))
			vector_push(arena, &lasting.instances, *instance);
		else
			vector_push(arena, &lasting.shared, *instance);
	}
	if (lasting.events.count)
		removal_warn(session->tracefs, session->reporter);
	errors = error_join(errors, leftovers_remove(session->tracefs, &lasting));
	vector_each(event, &lasting.events)
		if (!catalog_is_probe(catalog, *event))
			buffer_printf(out, "%s:%s\n", event->system, event->name);
	return errors;
}

static struct error *clean_run(struct session *session)
{
	auto_buffer struct buffer out = { 0 };
	struct capture_census census;
	struct error *errors = NULL;

	TRY(tracefs_require(session->tracefs, true));
	TRY(captures_find(session->tracefs, session->context.catalog, &census));
	vector_each(capture, &census.dead) {
		struct error *error = capture_remove(session->tracefs, session->context.catalog,
						     *capture, session->reporter, true);

		if (!error)
			buffer_printf(&out, "%s\n", *capture);
		errors = error_join(errors, error);
	}
	if (session->settings.cleans_all)
		errors = error_join(errors, lasting_remove(session, &out));
	return error_join(errors, session_print(session, &out));
}

const struct command command_clean = {
	.name = "clean",
	.operands = "",
	.summary = "remove what killed captures left",
	.description = "It prints the names of what it removed. Running captures, and what other "
		       "tools made, stay.\n",
	.examples = "  ftctl clean\n  ftctl clean --all\n",
	.options = "clean-all",
	.run = clean_run,
};
