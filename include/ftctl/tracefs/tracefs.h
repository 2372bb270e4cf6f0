/* Finds tracefs, and reads and writes its files. Nothing here mounts it. */
#pragma once

#include "ftctl/event/catalog.h"

struct tracefs_instance;

struct tracefs {
	struct kernel_files files;
	const char *root;		 /* where it is, or where it should be mounted */
	struct tracefs_instance *handle; /* NULL if it cannot be reached */
};

/* FTCTL_TRACEFS, or else the mount. Does not fail: tracefs_require() says what is wrong. */
struct tracefs *tracefs_find(struct arena *arena);
/* Explains a tracefs that is missing, or that we may not read, or may not write. */
struct error *tracefs_require(const struct tracefs *tracefs, bool for_writing);

/* Paths start at the top of tracefs. Descriptors are close-on-exec. */
struct error *tracefs_open(const struct tracefs *tracefs, const char *path, int flags, int *fd);
struct error *tracefs_read(const struct tracefs *tracefs, struct arena *arena, const char *path,
			   char **text);
/* A file of an instance, or for NULL of the top level; "" if it cannot be read. */
char *tracefs_peek(const struct tracefs *tracefs, struct arena *arena, const char *instance,
		   const char *file);
struct error *tracefs_list(const struct tracefs *tracefs, struct arena *arena, const char *path,
			   string_list *names);
bool tracefs_has(const struct tracefs *tracefs, const char *path);
/* Writes one line. A refusal has errno as its code, and error_log's reason and caret. */
struct error *tracefs_write(const struct tracefs *tracefs, const char *path, const char *line);
/* Gives a borrowed setting its old value. "" empties a list, and "!PATTERN" takes from one. */
struct error *tracefs_restore(const struct tracefs *tracefs, const char *path, const char *was);
struct error *tracefs_mkdir(const struct tracefs *tracefs, const char *path);
struct error *tracefs_rmdir(const struct tracefs *tracefs, const char *path);
