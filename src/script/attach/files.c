#include "files.h"

#include <glob.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/loader.h"

struct matcher {
	struct probe_context *context;
	struct arena *arena;
	struct map seen; /* by device and inode */
	string_list names;
};

bool file_is_pattern(const char *name)
{
	return text_is_glob(name) && access(name, F_OK) != 0;
}

/* What is no program for this machine is left out. Each is closed again: there may be thousands. */
static void place_add(struct matcher *matcher, struct file_place place)
{
	const char *identity = file_identity(matcher->arena, place.path);
	auto_arena struct arena *arena = arena_new();
	struct elf_file *elf;

	if (!identity || !map_add(matcher->arena, &matcher->seen, identity) ||
	    error_drop(elf_open(arena, place, &elf)) || elf->arch != arch_host())
		return;
	/* The name of a deleted file, or of a container's, means another here. */
	if (!text_equal(file_identity(arena, place.name) ?: "", identity))
		place.name = place.path;
	vector_push(matcher->arena, &matcher->names, place.name);
}

static void path_add(struct matcher *matcher, const char *path)
{
	path = arena_strdup(matcher->arena, path);
	place_add(matcher, (struct file_place){ path, path });
}

static void glob_add(struct matcher *matcher, const char *pattern)
{
	glob_t paths = { 0 };

	if (glob(pattern, 0, NULL, &paths) == 0)
		for (size_t i = 0; i < paths.gl_pathc; i++)
			path_add(matcher, paths.gl_pathv[i]);
	globfree(&paths);
}

static void command_add(struct matcher *matcher)
{
	const char *program = file_find_program(matcher->arena, *matcher->context->command.items);
	string_list libraries;

	if (!program)
		return;
	path_add(matcher, program);
	libraries = loader_libraries(matcher->arena, program, loader_settings_inherited());
	vector_each(library, &libraries)
		path_add(matcher, *library);
}

/* A process may end meanwhile, and a kernel thread has no files. */
static void processes_add(struct matcher *matcher)
{
	int_list pids = all_processes(matcher->arena);

	vector_each(pid, &pids) {
		file_place_list places;

		if (*pid == getpid() || error_drop(process_files(matcher->arena, *pid, &places)))
			continue;
		vector_each(place, &places)
			place_add(matcher, *place);
	}
}

static struct error *chosen_processes_add(struct matcher *matcher, const char *pattern)
{
	file_place_list places;

	TRY(context_process_files(matcher->context, &places));
	vector_each(place, &places)
		if (text_matches(pattern, text_last_part(place->name, '/')))
			place_add(matcher, *place);
	return NULL;
}

static void others_add(struct matcher *matcher, const char *pattern, bool prefers_command)
{
	const struct probe_context *context = matcher->context;
	string_list folders = text_split(matcher->arena, getenv("PATH") ?: "", ":");

	if (!text_equal(pattern, "*")) {
		vector_each(folder, &folders)
			glob_add(matcher, arena_printf(matcher->arena, "%s/%s", *folder, pattern));
		return;
	}
	if (context->command.count)
		command_add(matcher);
	if (!context->command.count || !prefers_command)
		processes_add(matcher);
}

struct error *files_match(struct probe_context *context, const char *pattern, bool prefers_command,
			  string_list *names)
{
	struct matcher matcher = { context, context->arena };
	struct error *error;

	if (strchr(pattern, '/'))
		glob_add(&matcher, pattern);
	else if (context->pids.count)
		TRY(chosen_processes_add(&matcher, pattern));
	else
		others_add(&matcher, pattern, prefers_command);
	*names = matcher.names;
	if (names->count)
		return NULL;
	error = error_new("no program or library matches %s", pattern);
	error->code = ENOENT;
	if (!strchr(pattern, '/'))
		error_hint(error, "without a slash, it is matched against the %s",
			   context->pids.count ? "files of the processes" : "programs on PATH");
	return error;
}
