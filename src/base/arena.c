#include "ftctl/base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <unistd.h>

#define BLOCK_SIZE ((size_t)32 * 1024)

#ifndef __has_feature
#define __has_feature(name) 0
#endif

/* Under AddressSanitizer each allocation gets a block of its own, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define LARGEST_SHARED 0
#else
#define LARGEST_SHARED (BLOCK_SIZE / 4)
#endif

struct block {
	struct block *next;
	max_align_t data[];
};

struct deferred {
	struct deferred *next;
	void (*release)(void *);
	void *resource;
};

struct arena {
	struct block *blocks;
	struct deferred *deferred;
	char *room;
	size_t room_size;
};

struct arena *arena_new(void)
{
	return memory_new(sizeof(struct arena));
}

void arena_free(struct arena *arena)
{
	if (!arena)
		return;
	for (struct deferred *item = arena->deferred; item; item = item->next)
		item->release(item->resource);
	while (arena->blocks) {
		struct block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
	free(arena);
}

void guard_arena(struct arena **arena)
{
	arena_free(*arena);
}

static void *block_add(struct arena *arena, size_t size)
{
	struct block *block = memory_new(sizeof(*block) + size);

	block->next = arena->blocks;
	arena->blocks = block;
	return block->data;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	void *memory;

	if (size == 0 || size > LARGEST_SHARED)
		return block_add(arena, size);
	size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (size > arena->room_size) {
		arena->room = block_add(arena, BLOCK_SIZE);
		arena->room_size = BLOCK_SIZE;
	}
	memory = arena->room;
	arena->room += size;
	arena->room_size -= size;
	return memory;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	return memcpy(arena_alloc(arena, size), size ? data : "", size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	length = strnlen(text, length);
	return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text) + 1);
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	char start[256], *text;
	va_list again;
	int length;

	va_copy(again, args);
	length = vsnprintf(start, sizeof(start), format, args);
	if (length < 0)
		memory_exhausted();
	text = arena_alloc(arena, (size_t)length + 1);
	if ((size_t)length < sizeof(start))
		memcpy(text, start, length);
	else
		vsnprintf(text, (size_t)length + 1, format, again);
	va_end(again);
	return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	return ARENA_FORMATTED(arena, format);
}

void arena_defer(struct arena *arena, void (*release)(void *), void *resource)
{
	arena->deferred = arena_init(arena, struct deferred, arena->deferred, release, resource);
}

static void fd_release(void *fd)
{
	close(*(int *)fd);
}

void arena_defer_close(struct arena *arena, int fd)
{
	arena_defer(arena, fd_release, arena_copy(arena, &fd, sizeof(fd)));
}
