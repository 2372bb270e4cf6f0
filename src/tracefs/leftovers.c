/*
 * A killed capture leaves no journal, so what to undo is read from tracefs, where all that it made
 * has its name. The order is the kernel's: an event cannot go while it is enabled or a trigger
 * names it, nor a hist while another uses its variables. For the dead capture ftctl_ID:
 *
 *   read instances/ftctl_ID/set_event     ftctl_ID:vfs_read_ID
 *   read that event's trigger             hist:keys=count:...
 *   write !hist:keys=count:... there, and 0 to its enable; again, while that removes triggers
 *   rmdir instances/ftctl_ID
 *   put back what it borrowed of the top level: see borrowed.c
 *   write -:ftctl_ID/vfs_read_ID to dynamic_events, the newest definition first
 */
#include "ftctl/tracefs/leftovers.h"

#include "borrowed.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/kernel/trigger.h"
#include "ftctl/tracefs/ownership.h"
#include "ftctl/tracefs/rings.h"
#include "triggers.h"

/* A process that is killed lets go of its lock a moment before its other files. */
#define REMOVAL_TRIES 4
#define REMOVAL_WAIT_NS (300 * NS_PER_MS)

void leftovers_add(struct arena *arena, struct leftovers *leftovers, struct event_name event)
{
	if (!vector_any(known, &leftovers->events, event_name_equal(*known, event)))
		vector_push(arena, &leftovers->events, event);
}

/* `text` is an event's "SYSTEM:NAME", or a trigger, which may act on one: "KIND:SYSTEM:NAME". */
static bool names_any(struct arena *arena, const char *text, const event_name_list *events)
{
	string_list words = text_split(arena, text, ": ");

	for (size_t i = 0; i + 1 < words.count && i < 2; i++)
		vector_each(event, events)
			if (event_name_equal(*event, (struct event_name){ words.items[i],
									  words.items[i + 1] }))
				return true;
	return false;
}

/*
 * One pass over the events that are enabled or have a trigger. It takes what concerns `only`, or
 * for NULL everything, and returns how many such triggers it found.
 */
static size_t uses_remove(const struct tracefs *tracefs, const char *instance,
			  const event_name_list *only)
{
	auto_arena struct arena *arena = arena_new();
	char *armed = tracefs_peek(tracefs, arena, instance, "set_event"), *text;
	size_t count = 0;

	for (char *name; (name = strsep(&armed, "\n"));) {
		bool is_ours = !only || names_any(arena, name, only);
		const char *system = strsep(&name, ":"), *folder, *path;
		string_list lines;

		if (!name)
			continue;
		folder = event_path(arena, (struct event_name){ system, name }, "");
		folder = instance_path(arena, instance, folder);
		path = arena_printf(arena, "%strigger", folder);
		if (error_drop(tracefs_read(tracefs, arena, path, &text)))
			continue;
		lines = trigger_lines(arena, text);
		for (size_t i = lines.count; i-- > 0;) {
			if (!is_ours && !names_any(arena, lines.items[i], only))
				continue;
			count++;
			/* A capture holds a module for as long as any other trigger stays. */
			if (!only && lines.count > 1 && trigger_is_module_hold(lines.items[i]))
				continue;
			error_drop(trigger_remove(tracefs, path,
						  trigger_removal(arena, lines.items[i])));
		}
		if (is_ours)
			error_drop(tracefs_write(tracefs, arena_printf(arena, "%senable", folder),
						 "0"));
	}
	return count;
}

/* A hist cannot go while another uses its variables, so it takes passes, as long as they help. */
static void instance_disarm(const struct tracefs *tracefs, const char *instance,
			    const event_name_list *only)
{
	for (size_t before = SIZE_MAX, count;
	     (count = uses_remove(tracefs, instance, only)) && count < before;)
		before = count;
}

static struct error *instances_remove(const struct tracefs *tracefs,
				      const struct leftovers *leftovers)
{
	auto_arena struct arena *arena = arena_new();
	struct error *errors = NULL;

	vector_each(instance, &leftovers->shared)
		instance_disarm(tracefs, *instance, &leftovers->events);
	vector_each(instance, &leftovers->instances) {
		const char *path = instance_path(arena, *instance, NULL);

		instance_disarm(tracefs, *instance, NULL);
		errors = error_join(errors, error_unless(ENOENT, tracefs_rmdir(tracefs, path)));
	}
	return errors;
}

static struct error *events_remove(const struct tracefs *tracefs, const event_name_list *events)
{
	auto_arena struct arena *arena = arena_new();
	struct error *first = NULL;
	size_t others = 0;

	for (size_t i = events->count; i-- > 0;) {
		struct event_name event = events->items[i];
		const char *line = arena_printf(arena, "-:%s/%s", event.system, event.name);
		struct error *error =
			error_unless(ENOENT, tracefs_write(tracefs, "dynamic_events", line));

		if (first)
			others += error_drop(error);
		else
			first = error_prefix(error, "%s:%s stays", event.system, event.name);
	}
	if (others)
		return error_join(first, error_new("and so do %zu more", others));
	return first;
}

struct error *leftovers_remove(const struct tracefs *tracefs, const struct leftovers *leftovers)
{
	struct error *errors = instances_remove(tracefs, leftovers);

	return error_join(errors, events_remove(tracefs, &leftovers->events));
}

static void buffer_warn(const struct tracefs *tracefs, const char *instance,
			struct reporter *reporter)
{
	uint64_t entries = buffer_entries(tracefs, instance);

	if (entries)
		report_note(reporter,
			    "the %s%s holds %" PRIu64
			    " unread event%s, and the kernel empties it when an event that was "
			    "ever enabled there is removed",
			    instance ? "buffer of the instance " : "top-level buffer",
			    instance ?: "", entries, text_plural(entries));
}

void removal_warn(const struct tracefs *tracefs, struct reporter *reporter)
{
	auto_arena struct arena *arena = arena_new();
	string_list instances = { 0 };

	buffer_warn(tracefs, NULL, reporter);
	error_drop(tracefs_list(tracefs, arena, "instances", &instances));
	vector_each(instance, &instances)
		if (!capture_of_name(arena, *instance))
			buffer_warn(tracefs, *instance, reporter);
}

static struct error *capture_remove_once(const struct tracefs *tracefs, struct catalog *catalog,
					 const char *capture, struct reporter *reporter, bool warns)
{
	auto_arena struct arena *arena = arena_new();
	struct leftovers leftovers = { 0 };
	definition_list definitions;
	struct error *errors;
	string_list instances;

	TRY(tracefs_list(tracefs, arena, "instances", &instances));
	TRY(catalog_definitions(catalog, arena, &definitions));
	vector_each(instance, &instances)
		if (text_equal(capture_of_name(arena, *instance) ?: "", capture))
			vector_push(arena, &leftovers.instances, *instance);
	errors = instances_remove(tracefs, &leftovers);
	vector_each(definition, &definitions) {
		struct error *error = NULL;

		if (borrow_note_is(definition->event, capture))
			error = borrowed_return(tracefs, definition->body, reporter);
		/* The note stays for as long as a setting is not back. */
		if (!error && text_equal(capture_of_event(arena, definition->event) ?: "", capture))
			leftovers_add(arena, &leftovers, definition->event);
		errors = error_join(errors, error);
	}
	if (warns && leftovers.events.count)
		buffer_warn(tracefs, NULL, reporter);
	return error_join(errors, events_remove(tracefs, &leftovers.events));
}

struct error *capture_remove(const struct tracefs *tracefs, struct catalog *catalog,
			     const char *capture, struct reporter *reporter, bool waits)
{
	auto_arena struct arena *arena = arena_new();
	struct error *error;

	TRY(capture_removal_lock(tracefs, arena, capture, waits));
	if (!waits)
		report_note(reporter, "removing what the dead capture %s left", capture);
	error = capture_remove_once(tracefs, catalog, capture, reporter, true);
	for (int tries = 1; error && waits && tries < REMOVAL_TRIES; tries++) {
		error_free(error);
		clock_sleep_ns(REMOVAL_WAIT_NS);
		error = capture_remove_once(tracefs, catalog, capture, reporter, false);
	}
	return error_prefix(error, "cannot remove all of %s", capture);
}
