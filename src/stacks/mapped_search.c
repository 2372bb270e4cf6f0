#include "mapped_search.h"

#include <link.h>
#include <mntent.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"

struct mapped_search {
	struct probe_context *context;
	string_list folders; /* in which a path that lacks its start may begin */
};

static void mounts_add(struct arena *arena, const char *process, string_list *folders)
{
	FILE *mounts = setmntent(arena_printf(arena, "/proc/%s/mounts", process), "re");

	for (const struct mntent *mount; mounts && (mount = getmntent(mounts));)
		if (!text_equal(mount->mnt_type, "autofs") && !text_after(mount->mnt_dir, "/sys") &&
		    !text_after(mount->mnt_dir, "/proc"))
			vector_push(arena, folders, arena_strdup(arena, mount->mnt_dir));
	if (mounts)
		endmntent(mounts);
}

struct mapped_search *mapped_search_new(struct probe_context *context)
{
	struct arena *arena = context->arena;
	struct mapped_search *search = arena_init(arena, struct mapped_search, context);
	auto_free char *here = getcwd(NULL, 0);

	for (char *end = here ? strchr(here, 0) : NULL; end; end = strrchr(here, '/')) {
		*end = '\0';
		vector_push(arena, &search->folders, arena_strdup(arena, here));
	}
	mounts_add(arena, "self", &search->folders);
	return search;
}

/* An overlay puts its own bits on top of the inode's number. */
static bool path_fits(const struct file_clues *clues, const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && (uint32_t)status.st_ino == (uint32_t)clues->inode &&
	       (!clues->size || (uint64_t)status.st_size == clues->size);
}

static const char *in_folder(struct arena *arena, const struct file_clues *clues,
			     const char *folder)
{
	const char *path = arena_printf(arena, "%s%s", folder, clues->path ?: "");
	const char *tail = "";

	if (clues->path)
		return path_fits(clues, path) ? path : NULL;
	vector_each(part, &clues->parts) {
		tail = arena_printf(arena, "/%s%s", *part, tail);
		path = arena_printf(arena, "%s%s", folder, tail);
		if (path_fits(clues, path))
			return path;
	}
	return NULL;
}

static bool own_place_find(const struct mapped_search *search, struct arena *arena,
			   const struct file_clues *clues, struct file_place *place)
{
	const struct map *probed = &search->context->files;
	const char *path = in_folder(arena, clues, "");

	for (size_t i = 0; !path && i < probed->capacity; i++)
		if (probed->slots[i].value && path_fits(clues, probed->slots[i].text))
			path = probed->slots[i].text;
	for (size_t i = 0; !path && !clues->path && i < search->folders.count; i++)
		path = in_folder(arena, clues, search->folders.items[i]);
	*place = (struct file_place){ path, path };
	return path;
}

static bool process_place_find(struct arena *arena, pid_t pid, const struct file_clues *clues,
			       struct file_place *place)
{
	mapping_list mappings = { 0 };

	error_drop(process_mappings(arena, pid, &mappings));
	vector_each(mapping, &mappings) {
		if (!text_equal(basename(mapping->path), clues->name))
			continue;
		*place = mapping_place(arena, pid, mapping);
		if (path_fits(clues, place->path))
			return true;
	}
	return false;
}

/* A container's files are in the root of any process that still runs there. */
static bool container_place_find(struct arena *arena, const struct file_clues *clues,
				 struct file_place *place)
{
	string_list names = file_names(arena, "/proc");
	struct map seen = { 0 };

	vector_each(name, &names) {
		const char *root = arena_printf(arena, "/proc/%s/root", *name), *path = NULL;
		string_list folders = strings_of(arena, "");
		struct stat namespace;

		if (stat(arena_printf(arena, "/proc/%s/ns/mnt", *name), &namespace) != 0 ||
		    map_get_number(&seen, namespace.st_ino))
			continue;
		map_put_number(arena, &seen, namespace.st_ino, root);
		if (!clues->path)
			mounts_add(arena, *name, &folders);
		for (size_t i = 0; !path && i < folders.count; i++)
			path = in_folder(arena, clues,
					 arena_printf(arena, "%s%s", root, folders.items[i]));
		if (path) {
			*place = (struct file_place){ path + strlen(root), path, root };
			return true;
		}
	}
	return false;
}

struct elf_file *mapped_search_open(struct mapped_search *search, pid_t pid,
				    const struct file_clues *clues)
{
	auto_arena struct arena *scratch = arena_new();
	struct arena *arena = search->context->arena;
	struct file_place place;
	struct elf_file *elf;

	if (!own_place_find(search, scratch, clues, &place) &&
	    !process_place_find(scratch, pid, clues, &place) &&
	    !container_place_find(scratch, clues, &place))
		return NULL;
	place.name = arena_strdup(arena, place.name);
	place.path = arena_strdup(arena, place.path);
	if (place.root)
		place.root = arena_strdup(arena, place.root);
	return error_drop(elf_open(arena, place, &elf)) ? NULL : elf;
}

/* Its table of sections comes last. */
struct elf_file *vdso_open(struct arena *arena)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
	auto_close int fd = memfd_create("vdso", MFD_CLOEXEC);
	struct file_place place = { "[vdso]", arena_printf(arena, "/proc/self/fd/%d", fd) };
	struct elf_file *elf;

	if (!header ||
	    write(fd, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) < 0)
		return NULL;
	return error_drop(elf_open(arena, place, &elf)) || elf->arch != arch_host() ? NULL : elf;
}
