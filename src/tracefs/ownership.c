/*
 * Tracefs does not say who made an instance or a probe, and a pid would not do: it is used again,
 * and differs between namespaces. So a capture's name is a place in tracing_on, and locks there say
 * what its state is. With the id 0001002a:
 *
 *   byte 0x20054    2 * id       locked by ftctl_0001002a for as long as it runs
 *   byte 0x20055    2 * id + 1   locked by whoever removes it after its death
 *
 * A name in instances/ or dynamic_events whose first byte is free, and whose instance has no
 * flock() either, is that of a dead capture. Nothing is ever written through these descriptors.
 */
#include "ftctl/tracefs/ownership.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/plan/plan.h"

#define CAPTURE_PREFIX PLAN_GROUP "_"
#define LOCKED_FILE "tracing_on"

/* Each capture has these bytes of the file. Other releases test them: never move them. */
enum byte {
	BYTE_RUNNING,
	BYTE_REMOVAL,
	BYTE_COUNT
};

const char *capture_of_name(struct arena *arena, const char *name)
{
	const char *id = text_after(name, CAPTURE_PREFIX);

	if (!id || strspn(id, "0123456789abcdef") != PLAN_ID_LENGTH ||
	    (id[PLAN_ID_LENGTH] && id[PLAN_ID_LENGTH] != '_'))
		return NULL;
	return arena_strndup(arena, name, id + PLAN_ID_LENGTH - name);
}

const char *capture_of_event(struct arena *arena, struct event_name event)
{
	if (text_equal(event.system, SYNTHETIC_SYSTEM))
		return capture_of_name(arena, event.name);
	return capture_of_name(arena, event.system);
}

static struct flock byte_of(const char *capture, enum byte byte, short type)
{
	const char *id = text_after(capture, CAPTURE_PREFIX);

	assert(id);
	return (struct flock){ type, SEEK_SET, strtoll(id, NULL, 16) * BYTE_COUNT + byte, 1 };
}

/* `command` is one of fcntl()'s. Like F_OFD_SETLK, F_OFD_GETLK fails with EAGAIN if it is held. */
static struct error *byte_lock(const struct tracefs *tracefs, struct arena *arena, int command,
			       struct flock byte)
{
	int fd;

	TRY(tracefs_open(tracefs, LOCKED_FILE, byte.l_type == F_WRLCK ? O_WRONLY : O_RDONLY, &fd));
	arena_defer_close(arena, fd);
	errno = EAGAIN;
	if (fcntl(fd, command, &byte) != 0 || (command == F_OFD_GETLK && byte.l_type != F_UNLCK))
		return error_errno("cannot lock %s/" LOCKED_FILE, tracefs->root);
	return NULL;
}

struct error *capture_claim(const struct tracefs *tracefs, struct arena *arena, const char *capture)
{
	return byte_lock(tracefs, arena, F_OFD_SETLK, byte_of(capture, BYTE_RUNNING, F_WRLCK));
}

struct error *capture_removal_lock(const struct tracefs *tracefs, struct arena *arena,
				   const char *capture, bool waits)
{
	return byte_lock(tracefs, arena, waits ? F_OFD_SETLKW : F_OFD_SETLK,
			 byte_of(capture, BYTE_REMOVAL, F_WRLCK));
}

struct error *capture_await_end(const struct tracefs *tracefs, const char *capture)
{
	auto_arena struct arena *arena = arena_new();

	return byte_lock(tracefs, arena, F_OFD_SETLKW, byte_of(capture, BYTE_RUNNING, F_RDLCK));
}

static struct error *folder_lock(const struct tracefs *tracefs, struct arena *arena,
				 const char *path, int how)
{
	int fd;

	TRY(tracefs_open(tracefs, path, O_RDONLY | O_DIRECTORY, &fd));
	arena_defer_close(arena, fd);
	if (TEMP_FAILURE_RETRY(flock(fd, how)) != 0)
		return error_errno("cannot lock %s", path);
	return NULL;
}

struct error *capture_instance_make(const struct tracefs *tracefs, struct arena *arena,
				    const char *instance)
{
	const char *path = instance_path(arena, instance, NULL);
	struct error *error;

	/* The name is claimed, so only the capture's own self-test can have made it. */
	TRY(error_unless(EEXIST, tracefs_mkdir(tracefs, path)));
	error = folder_lock(tracefs, arena, path, LOCK_EX);
	return error ? error_join(error, tracefs_rmdir(tracefs, path)) : NULL;
}

struct error *top_level_lock(const struct tracefs *tracefs, struct arena *arena)
{
	struct error *error = folder_lock(tracefs, arena, "options", LOCK_EX | LOCK_NB);

	if (error && error->code == EAGAIN)
		return error_prefix(error, "another capture is drawing a call graph");
	return error;
}

static struct error *running_test(const struct tracefs *tracefs, const char *capture,
				  bool *is_running)
{
	auto_arena struct arena *arena = arena_new();
	const char *folder = instance_path(arena, capture, NULL);
	struct error *error =
		byte_lock(tracefs, arena, F_OFD_GETLK, byte_of(capture, BYTE_RUNNING, F_RDLCK));

	if (!error)
		error = error_unless(ENOENT,
				     folder_lock(tracefs, arena, folder, LOCK_SH | LOCK_NB));
	*is_running = error && error->code == EAGAIN;
	return error_unless(EAGAIN, error);
}

static struct error *names_find(const struct tracefs *tracefs, struct catalog *catalog,
				string_list *names)
{
	struct arena *arena = catalog->arena;
	definition_list definitions;
	string_list instances;

	*names = (string_list){ 0 };
	TRY(tracefs_list(tracefs, arena, "instances", &instances));
	TRY(catalog_definitions(catalog, arena, &definitions));
	vector_each(instance, &instances)
		strings_add_once(arena, names, capture_of_name(arena, *instance));
	vector_each(definition, &definitions)
		strings_add_once(arena, names, capture_of_event(arena, definition->event));
	return NULL;
}

struct error *captures_find(const struct tracefs *tracefs, struct catalog *catalog,
			    struct capture_census *census)
{
	string_list names, ended = { 0 };
	bool is_running;

	*census = (struct capture_census){ 0 };
	TRY(names_find(tracefs, catalog, &names));
	vector_each(name, &names) {
		TRY(running_test(tracefs, *name, &is_running));
		vector_push(catalog->arena, is_running ? &census->running : &ended, *name);
	}
	/* One may have ended in good order since its name was seen. */
	if (ended.count)
		TRY(names_find(tracefs, catalog, &names));
	vector_each(name, &ended)
		if (text_listed(&names, *name))
			vector_push(catalog->arena, &census->dead, *name);
	return NULL;
}

/* The lock on its folder shows its process: "1: FLOCK ADVISORY WRITE PID DEVICE:INODE 0 EOF". */
static const char *capture_describe(const struct tracefs *tracefs, struct arena *arena,
				    const char *capture)
{
	char *locks = file_peek(arena, "/proc/locks");
	struct stat folder;
	const char *place;

	if (stat(arena_printf(arena, "%s/instances/%s", tracefs->root, capture), &folder) != 0)
		return capture;
	place = arena_printf(arena, " %02x:%02x:%ju ", major(folder.st_dev), minor(folder.st_dev),
			     (uintmax_t)folder.st_ino);
	for (char *line; (line = strsep(&locks, "\n"));)
		if (strstr(line, place) && number_after(line, "WRITE "))
			return arena_printf(arena, "%s (pid %d)", capture,
					    (int)number_after(line, "WRITE "));
	return capture;
}

struct error *captures_use_check(const struct tracefs *tracefs, struct catalog *catalog,
				 struct event_name event)
{
	auto_arena struct arena *arena = arena_new();
	const char *place = arena_printf(arena, "%s.%s ", event.system, event.name);
	const char *enable = event_path(arena, event, "enable");
	string_list instances = { 0 }, users = { 0 };
	definition_list definitions;

	error_drop(tracefs_list(tracefs, arena, "instances", &instances));
	TRY(catalog_definitions(catalog, arena, &definitions));
	vector_each(instance, &instances)
		if (strpbrk(tracefs_peek(tracefs, arena, *instance, enable), "1*"))
			strings_add_once(arena, &users, capture_of_name(arena, *instance));
	vector_each(definition, &definitions)
		if (*definition->head == 'e' &&
		    text_after(arena_printf(arena, "%s ", definition->body), place))
			strings_add_once(arena, &users, capture_of_event(arena, definition->event));
	if (!users.count)
		return NULL;
	vector_each(user, &users)
		*user = capture_describe(tracefs, arena, *user);
	return error_hint(error_new("%s:%s is in use by the capture%s %s", event.system, event.name,
				    text_plural(users.count), text_join(arena, &users, ", ")),
			  "end that first; `ftctl clean` removes one that was killed");
}
