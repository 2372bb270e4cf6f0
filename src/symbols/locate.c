#include "ftctl/symbols/locate.h"

#include <libgen.h>
#include <sys/stat.h>

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/loader.h"
#include "ftctl/symbols/process.h"

#define OTHERS_SHOWN 5

struct search {
	struct arena *arena;
	const char *name;
	const char *program; /* of the command; or NULL */
	struct loader_settings settings;

	file_place_list found; /* different files, of which the first is taken */
	const char *reason;    /* for a choice among libraries; NULL for any other file */
};

static bool file_exists(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool files_are_same(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other, &b) == 0 && is_same_inode(&a, &b);
}

static void path_add(struct search *search, const char *path)
{
	if (path && !vector_any(place, &search->found, files_are_same(place->path, path)))
		vector_push(search->arena, &search->found, (struct file_place){ path, path });
}

static void paths_add(struct search *search, string_list paths)
{
	vector_each(path, &paths)
		path_add(search, *path);
}

/* An absolute path with its links resolved as far as it exists, since the file may be deleted. */
static const char *path_resolve(struct arena *arena, const char *path)
{
	auto_free char *whole = realpath(path, NULL);
	auto_free char *folder = realpath(dirname(arena_strdup(arena, path)), NULL);

	if (whole)
		return arena_strdup(arena, whole);
	return folder ? arena_printf(arena, "%s%s", folder, strrchr(path, '/')) : path;
}

static struct error *process_search(struct search *search, pid_t pid)
{
	struct arena *arena = search->arena;
	const char *name = search->name;
	const char *resolved = strchr(name, '/') ? path_resolve(arena, name) : NULL;
	const char *root = arena_printf(arena, "%s/root", process_folder(arena, pid));
	const char *inside = arena_printf(arena, "%s%s", root, name);
	file_place_list files;

	TRY(process_files(arena, pid, &files));
	vector_each(file, &files) {
		if (text_equal(file->name, name) || text_equal(file->name, resolved ?: name) ||
		    text_equal(text_last_part(file->name, '/'), name))
			vector_push(arena, &search->found, *file);
	}
	if (resolved) {
		if (!search->found.count && *name == '/' && file_exists(inside))
			vector_push(arena, &search->found,
				    (struct file_place){ name, inside, root });
		return NULL;
	}
	if (search->found.count == 1)
		return NULL;
	search->found.count = 0;
	vector_each(file, &files)
		if (library_matches(file->name, name))
			vector_push(arena, &search->found, *file);
	if (search->found.count)
		search->reason = arena_printf(arena, ", which process %d has loaded", pid);
	return NULL;
}

/* Looks through `sh -c`, `env` and assignments, as far as that takes no shell. */
static void command_read(struct search *search, string_list words)
{
	const char *expanded = "";

	if (words.count == 3 && text_equal(words.items[0], "sh") &&
	    text_equal(words.items[1], "-c")) {
		words = text_split(search->arena, words.items[2], BLANKS);
		expanded = "$`'\"\\~;&|";
	}
	vector_each(word, &words) {
		size_t length = text_identifier_length(*word);

		if (strpbrk(*word, expanded))
			return;
		if (text_equal(*word, "env") || text_equal(*word, "exec"))
			continue;
		if (!length || (*word)[length] != '=') {
			search->program = file_find_program(search->arena, *word);
			return;
		}
		if (text_after(*word, "LD_LIBRARY_PATH="))
			search->settings.library_path = *word + length + 1;
		else if (text_after(*word, "LD_PRELOAD="))
			search->settings.preload = *word + length + 1;
	}
}

/* The loader prefers a copy for this CPU's level, and what level that is only it knows. */
static void variants_add(struct search *search, const char *path)
{
	struct arena *arena = search->arena;
	const char *folder =
		arena_printf(arena, "%s/glibc-hwcaps", dirname(arena_strdup(arena, path)));
	string_list levels = file_names(arena, folder);

	vector_each(level, &levels)
		paths_add(search,
			  libraries_in_folders(arena, arena_printf(arena, "%s/%s", folder, *level),
					       text_last_part(path, '/')));
}

static void command_search(struct search *search)
{
	string_list paths = { 0 };

	if (search->program)
		paths = loader_libraries(search->arena, search->program, search->settings);
	vector_each(path, &paths) {
		if (library_matches(*path, search->name)) {
			path_add(search, *path);
			variants_add(search, *path);
			search->reason =
				arena_printf(search->arena, ", which %s loads", search->program);
		}
	}
}

static const char *program_find(const struct search *search)
{
	if (file_exists(search->name))
		return search->name;
	if (search->program && text_equal(text_last_part(search->program, '/'), search->name))
		return search->program;
	return file_find_program(search->arena, search->name);
}

static void name_search(struct search *search)
{
	struct arena *arena = search->arena;
	bool is_library = strstr(search->name, ".so");

	if (is_library)
		command_search(search);
	if (!search->found.count)
		path_add(search, program_find(search));
	if (!search->found.count && !is_library)
		command_search(search);
	if (search->found.count)
		return;
	paths_add(search, libraries_in_folders(arena, search->settings.library_path, search->name));
	paths_add(search, libraries_of_system(arena, search->name));
	search->reason = "";
}

/* It goes without saying that a name means the only library that the system has of that name. */
static const char *choice_describe(const struct search *search)
{
	struct arena *arena = search->arena;
	const struct file_place *taken = search->found.items;
	string_list system = libraries_of_system(arena, search->name), others = { 0 };

	for (size_t i = 1; i < search->found.count; i++)
		vector_push(arena, &others, search->found.items[i].name);
	if (others.count)
		return arena_printf(arena, "%s is taken to be %s%s; it could also mean %s",
				    search->name, taken->name, search->reason,
				    text_join_some(arena, &others, OTHERS_SHOWN));
	if (system.count && !vector_any(path, &system, !files_are_same(*path, taken->path)))
		return NULL;
	return arena_printf(arena, "%s is %s%s", search->name, taken->name, search->reason);
}

struct error *locate_file(struct arena *arena, struct file_query query, struct located_file *file)
{
	struct search search = { arena, query.name, .settings = loader_settings_inherited() };

	command_read(&search, query.command);
	if (query.pid)
		TRY(process_search(&search, query.pid));
	if (!search.found.count && strchr(query.name, '/'))
		path_add(&search, query.name);
	if (!search.found.count)
		name_search(&search);
	if (!search.found.count)
		return error_hint(error_new("cannot find %s: it is no file here, no program on "
					    "PATH and no library that the loader knows",
					    query.name),
				  "give its path, or -p with a process that has it loaded");
	*file = (struct located_file){ *search.found.items };
	if (search.reason)
		file->note = choice_describe(&search);
	return NULL;
}
