#include "ftctl/symbols/locate.h"

#include <ctype.h>
#include <libgen.h>
#include <sys/stat.h>

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/process.h"

#define CACHE_PATH "/etc/ld.so.cache"
#define CACHE_MAGIC "glibc-ld.so.cache1.1"
#define CACHE_HEADER_SIZE 48
#define CACHE_64_BIT_FLAGS 0xff00

static bool file_exists(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* "libc" and "c" mean libc.so.6 and libc-2.28.so, but not libcrypt.so.1. */
static bool library_matches(const char *path, const char *name)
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

static const char *folders_search(struct arena *arena, const char *folders, const char *name)
{
	string_list list = text_split(arena, folders, ":");

	vector_each(folder, &list) {
		string_list files = file_names(arena, *folder);

		vector_each(file, &files)
			if (library_matches(*file, name))
				return arena_printf(arena, "%s/%s", *folder, *file);
	}
	return NULL;
}

/* The loader's cache lists the newest version of each library first. */
static const char *cache_search(struct arena *arena, const char *name)
{
	struct cursor entries;
	const char *cache;
	uint64_t count;
	size_t size;
	char *data;

	if (error_drop(file_read(arena, CACHE_PATH, &data, &size)))
		return NULL;
	cache = memmem(data, size, CACHE_MAGIC, strlen(CACHE_MAGIC));
	if (!cache)
		return NULL;
	size -= cache - data;
	entries = cursor_over(cache, size);
	cursor_take(&entries, strlen(CACHE_MAGIC));
	count = cursor_number(&entries, 4);
	cursor_take(&entries, CACHE_HEADER_SIZE - strlen(CACHE_MAGIC) - 4);
	while (count-- && !entries.failed) {
		uint64_t flags = cursor_number(&entries, 4);
		uint64_t key = cursor_number(&entries, 4);
		uint64_t path = cursor_number(&entries, 4);

		cursor_take(&entries, 12);
		if ((flags & CACHE_64_BIT_FLAGS) && key < size && path < size &&
		    library_matches(cache + key, name))
			return cache + path;
	}
	return NULL;
}

static const char *library_search(struct arena *arena, const char *name)
{
	const char *path = folders_search(arena, getenv("LD_LIBRARY_PATH") ?: "", name);

	if (!path)
		path = cache_search(arena, name);
	if (!path)
		path = folders_search(arena, arch_host()->library_folders, name);
	return path ?: folders_search(arena, "/lib64:/usr/lib64:/lib:/usr/lib", name);
}

const char *locate_needed(const struct elf_file *elf, const char *soname)
{
	struct arena *arena = elf->arena;
	string_list paths = elf_dynamic_strings(elf, DT_RUNPATH), folders;

	if (!paths.count)
		paths = elf_dynamic_strings(elf, DT_RPATH);
	folders = text_split(arena, text_join(arena, &paths, ":"), ":");
	vector_each(folder, &folders) {
		const char *relative = text_after(*folder, "$ORIGIN");
		const char *origin = relative ? dirname(arena_strdup(arena, elf->place.name)) : "";
		const char *path =
			arena_printf(arena, "%s%s/%s", origin, relative ?: *folder, soname);

		if (file_exists(path))
			return path;
	}
	return library_search(arena, soname);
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

static struct error *process_search(struct arena *arena, const char *name, pid_t pid,
				    struct file_place *place)
{
	const char *resolved = strchr(name, '/') ? path_resolve(arena, name) : NULL;
	const char *root = arena_printf(arena, "%s/root", process_folder(arena, pid));
	const char *inside = arena_printf(arena, "%s%s", root, name);
	file_place_list files;

	TRY(process_files(arena, pid, &files));
	vector_each(file, &files) {
		if ((resolved &&
		     (text_equal(file->name, name) || text_equal(file->name, resolved))) ||
		    (!resolved && library_matches(file->name, name))) {
			*place = *file;
			return NULL;
		}
	}
	if (*name == '/' && file_exists(inside))
		*place = (struct file_place){ name, inside, root };
	return NULL;
}

struct error *locate_file(struct arena *arena, const char *name, pid_t pid,
			  struct file_place *place)
{
	const char *path = name;

	*place = (struct file_place){ 0 };
	if (pid)
		TRY(process_search(arena, name, pid, place));
	if (place->path)
		return NULL;
	if (!strchr(name, '/') && !file_exists(name))
		path = file_find_program(arena, name) ?: library_search(arena, name);
	if (!path)
		return error_hint(error_new("cannot find %s: it is no file here, no program on "
					    "PATH and no library that the loader knows",
					    name),
				  "give its path, or -p with a process that has it loaded");
	*place = (struct file_place){ path, path, NULL };
	return NULL;
}
