/* Reads whole files and folders, including the kernel's, whose size is not known beforehand. */
#pragma once

#include <sys/stat.h>

#include "ftctl/base/error.h"
#include "ftctl/base/vector.h"

/* The data ends in a NUL that `size` does not count. `size` may be NULL. */
struct error *file_read(struct arena *arena, const char *path, char **data, size_t *size);
/* The same for an open file; `name` is for the error. */
struct error *file_read_fd(struct arena *arena, int fd, const char *name, char **data,
			   size_t *size);
/* A file's text; "" if it cannot be read. */
char *file_peek(struct arena *arena, const char *path);
/* Lists a folder's entries, sorted, without those that start with a dot. */
struct error *file_list(struct arena *arena, const char *path, string_list *names);
/* Finds a program as a shell would: on PATH, unless the name has a slash. NULL if there is none. */
const char *file_find_program(struct arena *arena, const char *name);
/* What file_list() gives; none if the folder cannot be read. */
string_list file_names(struct arena *arena, const char *path);
/* The same text for each path of one plain file; NULL for any other path. */
const char *file_identity(struct arena *arena, const char *path);

static inline bool is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
