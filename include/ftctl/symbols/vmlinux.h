/* The kernel as an ELF file: which build it is, where it is installed, and what of it stays. */
#pragma once

#include "ftctl/symbols/elf_file.h"

/* The kernel moves as a whole when it boots, so the distance from this symbol is what holds. */
#define KERNEL_START "_stext"

/* A program or a library can carry a kernel's types too, but not its addresses. */
bool elf_is_kernel(const struct elf_file *elf);
/* Fails if the build id of the file is known to differ from that of the running kernel. */
struct error *vmlinux_mismatch(const struct elf_file *elf);
/* Fails unless the file is known to be the running kernel. */
struct error *vmlinux_verify(const struct elf_file *elf);
/* The running kernel with DWARF, where debug packages put it. Fails with ENOENT if no file is. */
struct error *vmlinux_find(struct arena *arena, struct elf_file **elf);

/* Why the code or data at a link-time address is not there in a running kernel; or NULL. */
const char *vmlinux_absence(const struct elf_file *elf, uint64_t address);
