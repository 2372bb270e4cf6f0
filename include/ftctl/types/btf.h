/* The kernel's types, from BTF. */
#pragma once

#include "ftctl/types/type.h"

#define BTF_FOLDER "/sys/kernel/btf"

/*
 * Reads the BTF of a kernel, which must outlive the arena. The files in `module_folder`, if it
 * is not NULL, add the types of modules; each is read when a lookup first needs it.
 */
struct error *btf_open(struct arena *arena, const void *data, size_t size,
		       const char *module_folder, struct type_source **source);
