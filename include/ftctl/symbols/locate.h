/* Finds the file that a user means by "./app", "postgres" or "libc". */
#pragma once

#include <sys/types.h>

#include "ftctl/symbols/elf_file.h"

/*
 * With a pid, the files that the process has mapped come first. A name without a slash is then
 * a file in the current folder, a program on PATH, or a library that the loader would find.
 */
struct error *locate_file(struct arena *arena, const char *name, pid_t pid,
			  struct file_place *place);

/* The path of a library that a file lists as needed, or NULL. */
const char *locate_needed(const struct elf_file *elf, const char *soname);
