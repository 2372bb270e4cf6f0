/* Chooses where the kernel's types come from. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/types/btf.h"
#include "ftctl/types/dwarf.h"

#define BTF_SIZE_MAX (64 << 20)

static struct error *vmlinux_open(struct arena *arena, const char *path,
				  struct type_source **source)
{
	struct dwarf_file *dwarf;
	struct elf_file *elf;
	struct cursor btf;

	TRY(elf_open(arena, (struct file_place){ path, path, NULL }, &elf));
	btf = elf_section_bytes(elf, ".BTF");
	if (btf.left)
		return btf_open(arena, arena_copy(arena, btf.at, btf.left), btf.left, NULL, source);
	TRY(dwarf_open(elf, &dwarf));
	*source = dwarf_types(dwarf);
	return NULL;
}

static struct error *file_open(struct arena *arena, const char *path, const char *module_folder,
			       struct type_source **source)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[SELFMAG] = "", *data;
	struct stat status;
	size_t size;

	if (fd < 0 || fstat(fd, &status) != 0 || pread(fd, magic, sizeof(magic), 0) < 0)
		return error_errno("cannot read %s", path);
	if (!S_ISREG(status.st_mode) || memcmp(magic, ELFMAG, SELFMAG) == 0)
		return vmlinux_open(arena, path, source);
	if (status.st_size > BTF_SIZE_MAX)
		return error_new("cannot use %s: BTF may have %d MiB", path, BTF_SIZE_MAX >> 20);
	TRY(file_read_fd(arena, fd, path, &data, &size));
	return error_prefix(btf_open(arena, data, size, module_folder, source), "cannot use %s",
			    path);
}

struct error *kernel_types_open(struct arena *arena, const char *path, struct type_source **source)
{
	if (path)
		return file_open(arena, path, NULL, source);
	if (access(BTF_FOLDER "/vmlinux", F_OK) != 0 && errno == ENOENT)
		return error_new("this kernel has no BTF (CONFIG_DEBUG_INFO_BTF)");
	return file_open(arena, BTF_FOLDER "/vmlinux", BTF_FOLDER, source);
}
