/*
 * Running out of memory. An error object would need memory itself, so memory_exhausted() does not
 * return. Whoever has something that would outlive the process says here how to take it back.
 */
#pragma once

#include "ftctl/base/arena.h"

/*
 * If memory runs out in this process while the arena lives, undo(resource) is called, the newest
 * first. It must not allocate.
 */
void exhaustion_defer(struct arena *arena, void (*undo)(void *), void *resource);
/* Runs out of memory now, unless so much more can be had: before work that cannot stop halfway. */
void exhaustion_forestall(size_t size);
/* Removes a file that is not complete, and says so. */
void exhaustion_file_remove(void *path);
