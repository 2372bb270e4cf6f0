#include "ftctl/symbols/vmlinux.h"

#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"

#define KERNEL_NOTES "/sys/kernel/notes"

/* What comes before and after the kernel's release. */
static const char *const usual_paths[][2] = {
	{ DEBUG_FOLDER "/boot/vmlinux-", "" },
	{ DEBUG_FOLDER "/boot/vmlinux-", ".debug" },
	{ DEBUG_FOLDER "/lib/modules/", "/vmlinux" },
	{ DEBUG_FOLDER "/usr/lib/modules/", "/vmlinux" },
	{ DEBUG_FOLDER "/usr/lib/modules/", "/vmlinux.debug" },
	{ "/boot/vmlinux-", "" },
	{ "/lib/modules/", "/build/vmlinux" },
};

bool elf_is_kernel(const struct elf_file *elf)
{
	return elf_section(elf, ".init.text", NULL) != NULL;
}

static const char *running_build_id(struct arena *arena)
{
	size_t size;
	char *notes;

	if (error_drop(file_read(arena, KERNEL_NOTES, &notes, &size)))
		return "";
	return notes_build_id(arena, cursor_over(notes, size));
}

struct error *vmlinux_mismatch(const struct elf_file *elf)
{
	const char *own = elf_build_id(elf), *running = running_build_id(elf->arena);

	if (!*own || !*running || text_equal(own, running))
		return NULL;
	return error_new("%s is from another build: its build id is %s, and the running kernel's "
			 "is %s",
			 elf->place.name, own, running);
}

struct error *vmlinux_verify(const struct elf_file *elf)
{
	const char *name = elf->place.name;

	if (!elf_is_kernel(elf))
		return error_new("%s is not a kernel", name);
	if (!*elf_build_id(elf))
		return error_new("%s has no build id, so it may be from another build", name);
	if (!*running_build_id(elf->arena))
		return error_new("%s may be from another build: " KERNEL_NOTES
				 " gives no build id to compare",
				 name);
	return vmlinux_mismatch(elf);
}

static string_list candidates_list(struct arena *arena)
{
	const char *release = text_trim(arena, file_peek(arena, "/proc/sys/kernel/osrelease"));
	const char *id = running_build_id(arena);
	string_list paths = { 0 };

	if (strlen(id) > 2)
		strings_printf(arena, &paths, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
	for (size_t i = 0; i < ARRAY_COUNT(usual_paths); i++)
		strings_printf(arena, &paths, "%s%s%s", usual_paths[i][0], release,
			       usual_paths[i][1]);
	return paths;
}

static struct error *candidate_open(struct arena *arena, const char *path, struct elf_file **elf)
{
	TRY(elf_open(arena, (struct file_place){ path, path, NULL }, elf));
	TRY(vmlinux_verify(*elf));
	return elf_has_dwarf(*elf) ? NULL : error_new("%s has no DWARF", path);
}

struct error *vmlinux_find(struct arena *arena, struct elf_file **elf)
{
	string_list paths = candidates_list(arena);
	struct error *first = NULL, *error;

	vector_each(path, &paths) {
		if (access(*path, F_OK) != 0)
			continue;
		error = candidate_open(arena, *path, elf);
		if (!error) {
			error_free(first);
			return NULL;
		}
		if (first)
			error_free(error);
		else
			first = error;
	}
	if (first)
		return first;
	error = error_new("the kernel's debug package is not installed");
	error->code = ENOENT;
	return error;
}

const char *vmlinux_absence(const struct elf_file *elf, uint64_t address)
{
	const char *section = elf_section_name_at(elf, address);

	if (text_equal(section, ".data..percpu"))
		return "each CPU has its own copy, which tracefs cannot find";
	if (text_after(section, ".init") || text_after(section, ".exit") ||
	    text_after(section, ".altinstr"))
		return "the kernel frees it after booting";
	return *section ? NULL : "the linker left it out";
}
