/*
 * Heap allocation that never returns NULL, guards that release a variable when it goes out of
 * scope, and the macros that every file uses, the C library's among them.
 */
#pragma once

#include <assert.h>
#include <inttypes.h> /* PRIu64 */
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h> /* MIN and MAX */

#define ARRAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
/* -1, 0 or 1, as qsort() wants. */
#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))
#define printf_like(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define auto_free __attribute__((cleanup(guard_free)))
#define auto_close __attribute__((cleanup(guard_close)))

/* Says so, undoes what exhaustion.h was told of, and exits with 1. */
void memory_exhausted(void) __attribute__((noreturn));
/* Both call that when there is no more. New memory from the first is zeroed. */
void *memory_new(size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *memory, size_t size) __attribute__((returns_nonnull));

void guard_free(void *pointer_to_pointer);
void guard_close(const int *fd);
