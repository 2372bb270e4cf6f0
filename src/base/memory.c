#include "ftctl/base/memory.h"

#include <errno.h>
#include <unistd.h>

/* An error object would need memory. The guardian cleans up. */
static void __attribute__((noreturn)) exhausted(void)
{
	static const char line[] = "ftctl: out of memory\n";

	TEMP_FAILURE_RETRY(write(STDERR_FILENO, line, sizeof(line) - 1));
	abort();
}

void *memory_new(size_t size)
{
	void *memory = calloc(1, size ? size : 1);

	if (!memory)
		exhausted();
	return memory;
}

void *memory_resize(void *memory, size_t size)
{
	memory = realloc(memory, size ? size : 1);
	if (!memory)
		exhausted();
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
