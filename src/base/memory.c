#include "ftctl/base/memory.h"

#include <unistd.h>

void *memory_new(size_t size)
{
	void *memory = calloc(1, size ? size : 1);

	if (!memory)
		memory_exhausted();
	return memory;
}

void *memory_resize(void *memory, size_t size)
{
	memory = realloc(memory, size ? size : 1);
	if (!memory)
		memory_exhausted();
	return memory;
}

void guard_free(void *pointer_to_pointer)
{
	free(*(void **)pointer_to_pointer);
}

void guard_close(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}
