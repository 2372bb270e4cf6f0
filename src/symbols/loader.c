#include "ftctl/symbols/loader.h"

#include <ctype.h>
#include <libgen.h>

#include "ftctl/base/file.h"
#include "ftctl/base/map.h"
#include "ftctl/base/text.h"

#define CACHE_PATH "/etc/ld.so.cache"
#define CACHE_MAGIC "glibc-ld.so.cache1.1"
#define CACHE_HEADER_SIZE 48

/* A program or a library that is loaded. */
struct object {
	const struct elf_file *elf;
	const char *origin;
	const struct object *needed_by; /* NULL for the program */
};

struct loader {
	struct arena *arena;
	struct loader_settings settings;
	VECTOR(struct object *) objects;
	struct map sonames; /* that are loaded, or were not found */
};

/* The loader passes over what is for i386 or x32, and libc.so is a script for the linker. */
static bool is_native(const char *path)
{
	auto_arena struct arena *arena = arena_new();
	struct elf_file *elf;

	return !error_drop(elf_open(arena, (struct file_place){ path, path }, &elf)) &&
	       elf->arch == arch_host();
}

bool library_matches(const char *path, const char *name)
{
	const char *file = text_last_part(path, '/');
	const char *rest = text_after(file, name);

	if (rest && !*rest)
		return true;
	if (!rest && text_after(file, "lib"))
		rest = text_after(file + 3, name);
	if (!rest || !strstr(file, ".so"))
		return false;
	return text_after(rest, ".so") ||
	       (*rest && strchr(".-", *rest) && isdigit((unsigned char)rest[1]));
}

/* An empty item means the current folder, but an empty list has no item. */
static string_list folders_split(struct arena *arena, const char *text)
{
	string_list folders = { 0 };

	for (char *rest = *text ? arena_strdup(arena, text) : NULL; rest;) {
		const char *folder = strsep(&rest, ":;");

		vector_push(arena, &folders, *folder ? folder : ".");
	}
	return folders;
}

static const char *system_folders(struct arena *arena)
{
	return arena_printf(arena, "%s:/lib64:/usr/lib64:/lib:/usr/lib",
			    arch_host()->library_folders);
}

string_list libraries_in_folders(struct arena *arena, const char *folders, const char *name)
{
	string_list list = folders_split(arena, folders), paths = { 0 };

	vector_each(folder, &list) {
		string_list files = file_names(arena, *folder);

		vector_each(file, &files) {
			const char *path = arena_printf(arena, "%s/%s", *folder, *file);

			if (library_matches(*file, name) && is_native(path))
				vector_push(arena, &paths, path);
		}
	}
	return paths;
}

/* The cache lists the newest version of each library first. */
static string_list cache_search(struct arena *arena, const char *name)
{
	string_list paths = { 0 };
	struct cursor entries;
	const char *cache;
	uint64_t count;
	size_t size;
	char *data;

	if (error_drop(file_read(arena, CACHE_PATH, &data, &size)))
		return paths;
	cache = memmem(data, size, CACHE_MAGIC, strlen(CACHE_MAGIC));
	if (!cache)
		return paths;
	size -= cache - data;
	entries = cursor_over(cache, size);
	cursor_take(&entries, strlen(CACHE_MAGIC));
	count = cursor_number(&entries, 4);
	cursor_take(&entries, CACHE_HEADER_SIZE - strlen(CACHE_MAGIC) - 4);
	while (count-- && cursor_take(&entries, 4)) {
		uint64_t key = cursor_number(&entries, 4);
		uint64_t path = cursor_number(&entries, 4);

		cursor_take(&entries, 12);
		if (key < size && path < size && library_matches(cache + key, name) &&
		    is_native(cache + path))
			vector_push(arena, &paths, cache + path);
	}
	return paths;
}

string_list libraries_of_system(struct arena *arena, const char *name)
{
	string_list paths = cache_search(arena, name);

	return paths.count ? paths : libraries_in_folders(arena, system_folders(arena), name);
}

/* Replaces $NAME and ${NAME}. */
static const char *token_expand(struct arena *arena, const char *text, const char *name,
				const char *value)
{
	const char *braced = arena_printf(arena, "{%s}", name);

	for (const char *at = text; (at = strchr(at, '$')); at++) {
		const char *rest = text_after(at + 1, braced) ?: text_after(at + 1, name);

		if (rest)
			return arena_printf(arena, "%.*s%s%s", (int)(at - text), text, value,
					    token_expand(arena, rest, name, value));
	}
	return text;
}

/* $LIB is the system's own folder, which each distribution names in its way. */
static const char *path_try(struct arena *arena, const char *path, const char *origin)
{
	string_list folders = folders_split(arena, system_folders(arena));

	path = token_expand(arena, path, "ORIGIN", origin);
	vector_each(folder, &folders) {
		const char *expanded = token_expand(arena, path, "LIB", *folder + 1);

		if (is_native(expanded))
			return expanded;
		if (expanded == path)
			break;
	}
	return NULL;
}

static const char *folders_try(struct arena *arena, const char *folders, const char *origin,
			       const char *soname)
{
	string_list list = folders_split(arena, folders);
	const char *path = NULL;

	for (size_t i = 0; i < list.count && !path; i++)
		path = path_try(arena, arena_printf(arena, "%s/%s", list.items[i], soname), origin);
	return path;
}

static const char *dynamic_folders(const struct object *object, int64_t tag)
{
	string_list lists = elf_dynamic_strings(object->elf, tag);

	return text_join(object->elf->arena, &lists, ":");
}

static const char *system_try(struct arena *arena, const char *soname)
{
	string_list cached = cache_search(arena, soname);

	vector_each(path, &cached)
		if (text_equal(text_last_part(*path, '/'), soname))
			return *path;
	return folders_try(arena, system_folders(arena), "", soname);
}

static const char *needed_find(struct arena *arena, const struct object *object,
			       const char *library_path, const char *soname)
{
	const char *runpath = dynamic_folders(object, DT_RUNPATH), *path = NULL;
	const struct object *program = object;

	if (strchr(soname, '/'))
		return path_try(arena, soname, object->origin);
	for (const struct object *user = object; user; user = user->needed_by) {
		program = user;
		if (!path && !*runpath && !*dynamic_folders(user, DT_RUNPATH))
			path = folders_try(arena, dynamic_folders(user, DT_RPATH), user->origin,
					   soname);
	}
	if (!path)
		path = folders_try(arena, library_path, program->origin, soname);
	if (!path)
		path = folders_try(arena, runpath, object->origin, soname);
	return path ?: system_try(arena, soname);
}

/* A program's origin is where its file really is. */
static const char *origin_resolve(struct arena *arena, const char *program)
{
	auto_free char *real = realpath(program, NULL);

	return dirname(arena_strdup(arena, real ?: program));
}

struct loader_settings loader_settings_inherited(void)
{
	return (struct loader_settings){ getenv("LD_LIBRARY_PATH") ?: "",
					 getenv("LD_PRELOAD") ?: "" };
}

const char *loader_needed(const struct elf_file *elf, const char *soname)
{
	struct object object = { elf, origin_resolve(elf->arena, elf->place.name) };

	return needed_find(elf->arena, &object, loader_settings_inherited().library_path, soname);
}

static void object_add(struct loader *loader, const char *path, const char *origin,
		       const struct object *needed_by)
{
	struct arena *arena = loader->arena;
	struct elf_file *elf;
	string_list sonames;

	if (error_drop(elf_open(arena, (struct file_place){ path, path }, &elf)))
		return;
	sonames = elf_dynamic_strings(elf, DT_SONAME);
	vector_each(soname, &sonames)
		map_add(arena, &loader->sonames, *soname);
	vector_push(arena, &loader->objects,
		    arena_init(arena, struct object, elf, origin, needed_by));
}

static void needed_load(struct loader *loader, const struct object *object,
			const string_list *sonames)
{
	struct arena *arena = loader->arena;

	vector_each(soname, sonames) {
		const char *path = NULL;

		if (map_add(arena, &loader->sonames, *soname))
			path = needed_find(arena, object, loader->settings.library_path, *soname);
		if (path)
			object_add(loader, path, dirname(arena_strdup(arena, path)), object);
	}
}

string_list loader_libraries(struct arena *arena, const char *program,
			     struct loader_settings settings)
{
	auto_arena struct arena *scratch = arena_new();
	struct loader loader = { scratch, settings };
	string_list preloaded = text_split(scratch, settings.preload, ": "), paths = { 0 };

	object_add(&loader, program, origin_resolve(scratch, program), NULL);
	for (size_t i = 0; i < loader.objects.count; i++) {
		const struct object *object = loader.objects.items[i];
		string_list needed = elf_dynamic_strings(object->elf, DT_NEEDED);

		if (i)
			vector_push(arena, &paths, arena_strdup(arena, object->elf->place.path));
		else
			needed_load(&loader, object, &preloaded);
		needed_load(&loader, object, &needed);
	}
	return paths;
}
