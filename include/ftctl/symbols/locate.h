/* Finds the file that a user means by "./app", "postgres" or "libc". */
#pragma once

#include <sys/types.h>

#include "ftctl/symbols/elf_file.h"

/* A name, and who will run the file. */
struct file_query {
	const char *name;
	pid_t pid;	     /* or 0 */
	string_list command; /* or none */
};

struct located_file {
	struct file_place place;
	const char *note; /* which file it is, if the name could mean another; or NULL */
};

/*
 * With a pid, the files that the process has mapped come first. A name without a slash is then
 * a file in the current folder, the command, a program on PATH, a library that the command loads,
 * or one that the loader knows. A name with ".so" is first of all a library of the command.
 */
struct error *locate_file(struct arena *arena, struct file_query query, struct located_file *file);
