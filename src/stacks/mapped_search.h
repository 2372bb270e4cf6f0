/* Finds a file that a process has mapped, also after that process has ended. */
#pragma once

#include "ftctl/probe/context.h"

/* What is known of it. */
struct file_clues {
	const char *name;
	uint64_t inode, size; /* the size is 0 if it is not known */
	const char *path;     /* as /proc showed it; or NULL */
	string_list parts;    /* the end of its path within its file system, backwards */
};

struct mapped_search;

struct mapped_search *mapped_search_new(struct probe_context *context);
/* `pid` is a task that had it mapped. NULL if the file is not found, or is no ELF file. */
struct elf_file *mapped_search_open(struct mapped_search *search, pid_t pid,
				    const struct file_clues *clues);
/* The kernel's own library, which is the same in every process of ftctl's word size; or NULL. */
struct elf_file *vdso_open(struct arena *arena);
