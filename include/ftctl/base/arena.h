/* Memory, and other resources, that live until their arena is freed. */
#pragma once

#include <stdarg.h>

#include "ftctl/base/memory.h"

struct arena;

#define auto_arena __attribute__((cleanup(guard_arena)))
#define arena_make(arena, type) ((type *)arena_alloc(arena, sizeof(type)))

/* The same with initial values: arena_init(arena, struct point, .x = 1). */
#define arena_init(arena, type, ...)                                                               \
	((type *)arena_copy(arena, &(type){ __VA_ARGS__ }, sizeof(type)))

struct arena *arena_new(void);
void arena_free(struct arena *arena);
void guard_arena(struct arena **arena);

/* Returns zeroed memory, aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) printf_like(2);
char *arena_vprintf(struct arena *arena, const char *format, va_list args)
	__attribute__((format(printf, 2, 0)));

/* The formatted arguments of the variadic function that it is used in. */
#define ARENA_FORMATTED(arena, format)                                                             \
	({                                                                                         \
		va_list args_;                                                                     \
		char *text_;                                                                       \
                                                                                                   \
		va_start(args_, format);                                                           \
		text_ = arena_vprintf(arena, format, args_);                                       \
		va_end(args_);                                                                     \
		text_;                                                                             \
	})

/* Has arena_free() call release(resource). The newest resource goes first. */
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);
void arena_defer_close(struct arena *arena, int fd);
