#include "mapped_files.h"

#include <mntent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_lookup.h"

struct mapped_file {
	struct arena *arena;
	const char *name;
	uint64_t inode, size;		  /* the size is 0 if it is not known */
	VECTOR(struct file_place) places; /* to try */
	struct elf_file *elf;
	bool was_opened;
	struct map titles; /* by the symbol's address */
};

struct mapped_files {
	struct probe_context *context;
	struct map by_identity;
	string_list folders; /* in which a path that lacks its start may begin */
};

struct mapped_files *mapped_files_new(struct probe_context *context)
{
	struct arena *arena = context->arena;
	struct mapped_files *files = arena_init(arena, struct mapped_files, context);
	auto_free char *here = getcwd(NULL, 0);
	FILE *mounts = setmntent("/proc/self/mounts", "re");

	for (char *end = here ? strchr(here, 0) : NULL; end; end = strrchr(here, '/')) {
		*end = '\0';
		vector_push(arena, &files->folders, arena_strdup(arena, here));
	}
	for (const struct mntent *mount; mounts && (mount = getmntent(mounts));)
		if (!text_equal(mount->mnt_type, "autofs") && !text_after(mount->mnt_dir, "/sys") &&
		    !text_after(mount->mnt_dir, "/proc"))
			vector_push(arena, &files->folders, arena_strdup(arena, mount->mnt_dir));
	if (mounts)
		endmntent(mounts);
	return files;
}

/* An overlay puts its own bits on top of the inode's number. */
static bool path_fits(const struct mapped_file *file, const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && (uint32_t)status.st_ino == (uint32_t)file->inode &&
	       (!file->size || (uint64_t)status.st_size == file->size);
}

static struct mapped_file *file_find(struct mapped_files *files, const char *name, uint64_t inode,
				     uint64_t size)
{
	struct arena *arena = files->context->arena;
	auto_buffer struct buffer key = { 0 };
	struct mapped_file *file;

	buffer_printf(&key, "%" PRIu64 " %" PRIu64 " %s", inode, size, name);
	file = map_get(&files->by_identity, buffer_text(&key));
	if (file)
		return file;
	name = arena_strdup(arena, basename(name));
	file = arena_init(arena, struct mapped_file, arena, name, inode, size);
	map_put(arena, &files->by_identity, arena_strdup(arena, buffer_text(&key)), file);
	return file;
}

static bool place_try(struct mapped_file *file, const char *path)
{
	if (!path_fits(file, path))
		return false;
	path = arena_strdup(file->arena, path);
	vector_push(file->arena, &file->places, (struct file_place){ path, path });
	return true;
}

/* The path serves after the process has ended, and its link in /proc for a container. */
static void process_places_add(struct mapped_file *file, pid_t pid, const struct mapping *mapping)
{
	struct mapping own = *mapping;

	own.path = arena_strdup(file->arena, mapping->path);
	if (!place_try(file, own.path))
		vector_push(file->arena, &file->places, mapping_place(file->arena, pid, &own));
}

struct mapped_file *mapped_file_of_process(struct mapped_files *files, pid_t pid,
					   const struct mapping *mapping)
{
	struct mapped_file *file = file_find(files, mapping->path, mapping->inode, 0);

	if (!file->places.count)
		process_places_add(file, pid, mapping);
	return file;
}

static void places_search(struct mapped_files *files, struct mapped_file *file, pid_t pid,
			  const string_list *parts)
{
	auto_arena struct arena *arena = arena_new();
	const struct map *probed = &files->context->files;
	mapping_list mappings = { 0 };
	const char *tail = "";

	for (size_t i = 0; i < probed->capacity; i++)
		if (probed->slots[i].value && place_try(file, probed->slots[i].text))
			return;
	vector_each(part, parts) {
		tail = arena_printf(arena, "/%s%s", *part, tail);
		vector_each(folder, &files->folders)
			if (place_try(file, arena_printf(arena, "%s%s", *folder, tail)))
				return;
	}
	error_drop(process_mappings(arena, pid, &mappings));
	vector_each(mapping, &mappings)
		if (!file->places.count && text_equal(basename(mapping->path), file->name))
			process_places_add(file, pid, mapping);
}

struct mapped_file *mapped_file_of_event(struct mapped_files *files, pid_t pid,
					 const string_list *parts, uint64_t inode, uint64_t size)
{
	struct mapped_file *file = file_find(files, *parts->items, inode, size);

	if (!file->places.count && !file->was_opened)
		places_search(files, file, pid, parts);
	return file;
}

void mapped_file_name(struct mapped_file *file, uint64_t offset, bool returns_to,
		      struct frame *frame)
{
	const struct elf_symbol *symbol = NULL;
	uint64_t address = offset;

	vector_each(place, &file->places)
		if (!file->was_opened && !file->elf && path_fits(file, place->path) &&
		    error_drop(elf_open(file->arena, *place, &file->elf)))
			file->elf = NULL;
	file->was_opened = true;
	if (file->elf && elf_code_address(file->elf, offset, &address))
		symbol = elf_function_at(file->elf, returns_to ? address - 1 : address);
	if (!symbol) {
		*frame = (struct frame){ frame->address, file->name, address, true };
		return;
	}
	if (!map_get_number(&file->titles, symbol->address))
		map_put_number(file->arena, &file->titles, symbol->address,
			       symbol_title(file->arena, symbol->name));
	frame->name = map_get_number(&file->titles, symbol->address);
	frame->offset = address - symbol->address;
}
