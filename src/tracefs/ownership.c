#include "ftctl/tracefs/ownership.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "ftctl/base/text.h"
#include "ftctl/plan/trigger.h"

#define CAPTURE_NAME_LENGTH (sizeof(PLAN_GROUP "_") - 1 + PLAN_ID_LENGTH)

static struct error *folder_lock(const struct tracefs *tracefs, const char *path, int how, int *fd)
{
	TRY(tracefs_open(tracefs, path, O_RDONLY | O_DIRECTORY, fd));
	return TEMP_FAILURE_RETRY(flock(*fd, how)) == 0 ? NULL
							: error_errno("cannot lock %s", path);
}

/* The lock on the parent keeps a census from seeing the instance before it is locked. */
struct error *capture_instance_make(const struct tracefs *tracefs, struct arena *arena,
				    const char *instance)
{
	const char *path = instance_path(arena, instance, NULL);
	auto_close int parent = -1;
	struct error *error;
	int fd = -1;

	TRY(folder_lock(tracefs, "instances", LOCK_SH, &parent));
	TRY(tracefs_mkdir(tracefs, path));
	error = folder_lock(tracefs, path, LOCK_EX, &fd);
	arena_defer_close(arena, fd);
	return error ? error_join(error, tracefs_rmdir(tracefs, path)) : NULL;
}

struct error *top_level_lock(const struct tracefs *tracefs, struct arena *arena)
{
	int fd = -1;
	struct error *error = folder_lock(tracefs, "options", LOCK_EX | LOCK_NB, &fd);

	arena_defer_close(arena, fd);
	if (!error || error->code != EWOULDBLOCK)
		return error;
	error_free(error);
	return error_new("another capture is drawing a call graph");
}

const char *capture_of_name(struct arena *arena, const char *name)
{
	const char *id = text_after(name, PLAN_GROUP "_");

	if (!id || strspn(id, "0123456789abcdef") != PLAN_ID_LENGTH ||
	    (id[PLAN_ID_LENGTH] && id[PLAN_ID_LENGTH] != '_'))
		return NULL;
	return arena_strndup(arena, name, CAPTURE_NAME_LENGTH);
}

const char *capture_of_event(struct arena *arena, struct event_name event)
{
	return capture_of_name(arena,
			       text_equal(event.system, "synthetic") ? event.name : event.system);
}

/* A capture that is taking itself down has lost its instance, and counts as dead. */
static struct error *census_add(const struct tracefs *tracefs, struct arena *arena,
				const char *capture, struct capture_census *census)
{
	auto_close int fd = -1;
	struct error *error;
	bool is_running;

	if (!capture || text_listed(&census->running, capture) ||
	    text_listed(&census->dead, capture))
		return NULL;
	error = folder_lock(tracefs, instance_path(arena, capture, NULL), LOCK_EX | LOCK_NB, &fd);
	is_running = error && error->code == EWOULDBLOCK;
	if (error && !is_running && error->code != ENOENT)
		return error;
	error_free(error);
	vector_push(arena, is_running ? &census->running : &census->dead, capture);
	return NULL;
}

struct error *captures_find(const struct tracefs *tracefs, struct catalog *catalog,
			    struct capture_census *census)
{
	struct arena *arena = catalog->arena;
	auto_close int parent = -1;
	definition_list definitions;
	string_list instances;

	*census = (struct capture_census){ 0 };
	TRY(folder_lock(tracefs, "instances", LOCK_EX, &parent));
	TRY(tracefs_list(tracefs, arena, "instances", &instances));
	TRY(catalog_definitions(catalog, arena, &definitions));
	vector_each(instance, &instances)
		TRY(census_add(tracefs, arena, capture_of_name(arena, *instance), census));
	vector_each(definition, &definitions)
		TRY(census_add(tracefs, arena, capture_of_event(arena, definition->event), census));
	return NULL;
}

/* set_event lists every event that has a trigger. Returns how many triggers it found. */
static size_t triggers_remove(const struct tracefs *tracefs, const char *instance)
{
	auto_arena struct arena *arena = arena_new();
	char *events = NULL, *text;
	size_t count = 0;

	error_drop(
		tracefs_read(tracefs, arena, instance_path(arena, instance, "set_event"), &events));
	for (char *name; (name = strsep(&events, "\n"));) {
		const char *system = strsep(&name, ":"), *path;
		string_list lines;

		path = instance_path(
			arena, instance,
			event_path(arena, (struct event_name){ system, name ?: "" }, "trigger"));
		if (!name || error_drop(tracefs_read(tracefs, arena, path, &text)))
			continue;
		lines = trigger_lines(arena, text);
		count += lines.count;
		for (size_t i = lines.count; i-- > 0;)
			error_drop(tracefs_write(tracefs, path,
						 trigger_removal(arena, lines.items[i])));
	}
	return count;
}

/* A hist cannot go while another uses its variables, so it takes passes, for as long as they help.
 */
static struct error *instance_remove(const struct tracefs *tracefs, struct arena *arena,
				     const char *instance)
{
	for (size_t before = SIZE_MAX, count;
	     (count = triggers_remove(tracefs, instance)) && count < before;)
		before = count;
	return tracefs_rmdir(tracefs, instance_path(arena, instance, NULL));
}

static struct error *unless_gone(struct error *error)
{
	if (!error || error->code != ENOENT)
		return error;
	error_free(error);
	return NULL;
}

static struct error *loans_return(const struct tracefs *tracefs, struct arena *arena,
				  const char *note)
{
	loan_list loans = loans_from_note(arena, note);

	for (size_t i = loans.count; i-- > 0;)
		TRY(tracefs_restore(tracefs, loans.items[i].file, loans.items[i].was));
	return NULL;
}

struct error *capture_remove(const struct tracefs *tracefs, struct catalog *catalog,
			     const char *capture)
{
	struct arena *arena = catalog->arena;
	struct event_name last = { "", "" };
	definition_list definitions;
	struct error *errors = NULL;
	string_list instances;

	TRY(tracefs_list(tracefs, arena, "instances", &instances));
	TRY(catalog_definitions(catalog, arena, &definitions));
	vector_each(instance, &instances)
		if (text_equal(capture_of_name(arena, *instance) ?: "", capture))
			errors = error_join(
				errors, unless_gone(instance_remove(tracefs, arena, *instance)));
	for (size_t i = definitions.count; i-- > 0;) {
		struct event_name event = definitions.items[i].event;

		if (!text_equal(capture_of_event(arena, event) ?: "", capture) ||
		    event_name_equal(event, last))
			continue;
		last = event;
		if (text_equal(event.name, arena_printf(arena, "%s_" LOAN_EVENT_STEM, capture)))
			errors = error_join(
				errors, loans_return(tracefs, arena, definitions.items[i].body));
		errors = error_join(
			errors, unless_gone(tracefs_write(
					tracefs, "dynamic_events",
					arena_printf(arena, "-:%s/%s", event.system, event.name))));
	}
	return errors;
}
