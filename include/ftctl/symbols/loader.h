/*
 * Finds libraries as glibc's loader does, but without running anything. For a program that needs
 * libdemo.so.1 and has the RUNPATH $ORIGIN/lib, the first file for this processor is taken from:
 *
 *   the RPATH of what needs it, and of all that led to that    not if it has a RUNPATH
 *   LD_LIBRARY_PATH
 *   its RUNPATH                                                /opt/app/lib/libdemo.so.1
 *   /etc/ld.so.cache, and the system's folders
 */
#pragma once

#include "ftctl/symbols/elf_file.h"

/* What a program's environment tells the loader. Neither is NULL. */
struct loader_settings {
	const char *library_path, *preload;
};

/* Those of this process, which a command inherits. */
struct loader_settings loader_settings_inherited(void);
/* The libraries that a program loads as it starts, in that order. None if it cannot be read. */
string_list loader_libraries(struct arena *arena, const char *program,
			     struct loader_settings settings);
/* The path of a library that a file lists as needed, or NULL. */
const char *loader_needed(const struct elf_file *elf, const char *soname);

/* "libc" and "c" mean libc.so.6 and libc-2.28.so, but not libcrypt.so.1. */
bool library_matches(const char *path, const char *name);
/* The libraries for this processor that a short name can mean, in a list such as "/a:/b". */
string_list libraries_in_folders(struct arena *arena, const char *folders, const char *name);
/* The same among the system's libraries, with the loader's choice first. */
string_list libraries_of_system(struct arena *arena, const char *name);
