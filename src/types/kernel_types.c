#include "ftctl/types/kernel_types.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/types/btf.h"

#define BTF_SIZE_MAX (64 << 20)

struct error *elf_btf_open(struct elf_file *elf, bool with_modules, struct type_source **source)
{
	struct cursor btf = elf_section_bytes(elf, ".BTF");

	*source = NULL;
	if (!btf.left)
		return NULL;
	return btf_open(elf->arena, arena_copy(elf->arena, btf.at, btf.left), btf.left,
			with_modules ? BTF_FOLDER : NULL, source);
}

static struct error *raw_open(struct arena *arena, const char *path, const char *module_folder,
			      struct type_source **source)
{
	size_t size;
	char *data;

	TRY(file_read(arena, path, &data, &size));
	return error_prefix(btf_open(arena, data, size, module_folder, source), "cannot use %s",
			    path);
}

struct error *types_file_open(struct arena *arena, const char *path, struct type_source **source,
			      struct elf_file **elf)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[SELFMAG] = "";
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0 || pread(fd, magic, sizeof(magic), 0) < 0)
		return error_errno("cannot read %s", path);
	if (!S_ISREG(status.st_mode) || memcmp(magic, ELFMAG, SELFMAG) == 0)
		return elf_open(arena, (struct file_place){ path, path, NULL }, elf);
	if (status.st_size > BTF_SIZE_MAX)
		return error_new("cannot use %s: BTF may have %d MiB", path, BTF_SIZE_MAX >> 20);
	return raw_open(arena, path, NULL, source);
}

struct error *kernel_btf_open(struct arena *arena, struct type_source **source)
{
	if (access(BTF_FOLDER "/vmlinux", F_OK) != 0 && errno == ENOENT)
		return error_new("this kernel has no BTF (CONFIG_DEBUG_INFO_BTF)");
	return raw_open(arena, BTF_FOLDER "/vmlinux", BTF_FOLDER, source);
}

bool module_has_btf(struct arena *arena, const char *module)
{
	return access(arena_printf(arena, BTF_FOLDER "/%s", module), F_OK) == 0;
}

bool modules_have_btf(struct arena *arena)
{
	return file_names(arena, BTF_FOLDER).count > 1;
}
