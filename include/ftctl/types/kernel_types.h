/* The files that hold the kernel's BTF. */
#pragma once

#include "ftctl/symbols/elf_file.h"
#include "ftctl/types/type.h"

/* The types of the running kernel, with those of its modules. */
struct error *kernel_btf_open(struct arena *arena, struct type_source **source);
bool module_has_btf(struct arena *arena, const char *module);
/* Whether any has. */
bool modules_have_btf(struct arena *arena);
/*
 * Opens a file of raw BTF, and sets `source`; or an ELF file, and sets `elf`. It leaves the other
 * as it is.
 */
struct error *types_file_open(struct arena *arena, const char *path, struct type_source **source,
			      struct elf_file **elf);
/* The types in a file's .BTF section. `source` is NULL if it has none. */
struct error *elf_btf_open(struct elf_file *elf, bool with_modules, struct type_source **source);
